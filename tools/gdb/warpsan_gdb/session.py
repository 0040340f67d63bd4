"""One run of the program: which lane is in focus, and how warps are made to move."""
import re
from contextlib import contextmanager
from typing import Any, Generator, Iterator

import gdb

from . import editor
from .journal import Journal
from .runtime import WARP_SIZE, Errand, Lane, LaneKey, Mode, Record, Runtime, Stop, read, read_text
from .view import View, frames, is_device_code, select_users_frame

# Blocks start in turn, and each one that is held on the way costs its lanes' stacks.
MOST_BLOCKS_TO_HOLD = 64


# Sets the runtime's mode, and yields to let the program run until the chosen warp has come to rest.
Plan = Generator[None, None, None]


class Interrupted(gdb.GdbError):  # type: ignore[misc]
    """Something else stopped the program while a warp was being moved."""


@contextmanager
def users_breakpoints_disabled() -> Iterator[None]:
    """But for those that keep quiet by themselves meanwhile."""
    enabled = [each for each in gdb.breakpoints()
               if each.visible and each.enabled and not hasattr(each, "stays_enabled")]
    for each in enabled:
        each.enabled = False
    try:
        yield
    finally:
        for each in enabled:
            if each.is_valid():
                each.enabled = True


def is_about_to_begin_a_line() -> bool:
    frame = gdb.newest_frame()
    for instruction in frame.architecture().disassemble(frame.pc(), count=24):
        if re.match(r"call|j|ret", instruction["asm"]):
            return "__warpsan_debug_line" in instruction["asm"]
    return False


def furthest_behind(lanes: list[Lane]) -> list[Lane]:
    """Of those at the start of a line. One line may have several starts, which count as one."""
    ready = sorted((lane for lane in lanes if lane["at_line"]), key=lambda lane: lane.order)
    return [lane for lane in ready if (lane.order[0], lane.calls) == (ready[0].order[0], ready[0].calls)]


def next_focus(focus: Lane, lanes: list[Lane]) -> Lane:
    """Keeps the focus among the lanes that move next."""
    candidates = furthest_behind(lanes) or [lane for lane in lanes if lane.has_frame]
    return focus if not candidates or focus.rank in (lane.rank for lane in candidates) else candidates[0]


class Session:
    def __init__(self) -> None:
        self.runtime = Runtime()
        self.control = self.runtime.control
        self.view = View(self.runtime)
        self.journal = Journal(self.runtime)
        self.plan: Plan | None = None
        self.pads: list[Any] = []  # breakpoints on stop pads, until the next stop
        self.line_breakpoints = editor.LineBreakpoints()
        self.is_passing = False  # the plan only takes a warp past a line's breakpoints, on the way elsewhere
        self.focus: Lane | None = None
        self.announced: tuple[int, int, int] | None = None
        self.reason: Stop | None = None  # why the runtime stopped the program, if it did
        self.is_for_whole_warp = False  # it stopped at a breakpoint with no condition
        self.busy = False
        self.alive = True
        self.finding = ""
        self.earlier = b""  # the AccessId of the latest race
        self.earlier_in_host_code = ""

    def require_focus(self) -> Lane:
        if self.focus is None:
            raise gdb.GdbError("No kernel built with -G is running.")
        return self.focus

    def set_focus(self, lane: Lane) -> None:
        self.focus = lane
        if lane.has_frame:
            self.view.show(lane)

    def change_focus(self, lane: Lane) -> None:
        """Until the program goes on."""
        if not editor.IS_IN_USE or (self.focus and self.focus.key == lane.key):
            self.set_focus(lane)
            return
        leader, key = self.lane_at_breakpoint(), lane.key
        if not leader and not self.is_at_pad():
            raise gdb.GdbError("In an editor, the focus can change only at the start of a line, or at a finding.")
        self.focus = lane
        if leader:
            self.carry_out(self.gathering(leader))
        elif self.show_at_pad():
            gdb.execute("continue", to_string=True)
        self.focus = self.runtime.lane(key)

    def show_at_pad(self) -> bool:
        """For an editor. From a stop in the runtime or at a pad, makes the program stop next in the lane in focus."""
        pad = editor.breakpoint_on_pad(self.focus) if self.focus and editor.IS_IN_USE else None
        if pad and self.focus:
            self.pads.append(pad)
            self.control["shown"] = self.focus.address
        return pad is not None

    def is_at_pad(self) -> bool:
        return self.view.real is None and editor.is_pad(gdb.newest_frame().pc())

    def announce(self, always: bool = False) -> None:
        if self.focus and (always or self.focus.key != self.announced):
            self.announced = self.focus.key
            print(f"[{self.focus.block.kernel}, {self.focus.name}]")

    def focus_on_cause(self) -> None:
        """The runtime has stopped the program of its own accord."""
        self.focus = self.runtime.running_lane()
        if self.reason == Stop.FINDING:
            self.note_finding()
            editor.tell(self.finding)
            if self.focus is None and re.search(r"\[(deadlock|timeout)\]", self.finding):
                self.focus = self.any_lane()
        if self.reason == Stop.EARLIER_ACCESS:
            print("Stopped just before the earlier access.")

    def take_stock(self, interrupted: bool = False, in_emulator: bool = False, silent: bool = False) -> None:
        """After any stop that the extension did not ask for."""
        if editor.IS_IN_USE and self.is_at_pad():
            self.announce(always=True)
            return
        if not self.reason:
            self.focus = self.runtime.running_lane() if self.is_in_a_kernel() else None
        elif not editor.IS_IN_USE:
            self.focus_on_cause()
        if interrupted and not (self.focus and self.focus.has_frame):
            self.focus = self.any_lane()
        moved = self.reason is not None or in_emulator or (interrupted and self.focus is not None)
        if moved and self.focus and self.focus.has_frame and not editor.IS_IN_USE:
            self.set_focus(self.focus)
        elif moved:
            select_users_frame()
        if moved or not silent:
            self.announce(always=moved)
        if moved:
            gdb.execute("frame")

    def is_in_a_kernel(self) -> bool:
        """With several host threads, the one that stopped need not be the one that runs the lanes."""
        return any(map(is_device_code, frames()))

    def note_finding(self) -> None:
        self.finding = read_text(self.control["finding"])
        line = Record(self.runtime, "AccessId", self.control.place("earlier")[0])["line"]
        if line:
            self.earlier = read(*self.control.place("earlier"))
            file = self.control["earlier_file"]
            self.earlier_in_host_code = f"-source '{read_text(file)}' -line {line}" if file else ""

    def any_lane(self) -> Lane | None:
        return next((lane for each in self.runtime.blocks() for lane in each.lanes() if lane.has_frame), None)

    def choose(self, mode: Mode, key: tuple[int, int], warp: int) -> Plan:
        for field, number in (("launch", key[0]), ("block", key[1]), ("warp", warp), ("mode", mode)):
            self.journal.set(field, number)
        try:
            yield
        finally:
            if self.alive:
                self.free_all_lanes()

    def free_all_lanes(self) -> None:
        self.journal.set("mode", Mode.FREE)
        block = self.runtime.block(self.control["launch"], self.control["block"])
        self.journal.send(block.warp(self.control["warp"]) if block else [], Errand.NONE)

    def advance_plan(self) -> bool:
        """Returns whether the program is to run on."""
        if self.plan is not None and next(self.plan, self) is self:
            self.plan = None
        return self.plan is not None

    def drop_plan(self) -> None:
        plan, self.plan, self.is_passing = self.plan, None, False
        if plan:
            plan.close()

    def carry_out(self, plan: Plan, until: Any = None) -> None:
        """Runs to the plan's end, or until the breakpoint `until`. gdb sees one stop, however many the plan has."""
        self.drop_plan()
        self.view.restore()
        self.plan = plan
        if not self.advance_plan():
            return
        self.busy = True
        try:
            with users_breakpoints_disabled():
                output = gdb.execute("continue", to_string=True)
        finally:
            self.busy = False
            is_unfinished = self.plan is not None
            self.drop_plan()
        if not self.alive:
            raise Interrupted("The program has ended.")
        if is_unfinished and not (until and until.hit_count):
            print(output, end="")
            self.take_stock()
            raise Interrupted("The warp was stopped on its way.")

    def lane_at_breakpoint(self) -> Lane | None:
        """The running lane, if it has just come to a line, ahead of the rest of its warp."""
        running = self.runtime.running_lane()
        is_there = running and self.view.real is None and not running["at_line"] and is_about_to_begin_a_line()
        return running if is_there else None

    def gathering(self, leader: Lane | None) -> Plan:
        if leader:
            yield from self.choose(Mode.GATHERING, leader.block.key, leader.warp)

    def gather(self) -> Lane:
        """If a lane has just come to a line, brings the rest of its warp there. In an editor they are there."""
        focus = self.require_focus()
        leader = self.lane_at_breakpoint()
        if leader and not editor.IS_IN_USE:
            level = gdb.selected_frame().level()
            self.carry_out(self.gathering(leader))
            self.set_focus(focus)
            list(frames())[level].select()
        return focus

    def stepping(self, errand: Errand, leader: Lane | None) -> Plan:
        yield from self.gathering(leader)
        focus = self.require_focus()
        self.journal.steps.append(self.journal.now(focus))
        unfinished = None if focus["at_line"] else focus.line
        yield from self.moving(errand, focus)
        # A finding stops one lane in the middle of a line that the lanes after it have yet to begin.
        if unfinished and self.focus and self.focus.key != focus.key and self.focus.line == unfinished:
            yield from self.moving(errand, focus)

    def moving(self, errand: Errand, focus: Lane) -> Plan:
        """Moves the lanes that a GPU would move next, and the focus with them."""
        key, warp = focus.block.key, focus.warp
        lanes = focus.siblings()
        # Lanes in the middle of a line finish it before any other begins one.
        moving = [lane for lane in lanes if not lane["at_line"] and not lane.wait]
        moving = moving or furthest_behind(lanes)
        self.send(moving, errand if all(lane["line"] and lane.has_frame for lane in moving) else Errand.STEP)
        yield from self.choose(Mode.HOLDING, key, warp)
        if self.runtime.block(*key) and not any(lane["at_line"] for lane in lanes):
            waiting = [lane for lane in lanes if lane.wait != "exited"]
            if waiting:
                self.journal.send(waiting, errand)
                yield from self.choose(Mode.WAKING, key, warp)
        self.focus = next_focus(focus, lanes) if self.runtime.block(*key) else None

    def step(self, errand: Errand) -> list[Lane]:
        """Returns the warp."""
        if all(lane.wait == "exited" for lane in self.require_focus().siblings()):
            raise gdb.GdbError("The warp has finished.")
        self.carry_out(self.stepping(errand, self.lane_at_breakpoint()))
        if self.focus is None:
            return []
        self.set_focus(self.focus)
        return self.focus.siblings()

    def send(self, lanes: list[Lane], errand: Errand) -> None:
        self.journal.send(lanes, errand)
        if errand == Errand.NEXT and lanes:
            self.journal.set_goal(lanes[0])

    def stepping_alone(self, lane: Lane) -> Plan:
        self.send([lane], Errand.STEP)
        yield from self.choose(Mode.HOLDING, lane.block.key, lane.warp)

    def enter(self) -> None:
        """Before one of gdb's own stepping commands: makes the lane in focus the one that the thread runs."""
        if self.focus is None:
            return
        focus = self.gather()
        running = self.runtime.running_lane()
        if running and running.key == focus.key and not focus["at_line"]:
            if self.view.real is None:
                return
            self.carry_out(self.stepping_alone(focus))
        if not focus["at_line"]:
            self.set_focus(focus)
            raise gdb.GdbError("This lane cannot step alone from here; use 'warp next' or 'continue'.")
        landing = gdb.Breakpoint(f"*{focus['return_address']}", internal=True)
        landing.silent = True
        try:
            self.carry_out(self.stepping_alone(focus), until=landing)
        finally:
            landing.delete()

    def starting(self, mode: Mode, key: LaneKey) -> Plan:
        yield from self.choose(mode, key[:2], key[2] // WARP_SIZE)
        self.focus = self.runtime.lane(key) or self.focus

    def start(self, key: LaneKey) -> Lane:
        """Brings the warp of a lane that has not started to its first line."""
        launch, number, _ = key
        mode = Mode.HOLDING
        if not self.runtime.block(launch, number):
            latest = max((each for each in self.runtime.blocks() if each.key[0] == launch),
                         key=lambda each: each["blocks_started"])
            if number < latest["first_unstarted"]:
                raise gdb.GdbError("That block has finished. To see it, run again.")
            if number >= latest["blocks_started"] + MOST_BLOCKS_TO_HOLD:
                print("Running the blocks before it.")
                mode = Mode.SEEKING
        self.carry_out(self.starting(mode, key))
        lane = self.runtime.lane(key)
        if lane is None:
            self.focus = None
            raise gdb.GdbError("That block has finished, and now so has the launch.")
        return lane
