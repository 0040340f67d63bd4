"""What outlives one run of the program."""
from typing import Any, Callable

import gdb

from .session import Session


class State:
    session: Session | None = None
    previous: Session | None = None  # whose race 'warpsan earlier' can still go back to
    # While the extension itself runs the program again, this takes the runtime's stops and says whether to stay.
    rerun: Callable[[Session], bool] | None = None
    stop_at_findings: Any = None
    runtime_stop: Any = None


def session() -> Session:
    if State.session is None:
        raise gdb.GdbError("The program is not running.")
    return State.session
