"""What the commands print about lanes, warps, blocks and kernels."""
import itertools
import math
from typing import Callable, Iterable, Sequence

from .runtime import WARP_SIZE, Block, Lane, Line, Runtime, coordinates, show
from .split_barriers import split_wait_of


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def ranges(numbers: Iterable[int]) -> str:
    """'0-3,7'."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def lanes_called(numbers: Sequence[int]) -> str:
    return f"lane{'' if len(numbers) == 1 else 's'} {ranges(numbers)}"


def place(line: Line | None) -> str:
    return str(line) if line else "-"


class Describer:
    """Says what lanes are doing. It remembers what it has counted, so it is good for one stop."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.arrivals: dict[tuple[int, int], str] = {}

    def state(self, lane: Lane) -> str:
        wait = lane.wait
        if wait in ("", "polling") and (split_wait := split_wait_of(lane)):
            return split_wait
        if wait == "warp primitive":
            mask = lane.engine["mask"]
            absent = [other.number for other in lane.siblings() if mask >> other.number & 1 and
                      other.wait != "exited" and (other.wait != wait or other.engine["mask"] != mask)]
            name = self.runtime.layout["warp_ops"][lane.engine["warp_op"]]
            return f"waits in {name}, mask {mask:#010x}" + (f", for {lanes_called(absent)}" if absent else "")
        if wait == "block barrier":
            return f"waits at a barrier, {self.arrived(lane.block)}"
        if wait == "polling":
            return "polls memory"
        if wait:
            return wait if wait == "exited" else f"waits at a {wait}"
        if not lane.has_frame:
            return "not started"
        return "before this line" if lane["at_line"] or lane["is_ahead"] else "in this line"

    def arrived(self, block: Block) -> str:
        if block.key not in self.arrivals:
            waits = [lane.wait for lane in block.lanes()]
            live = len(waits) - waits.count("exited")
            self.arrivals[block.key] = f"which {waits.count('block barrier')} of {live} threads have reached"
        return self.arrivals[block.key]

    def groups(self, lanes: Sequence[Lane]) -> dict[tuple[Line | None, str], list[int]]:
        groups: dict[tuple[Line | None, str], list[int]] = {}
        for lane in lanes:
            groups.setdefault((lane.line, self.state(lane)), []).append(lane.number)
        return groups


def mark(is_focus: bool) -> str:
    return "*" if is_focus else " "


def print_where(focus: Lane) -> None:
    groups = Describer(focus.runtime).groups(focus.siblings())
    print_table([["", "lanes", "line", "function", "state"]] +
                [[mark(focus.number in numbers), ranges(numbers), place(line), line.function if line else "-", state]
                 for (line, state), numbers in groups.items()])


def print_lanes(focus: Lane) -> None:
    describer = Describer(focus.runtime)
    print_table([["", "lane", "thread", "line", "state"]] +
                [[mark(lane.rank == focus.rank), str(lane.number), show(coordinates(lane.rank, lane.block.shape)),
                  place(lane.line), describer.state(lane)] for lane in focus.siblings()])


def print_warps(focus: Lane) -> None:
    describer = Describer(focus.runtime)
    rows = [["", "warp", "lanes", "line", "state"]]
    for warp in range(math.ceil(focus.block["lane_count"] / WARP_SIZE)):
        for index, ((line, state), numbers) in enumerate(describer.groups(focus.block.warp(warp)).items()):
            rows.append([mark(warp == focus.warp and focus.number in numbers), "" if index else str(warp),
                         ranges(numbers), place(line), state])
    print_table(rows)


def print_threads(focus: Lane) -> None:
    """Successive threads that stand at one line and wait for the same share a row."""
    describer = Describer(focus.runtime)
    rows = [["", "block", "from thread", "to thread", "count", "line", "state"]]
    for block in (each for each in focus.runtime.blocks() if each.key[0] == focus.block.key[0]):
        for (line, state), group in itertools.groupby(block.lanes(), lambda lane: (lane.line, describer.state(lane))):
            lanes = list(group)
            rows.append([mark(any(lane.key == focus.key for lane in lanes)), show(block.index),
                         *(show(coordinates(lane.rank, block.shape)) for lane in (lanes[0], lanes[-1])),
                         str(len(lanes)), place(line), state])
    print_table(rows)


def print_blocks(focus: Lane) -> None:
    blocks = [block for block in focus.runtime.blocks() if block.key[0] == focus.block.key[0]]
    rows = [["", "block", "threads", "waiting", "exited"]]
    for block in blocks:
        waits = [lane.wait for lane in block.lanes()]
        rows.append([mark(block.key == focus.block.key), show(block.index), str(len(waits)),
                     str(sum(wait not in ("", "exited") for wait in waits)), str(waits.count("exited"))])
    print_table(rows)
    started = max(block["blocks_started"] for block in blocks)
    print(f"Finished: {started - len(blocks)}. Not started: {math.prod(focus.block.grid) - started}.")


def print_kernels(focus: Lane) -> None:
    launches = {block.key[0]: block for block in focus.runtime.blocks()}
    print_table([["", "launch", "kernel", "grid", "block", "stream"]] +
                [[mark(launch == focus.block.key[0]), str(launch), block.kernel, show(block.grid), show(block.shape),
                  str(block["stream"] or "default")] for launch, block in launches.items()])


def print_values(values: Sequence[str], width: int = 100) -> None:
    """A row for each eight lanes if the values are short, and otherwise one for each distinct value."""
    longest = max(map(len, values))
    per_row = next((count for count in (8, 4) if count * (longest + 2) + 12 <= width), 0)
    if per_row and len(set(values)) > 1:
        for first in range(0, len(values), per_row):
            row = values[first:first + per_row]
            cells = "".join(each.rjust(longest + 2) for each in row)
            print(f"lanes {ranges(range(first, first + len(row))):<5}{cells}")
        return
    print_table([[lanes_called([lane for lane, each in enumerate(values) if each == value]), value]
                 for value in dict.fromkeys(values)])


LISTINGS: dict[str, tuple[Callable[[Lane], None], str]] = {
    "kernels": (print_kernels, "List the kernels that are running."),
    "blocks": (print_blocks, "List the blocks of the launch in focus that are running."),
    "threads": (print_threads, "List the threads of the launch in focus whose blocks are running."),
    "warps": (print_warps, "List the warps of the block in focus."),
    "lanes": (print_lanes, "List the lanes of the warp in focus."),
}
