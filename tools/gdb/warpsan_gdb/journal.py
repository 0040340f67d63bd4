"""All that gdb has written into a run, by the runtime's clock. Writing the same again repeats the run."""
from dataclasses import dataclass
from typing import Callable

from .runtime import Errand, Lane, LaneKey, Runtime, write

Change = Callable[[Runtime], None]


@dataclass(frozen=True)
class Moment:
    """A point to which a run can be replayed."""
    clock: int
    digest: int | None  # None if the run has not been seen there
    changes: int  # how many of the journal's come before it
    focus: LaneKey | None  # None: the lane that is running


class Journal:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.changes: list[tuple[int, Change]] = []
        self.steps: list[Moment] = []  # at which each 'warp next' and 'warp step' began

    def now(self, focus: Lane | None) -> Moment:
        control = self.runtime.control
        return Moment(control["clock"], control["digest"], len(self.changes), focus.key if focus else None)

    def note(self, change: Change) -> None:
        self.changes.append((self.runtime.control["clock"], change))

    def make(self, change: Change) -> None:
        self.note(change)
        change(self.runtime)

    def set(self, field: str, number: int) -> None:
        self.make(lambda runtime: runtime.control.__setitem__(field, number))

    def set_bytes(self, field: str, data: bytes) -> None:
        self.make(lambda runtime: write(runtime.control.place(field)[0], data))

    def send(self, lanes: list[Lane], errand: Errand) -> None:
        if not lanes:
            return
        key, ranks = lanes[0].block.key, [lane.rank for lane in lanes]

        def change(runtime: Runtime) -> None:
            block = runtime.block(*key)
            if block:
                for rank in ranks:
                    Lane(block, rank)["errand"] = errand
        self.make(change)

    def set_goal(self, lane: Lane) -> None:
        key = lane.key

        def change(runtime: Runtime) -> None:
            goal = runtime.lane(key)
            runtime.control["goal"] = goal.address if goal else 0
        self.make(change)
