"""Makes gdb see a lane other than the one that the thread is running.

Code built with -G keeps every variable at a fixed place in its frame. So the program counter and the frame pointer are
all that gdb needs, and they are put back before the program goes on. The stack pointer is left alone, so that a
function called from an expression cannot overwrite a waiting lane's stack.
"""
import re
from typing import Any, Iterator

import gdb

from .runtime import Lane, LaneKey, Runtime, read_number, write_number

# By the name of each compilation unit's object file, and where the unit starts.
device_units: dict[tuple[str, int], bool] = {}


def is_device_code(frame: Any) -> bool:
    """It runs no gdb command, since at a stop that would set off the breakpoint's own commands too early."""
    try:
        unit = frame.block().static_block
    except RuntimeError:
        return False
    key = frame.find_sal().symtab.objfile.filename if frame.find_sal().symtab else "", unit.start
    if key not in device_units:
        device_units[key] = any(symbol.name == "threadIdx" for symbol in unit)
    return device_units[key]


def frames(first: Any = None) -> Iterator[Any]:
    """From the newest, or from `first`, outwards."""
    frame = first or gdb.newest_frame()
    while frame is not None:
        yield frame
        try:
            frame = frame.older()
        except gdb.error:
            return


def call_chain(frame: Any) -> list[str]:
    """The functions that lead to the frame, outermost first."""
    return [str(each.name()) for each in frames(frame)][::-1]


def is_runtime_library(path: str | None) -> bool:
    return (path or "").rpartition("/")[2].startswith("libwarpsan.so")


def is_in_runtime(frame: Any) -> bool:
    return is_runtime_library(gdb.solib_name(frame.pc()))


def is_users(frame: Any) -> bool:
    table = frame.find_sal().symtab
    return table is not None and not is_in_runtime(frame) and not re.search(
        r"^/usr/|/(thrust|cub|warpsan)/.*\.(h|inl|cuh)$|/emu/include/|^\.\./sysdeps/|^\./", table.fullname())


def kernel_frame() -> Any:
    """The outermost frame of the user's device code, or None."""
    return next((each for each in reversed(list(frames())) if is_device_code(each) and is_users(each)), None)


def select_users_frame() -> None:
    frame = next(filter(is_users, frames()), None)
    if frame is not None:
        frame.select()


def set_registers(counter: int, frame: int) -> None:
    for name, value in (("rbp", frame), ("rip", counter)):
        gdb.newest_frame().select()
        gdb.parse_and_eval(f"${name} = {value}")
    gdb.newest_frame().select()


class View:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.real: tuple[Any, int, int] | None = None  # the thread and its registers, while they are replaced
        self.real_lane_pointer = self.real_focus = 0
        self.stopped_lane: LaneKey | None = None  # whose code the thread has stopped in

    def show(self, lane: Lane) -> None:
        if self.real is None:
            frame = gdb.newest_frame()
            self.real = gdb.selected_thread(), frame.pc(), int(frame.read_register("rbp")) % 2**64
            self.real_lane_pointer = read_number(self.runtime.lane_pointer)
            self.real_focus = self.runtime.control["focus"]
            stopped = self.runtime.lane_shown_to_gdb() if is_device_code(frame) else None
            self.stopped_lane = stopped.key if stopped else None
        thread, _, _ = self.real
        if self.stopped_lane == lane.key:
            self.restore()
            gdb.newest_frame().select()
            return
        thread.switch()
        # At the first address of a line, gdb leaves the address out of what it prints.
        inside = lane["return_address"] - 1
        if lane["is_ahead"]:
            inside += 1
        set_registers(gdb.find_pc_line(inside).pc if lane["at_line"] else inside, lane["frame"])
        self.runtime.control["focus"] = lane["lane"]
        write_number(self.runtime.lane_pointer, self.runtime.control.place("focus")[0])

    def restore(self) -> None:
        if self.real is None:
            return
        (thread, counter, frame), self.real = self.real, None
        selected = gdb.selected_thread()
        thread.switch()
        set_registers(counter, frame)
        write_number(self.runtime.lane_pointer, self.real_lane_pointer)
        self.runtime.control["focus"] = self.real_focus
        if selected != thread:
            selected.switch()
