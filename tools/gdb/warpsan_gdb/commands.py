"""The extension's commands."""
import math
import re
from typing import Any, Callable

import gdb

from . import async_tables, events, going_back, printers, tables, watchpoints
from .lane_values import as_text, in_each_lane, warp_array
from .runtime import WARP_SIZE, Errand, Lane, Triple
from .state import State, session
from .view import call_chain


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, action: Callable[[str], None], prefix: bool = False, repeats: bool = False) -> None:
        self.__doc__ = re.sub(r"\n {4}", "\n", action.__doc__ or "").strip()
        self.action = action
        self.repeats = repeats
        super().__init__(name, gdb.COMMAND_RUNNING, gdb.COMPLETE_COMMAND if prefix else gdb.COMPLETE_EXPRESSION, prefix)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        if not self.repeats:
            self.dont_repeat()
        try:
            self.action(arguments.strip())
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def prefix(name: str, description: str) -> None:
    def action(arguments: str) -> None:
        if arguments:
            raise gdb.GdbError(f"There is no '{name} {arguments.split()[0]}'; see 'help {name}'.")
        gdb.execute(f"help {name}")
    action.__doc__ = description
    Command(name, action, prefix=True)


def listing(show: Callable[[Lane], None], description: str) -> Callable[[str], None]:
    def action(_: str) -> None:
        show(session().gather())
    action.__doc__ = description
    return action


def parse_focus(arguments: str) -> dict[str, list[int]]:
    pattern = r"\s*(kernel|block|thread|warp|lane)\s*(?:\(([\d,\s]+)\)|(\d+(?:,\d+)*))?\s*"
    if not re.fullmatch(f"(?:{pattern})*", arguments):
        raise gdb.GdbError("Expected, for example, 'cuda block (1,0,0) thread 40' or 'cuda warp 1 lane 8'.")
    return {name: [int(part) for part in re.findall(r"\d+", enclosed or bare)]
            for name, enclosed, bare in re.findall(pattern, arguments) if enclosed or bare}


def linear(what: str, index: list[int], shape: Triple) -> int:
    """One number is a linear index, and several are coordinates."""
    limits = [math.prod(shape)] if len(index) == 1 else list(shape)
    if not 0 < len(index) <= len(limits) or any(each >= limit for each, limit in zip(index, limits)):
        raise gdb.GdbError(f"There is no {what} {','.join(map(str, index))}.")
    return sum(each * math.prod(shape[:axis]) for axis, each in enumerate(index))


def cuda(arguments: str) -> None:
    """Change or show the lane in focus.
    Usage: cuda [kernel LAUNCH] [block X[,Y,Z]] [thread X[,Y,Z]] [warp N] [lane N]
    The lane may be waiting. If it has not started, its warp is brought to its first line.
    To reach a block whose turn is far off, those before it run to their ends.
    """
    current, wanted = session(), parse_focus(arguments)
    lane = current.gather() if wanted else current.require_focus()
    block, before = lane.block, lane.key
    if "kernel" in wanted:
        others = [each for each in current.runtime.blocks() if [each.key[0]] == wanted["kernel"]]
        if not others:
            raise gdb.GdbError("No such launch is running; see 'info cuda kernels'.")
        block = others[0]
        lane = Lane(block, 0)
    number = linear("block", wanted["block"], block.grid) if "block" in wanted else block.key[1]
    warp, in_warp = divmod(linear("thread", wanted.get("thread", [lane.rank]), block.shape), WARP_SIZE)
    warp = linear("warp", wanted.get("warp", [warp]), (math.ceil(block["lane_count"] / WARP_SIZE), 1, 1))
    in_warp = linear("lane", wanted.get("lane", [in_warp]), (len(block.warp(warp)), 1, 1))

    key = block.key[0], number, warp * WARP_SIZE + in_warp
    chosen = current.runtime.lane(key)
    if chosen is None or not (chosen.has_frame or chosen.wait):
        chosen = current.start(key)
    if not chosen.has_frame:
        current.set_focus(current.runtime.lane(before) or current.any_lane() or chosen)
        raise gdb.GdbError(f"That thread {'has exited' if chosen.wait == 'exited' else 'is not in your code'}.")
    current.change_focus(chosen)
    current.announce(always=True)
    if wanted:
        gdb.execute("frame")


def warp_print(arguments: str) -> None:
    """Print an expression in every lane of the warp.
    Usage: warp print[/FORMAT] EXPRESSION
    Lanes that can reach the current line are brought there first.
    """
    match = re.fullmatch(r"(?:/([xduotacfz])\s+)?([^/].*)", arguments)
    if not match:
        raise gdb.GdbError("Expected an expression, as in 'warp print sum' or 'warp print/x mask'.")
    current, form = session(), match[1]
    focus = current.gather()
    values, failures = in_each_lane(current, match[2], lambda value: as_text(value, form))
    tables.print_values([each or "-" for each in values])
    for (line, state), numbers in tables.Describer(current.runtime).groups(focus.siblings()).items():
        if focus.number not in numbers:
            print(f"{tables.lanes_called(numbers)}: {state}" + (f" ({line})" if line else ""))
    for message, numbers in failures.items():
        print(f"{tables.lanes_called(numbers)}: {message}")


class WarpFunction(gdb.Function):  # type: ignore[misc]
    """An array of an expression's value in each lane of the warp.
Usage: $warp("EXPRESSION")
It moves no lane, so that it can be an editor's watch expression. In a terminal, use 'warp print'."""

    def invoke(self, expression: Any) -> Any:
        return warp_array(session(), expression.string())


def move_warp(errand: Errand, arguments: str) -> None:
    if not re.fullmatch(r"\d*", arguments):
        raise gdb.GdbError("Expected a number of lines.")
    current = session()
    for _ in range(int(arguments or 1)):
        chain = call_chain(gdb.newest_frame())
        lanes = current.step(errand)
        if all(lane.wait == "exited" for lane in lanes):
            print("The warp has finished.")
            return
        current.announce()
        focus = current.require_focus()
        if len({(lane.line, lane.wait) for lane in lanes}) > 1:
            tables.print_where(focus)
        briefly = "with print address off -- with print frame-info source-line -- "
        gdb.execute((briefly if call_chain(gdb.newest_frame()) == chain else "") + "frame")


def warp_step(arguments: str) -> None:
    """Move the warp by a source line, into calls.
    Usage: warp step [COUNT]
    In a divergent warp the lanes that are furthest behind move. Other warps move only if this one waits for them.
    """
    move_warp(Errand.STEP, arguments)


def warp_next(arguments: str) -> None:
    """Move the warp by a source line, over calls.
    Usage: warp next [COUNT]
    In a divergent warp the lanes that are furthest behind move. Other warps move only if this one waits for them.
    """
    move_warp(Errand.NEXT, arguments)


def warp_where(_: str) -> None:
    """Show where each lane of the warp is, and what it waits for."""
    tables.print_where(session().gather())


def show_finding(_: str) -> None:
    """Print the latest finding again."""
    latest = State.session or State.previous
    print(latest.finding if latest and latest.finding else "Nothing has been found.\n", end="")


def install() -> None:
    prefix("warp", "Look at and move a whole warp.")
    prefix("warpsan", "Work with warpsan's findings, and go back in a run.")
    prefix("info cuda", "List what runs on the device.")
    Command("cuda", cuda)
    Command("warp print", warp_print)
    Command("warp step", warp_step, repeats=True)
    Command("warp next", warp_next, repeats=True)
    Command("warp back", going_back.warp_back, repeats=True)
    Command("warp where", warp_where)
    Command("warpsan finding", show_finding)
    Command("warpsan earlier", going_back.go_to_earlier)
    Command("warpsan last-write", going_back.go_to_last_write)
    Command("warpsan-before", events.before)
    WarpFunction("warp")
    for name, action in watchpoints.COMMANDS.items():
        Command(name, action)
    for subject, (show, description) in (tables.LISTINGS | async_tables.LISTINGS).items():
        Command(f"info cuda {subject}", listing(show, description))
    events.install()
    printers.install()
