"""What differs when an editor drives gdb, through the machine interface or the debug adapter protocol.

An editor wants one stop for each request, in the user's own frame, and may resume the program without a word to the
extension. So registers are never left replaced (view.py). The runtime brings a whole warp to each line by itself, and
shows any other lane by running its stop pad (emu/abi/debug_records.h).
"""
import os
import re
from pathlib import Path
from typing import Any

import gdb

from .runtime import Lane, read

STOP_PAD = bytes([0x90, 0x41, 0xff, 0xd3])
FOR_EVER = 2**30

INTERPRETER = re.search(rb"\0--?i(?:nterpreter)?[=\0](mi|dap)\d?\0",
                        Path("/proc/self/cmdline").read_bytes().partition(b"\0--args\0")[0] + b"\0")
IS_IN_USE = INTERPRETER is not None


def tell(text: str) -> None:
    """The debug adapter drops what is printed while one of its commands runs, but forwards its standard output."""
    if INTERPRETER and INTERPRETER[1] == b"dap":
        os.write(1, text.encode())
    else:
        print(text, end="")


def is_pad(address: int) -> bool:
    return read(address, len(STOP_PAD)) == STOP_PAD


def breakpoint_on_pad(lane: Lane) -> Any:
    """None if the lane has no pad where it stands."""
    address = lane["return_address"] + lane.runtime.layout["stop_pad_offset"]
    return gdb.Breakpoint(f"*{address}", internal=True) if lane.has_frame and is_pad(address) else None


class LineBreakpoints:
    """Those on the line at which one lane has stopped. The rest of its warp has yet to pass them."""

    def __init__(self) -> None:
        self.line: tuple[str, int] | None = None
        self.with_conditions = False
        self.ignored: list[tuple[Any, int]] = []  # each with its own count

    def ignore(self, line: tuple[str, int], with_conditions: bool) -> None:
        self.line, self.with_conditions = line, with_conditions
        for each in gdb.breakpoints():
            self.consider(each)

    def consider(self, point: Any) -> None:
        """Also for each new one, since an editor may set all of a file's breakpoints afresh."""
        if self.line is None or not point.visible or point.type != gdb.BP_BREAKPOINT:
            return
        if any(point == each for each, _ in self.ignored) or (point.condition and not self.with_conditions):
            return
        if any(each.source and (each.fullname, each.source[1]) == self.line for each in point.locations):
            self.ignored.append((point, point.ignore_count))
            point.ignore_count = FOR_EVER

    def heed(self) -> None:
        ignored, self.ignored, self.line = self.ignored, [], None
        for point, count in ignored:
            if point.is_valid():
                point.ignore_count = count
