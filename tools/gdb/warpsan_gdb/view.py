"""Makes gdb see a lane other than the one that the thread is running.

Code built with -G keeps every variable at a fixed place in its frame. So the program counter and the frame pointer are
all that gdb needs, and they are put back before the program goes on. The stack pointer is left alone, so that a
function called from an expression cannot overwrite a waiting lane's stack.
"""
from typing import Any

import gdb

from .runtime import Lane, Runtime, write_number

DEVICE_SECTION = "warpsan_device_code"


def is_device_code(address: int) -> bool:
    return f" in section {DEVICE_SECTION}" in gdb.execute(f"info symbol {address}", to_string=True)


def set_registers(counter: int, frame: int) -> None:
    for name, value in (("rbp", frame), ("rip", counter)):
        gdb.newest_frame().select()
        gdb.parse_and_eval(f"${name} = {value}")
    gdb.newest_frame().select()


class View:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.real: tuple[Any, int, int] | None = None  # the thread and its registers, while they are replaced

    def show(self, lane: Lane) -> None:
        running = self.runtime.running_lane()
        if self.real is None:
            frame = gdb.newest_frame()
            self.real = gdb.selected_thread(), frame.pc(), int(frame.read_register("rbp")) % 2**64
        thread, counter, _ = self.real
        if running and running.key == lane.key and is_device_code(counter):
            self.restore()
            gdb.newest_frame().select()
            return
        thread.switch()
        # At the first address of a line, gdb leaves the address out of what it prints.
        inside = lane["return_address"] - 1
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
        write_number(self.runtime.lane_pointer, self.runtime.control["running_lane"])
        if selected != thread:
            selected.switch()
