"""The commands that go back in a run, by running the program again."""
import re
from collections import deque
from typing import Callable

import gdb

from . import editor, tables
from .journal import Journal, Moment
from .lane_values import evaluate_in_memory
from .runtime import NEVER, Stop
from .session import Session, users_breakpoints_disabled
from .state import State, session
from .view import select_users_frame

NOT_THE_SAME = "The program did not run as it did before. It may depend on time, on input or on several host threads."


def run_again(at_stop: Callable[[Session], bool], quietly: bool) -> None:
    if editor.IS_IN_USE:
        raise gdb.GdbError("Going back starts the program again, which ends an editor's session. Use a terminal.")
    State.rerun = at_stop
    try:
        gdb.execute("with confirm off -- run", to_string=quietly)
    finally:
        State.rerun = None


def go_to_earlier(_: str) -> None:
    """Run the program again, and stop just before the earlier access of the latest race."""
    latest = State.session or State.previous
    if latest is None or not latest.earlier:
        raise gdb.GdbError("The program has not stopped at a race.")
    wanted = b"" if latest.earlier_in_host_code else latest.earlier

    def at_stop(current: Session) -> bool:
        if current.reason == Stop.STARTED and wanted:
            current.journal.set_bytes("wanted", wanted)
        return current.reason == Stop.EARLIER_ACCESS
    with users_breakpoints_disabled():
        if latest.earlier_in_host_code:
            gdb.execute(f"tbreak {latest.earlier_in_host_code}", to_string=True)
        run_again(at_stop, quietly=False)
    if State.session is None:
        raise gdb.GdbError("The earlier access was not made in this run. The program may depend on time or on input.")


def replay(journal: Journal, moment: Moment, watched: tuple[int, int] = (0, 0)) -> Session:
    """Returns the new run, stopped at the moment."""
    changes = deque(journal.changes[:moment.changes])

    def at_stop(current: Session) -> bool:
        control = current.control
        current.busy = True
        if current.reason == Stop.STARTED:
            control["is_replaying"] = True
            control["watched"], control["watched_bytes"] = watched
        if current.reason == Stop.FINDING:
            current.note_finding()
        if current.reason == Stop.ALARM:
            while changes and changes[0][0] <= control["clock"]:
                current.journal.make(changes.popleft()[1])
            if control["clock"] == moment.clock:
                control["is_replaying"], control["alarm"] = False, NEVER
                return True
        control["alarm"] = changes[0][0] if changes else moment.clock
        return False
    with users_breakpoints_disabled():
        run_again(at_stop, quietly=True)
    current = State.session
    if current is None:
        raise gdb.GdbError(NOT_THE_SAME)
    current.busy = False
    current.journal.steps = [each for each in journal.steps if each.clock < moment.clock]
    current.focus = current.runtime.lane(moment.focus) if moment.focus else current.runtime.running_lane()
    if current.reason != Stop.ALARM or moment.digest not in (None, current.control["digest"]):
        current.focus = None
        raise gdb.GdbError(NOT_THE_SAME)
    return current


def show_arrival(current: Session) -> None:
    if current.focus and current.focus.has_frame:
        current.set_focus(current.focus)
        current.announce(always=True)
    else:
        select_users_frame()
    gdb.execute("frame")


def warp_back(arguments: str) -> None:
    """Undo the latest 'warp next' or 'warp step'.
    Usage: warp back [COUNT]
    The program runs again from its start, with its output hidden, so this takes as long as getting here did.
    """
    if not re.fullmatch(r"([1-9]\d*)?", arguments):
        raise gdb.GdbError("Expected a number of steps.")
    journal, count = session().journal, int(arguments or 1)
    if count > len(journal.steps):
        raise gdb.GdbError(f"Only {len(journal.steps)} can be undone." if journal.steps else
                           "There is no 'warp next' or 'warp step' to undo.")
    current = replay(journal, journal.steps[-count])
    current.journal.steps = journal.steps[:-count]
    show_arrival(current)
    if current.focus and len({(lane.line, lane.wait) for lane in current.focus.siblings()}) > 1:
        tables.print_where(current.focus)


def go_to_last_write(expression: str) -> None:
    """Go back to just before the last write of an element or variable.
    Usage: warpsan last-write EXPRESSION
    The program runs again twice. Writes by kernels, copies and fills count, and those by host code do not.
    """
    if not expression:
        raise gdb.GdbError("Expected an element, as in 'warpsan last-write tile[3]'.")
    current = session()
    value = evaluate_in_memory(expression)
    watched = int(value.address), value.type.sizeof
    if current.focus:
        current.gather()
    journal, start = current.journal, current.control.address
    now = journal.now(current.focus)
    current = replay(journal, now, watched)
    current.journal.steps = journal.steps
    clock = current.control["last_write"]
    if clock == NEVER or current.control.address != start:
        show_arrival(current)
        raise gdb.GdbError(f"No kernel, copy or fill has written '{expression}'." if current.control.address == start
                           else "Addresses differ from run to run, because gdb cannot turn off their randomisation.")
    changes = sum(time <= clock for time, _ in journal.changes[:now.changes])
    current = replay(journal, Moment(clock, None, changes, None))
    current.free_all_lanes()
    print(f"Stopped just before the last write of {expression}.")
    show_arrival(current)
