"""One run of the program: which lane is in focus, and how warps are made to move."""
import re
from contextlib import contextmanager
from typing import Any, Iterator

import gdb

from .runtime import Block, Errand, Lane, Mode, Record, Runtime, Stop, read, read_text
from .view import View, frames, is_device_code, select_users_frame

# Blocks start in turn, and each one that is held on the way costs its lanes' stacks.
MOST_BLOCKS_TO_HOLD = 64


class Interrupted(gdb.GdbError):  # type: ignore[misc]
    """Something else stopped the program while a warp was being moved."""


@contextmanager
def users_breakpoints_disabled() -> Iterator[None]:
    enabled = [each for each in gdb.breakpoints() if each.visible and each.enabled]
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


class Session:
    def __init__(self) -> None:
        self.runtime = Runtime()
        self.control = self.runtime.control
        self.view = View(self.runtime)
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

    def announce(self, always: bool = False) -> None:
        if self.focus and (always or self.focus.key != self.announced):
            self.announced = self.focus.key
            print(f"[{self.focus.block.kernel}, {self.focus.name}]")

    def take_stock(self, interrupted: bool = False, silent: bool = False) -> None:
        """After any stop that the extension did not ask for."""
        self.focus = self.runtime.running_lane() if self.reason or self.is_in_a_kernel() else None
        if self.reason == Stop.FINDING:
            self.note_finding()
            print(self.finding, end="")
            if self.focus is None and re.search(r"\[(deadlock|timeout)\]", self.finding):
                self.focus = self.any_lane()
        if self.reason == Stop.EARLIER_ACCESS:
            print("Stopped just before the earlier access.")
        if interrupted and not (self.focus and self.focus.has_frame):
            self.focus = self.any_lane()
        moved = self.reason is not None or (interrupted and self.focus is not None)
        if moved and self.focus and self.focus.has_frame:
            self.set_focus(self.focus)
        elif self.reason:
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

    def resume(self, mode: Mode, key: tuple[int, int], warp: int, until: Any = None) -> None:
        """Runs until the warp has come to rest, or until the breakpoint `until`."""
        self.view.restore()
        self.control["launch"], self.control["block"] = key
        self.control["warp"] = warp
        self.control["mode"] = mode
        self.busy = True
        try:
            with users_breakpoints_disabled():
                output = gdb.execute("continue", to_string=True)
        finally:
            self.busy = False
            if self.alive:
                self.control["mode"] = Mode.FREE
        if not self.alive:
            raise Interrupted("The program has ended.")
        block = self.runtime.block(*key)
        for lane in block.warp(warp) if block else []:
            lane["errand"] = Errand.NONE
        if self.reason != Stop.SETTLED and not (until and until.hit_count):
            print(output, end="")
            self.take_stock()
            raise Interrupted("The warp was stopped on its way.")

    def gather(self) -> Lane:
        """If a lane has just come to a line, brings the rest of its warp there."""
        focus = self.require_focus()
        running = self.runtime.running_lane()
        if running and self.view.real is None and not running["at_line"] and is_about_to_begin_a_line():
            level = gdb.selected_frame().level()
            self.resume(Mode.GATHERING, running.block.key, running.warp)
            self.set_focus(focus)
            list(frames())[level].select()
        return focus

    def step(self, errand: Errand) -> list[Lane]:
        """Moves the lanes that a GPU would move next, and returns the warp."""
        focus = self.gather()
        key, warp = focus.block.key, focus.warp
        lanes = focus.siblings()
        if all(lane.wait == "exited" for lane in lanes):
            raise gdb.GdbError("The warp has finished.")
        # Lanes in the middle of a line finish it before any other begins one.
        moving = [lane for lane in lanes if not lane["at_line"] and not lane.wait]
        moving = moving or furthest_behind(lanes)
        self.send(moving, errand if all(lane.has_frame for lane in moving) else Errand.STEP)
        self.resume(Mode.HOLDING, key, warp)
        if self.runtime.block(*key) and not any(lane["at_line"] for lane in lanes):
            waiting = [lane for lane in lanes if lane.wait != "exited"]
            if waiting:
                for lane in waiting:
                    lane["errand"] = errand
                self.resume(Mode.WAKING, key, warp)
        if not self.runtime.block(*key):
            self.focus = None
            return []
        self.follow(focus, lanes)
        return lanes

    def send(self, lanes: list[Lane], errand: Errand) -> None:
        for lane in lanes:
            lane["errand"] = errand
        if errand == Errand.NEXT and lanes:
            self.control["goal"] = lanes[0].address

    def follow(self, focus: Lane, lanes: list[Lane]) -> None:
        """Keeps the focus among the lanes that move next."""
        candidates = furthest_behind(lanes) or [lane for lane in lanes if lane.has_frame]
        self.set_focus(focus if not candidates or focus.rank in (lane.rank for lane in candidates) else candidates[0])

    def enter(self) -> None:
        """Before one of gdb's own stepping commands: makes the lane in focus the one that the thread runs."""
        if self.focus is None:
            return
        focus = self.gather()
        running = self.runtime.running_lane()
        if running and running.key == focus.key and not focus["at_line"]:
            if self.view.real is None:
                return
            self.send([focus], Errand.STEP)
            self.resume(Mode.HOLDING, focus.block.key, focus.warp)
        if not focus["at_line"]:
            self.set_focus(focus)
            raise gdb.GdbError("This lane cannot step alone from here; use 'warp next' or 'continue'.")
        landing = gdb.Breakpoint(f"*{focus['return_address']}", internal=True)
        landing.silent = True
        try:
            self.send([focus], Errand.STEP)
            self.resume(Mode.HOLDING, focus.block.key, focus.warp, until=landing)
        finally:
            landing.delete()

    def start(self, launch: int, number: int, warp: int) -> Block:
        """Brings a warp that has not started to its first line."""
        mode = Mode.HOLDING
        if not self.runtime.block(launch, number):
            latest = max((each for each in self.runtime.blocks() if each.key[0] == launch),
                         key=lambda each: each["blocks_started"])
            if number < latest["first_unstarted"]:
                raise gdb.GdbError("That block has finished. To see it, run again.")
            if number >= latest["blocks_started"] + MOST_BLOCKS_TO_HOLD:
                print("Running the blocks before it.")
                mode = Mode.SEEKING
        self.resume(mode, (launch, number), warp)
        block = self.runtime.block(launch, number)
        if block is None:
            self.focus = None
            raise gdb.GdbError("That block has finished, and now so has the launch.")
        return block
