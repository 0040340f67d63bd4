"""The extension's commands, and the events that keep its session in step with gdb."""
import itertools
import math
import re
from typing import Any, Callable, Iterator

import gdb
from gdb.FrameDecorator import FrameDecorator

from . import async_tables, tables
from .runtime import WARP_SIZE, Errand, Lane, Stop, Triple
from .session import Session
from .view import call_chain, frames, is_device_code, is_in_runtime, is_runtime_library, is_users

STEPPING = ["next", "step", "nexti", "stepi", "finish", "until", "advance"]
RESUMING = ["continue", "jump", "signal", "return", "detach", "generate-core-file"]


class State:
    session: Session | None = None
    previous: Session | None = None  # whose race 'warpsan earlier' can still go back to
    wanted = b""  # the access at which the next run stops
    stop_at_findings: Any = None
    runtime_stop: Any = None


def session() -> Session:
    if State.session is None:
        raise gdb.GdbError("The program is not running.")
    return State.session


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
    block = lane.block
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

    resident = current.runtime.block(block.key[0], number)
    if resident is None or not (resident.warp(warp)[in_warp].has_frame or resident.warp(warp)[in_warp].wait):
        resident = current.start(block.key[0], number, warp)
    chosen = resident.warp(warp)[in_warp]
    if not chosen.has_frame:
        current.set_focus(current.require_focus())
        raise gdb.GdbError(f"That thread {'has exited' if chosen.wait == 'exited' else 'is not in your code'}.")
    current.set_focus(chosen)
    current.announce(always=True)
    if wanted:
        gdb.execute("frame")


def value_in_call(expression: str, chain: list[str], form: str | None) -> str:
    """`chain` names the calls, outermost first, that lead to the selected frame in the lane in focus."""
    own = call_chain(gdb.newest_frame())
    if own[:len(chain)] == chain:
        frame = list(frames())[len(own) - len(chain)]
    else:
        frame = next((each for each in frames() if each.name() == chain[-1]), None)
    if frame is None:
        raise gdb.error(f"It is not in {chain[-1]}.")
    frame.select()
    value = gdb.parse_and_eval(expression)
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    return str(value.format_string(pretty_structs=False, **({"format": form} if form else {})))


def warp_print(arguments: str) -> None:
    """Print an expression in every lane of the warp.
    Usage: warp print[/FORMAT] EXPRESSION
    Lanes that can reach the current line are brought there first.
    """
    match = re.fullmatch(r"(?:/([xduotacfz])\s+)?([^/].*)", arguments)
    if not match:
        raise gdb.GdbError("Expected an expression, as in 'warp print sum' or 'warp print/x mask'.")
    current = session()
    focus = current.gather()
    chain, level = call_chain(gdb.selected_frame()), gdb.selected_frame().level()
    values: list[str] = []
    failures: dict[str, list[int]] = {}
    try:
        for lane in focus.siblings():
            values.append("-")
            if lane.has_frame:
                current.view.show(lane)
                try:
                    values[-1] = value_in_call(match[2], chain, match[1])
                except gdb.error as error:
                    failures.setdefault(str(error), []).append(lane.number)
    finally:
        current.set_focus(focus)
        list(frames())[level].select()
    if set(values) == {"-"}:
        raise gdb.GdbError(next(iter(failures), "No lane of this warp is in your code."))
    tables.print_values(values)
    for (line, state), numbers in tables.Describer(current.runtime).groups(focus.siblings()).items():
        if focus.number not in numbers:
            print(f"{tables.lanes_called(numbers)}: {state}" + (f" ({line})" if line else ""))
    for message, numbers in failures.items():
        print(f"{tables.lanes_called(numbers)}: {message}")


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


def go_to_earlier(_: str) -> None:
    """Run the program again, and stop just before the earlier access of the latest race."""
    latest = State.session or State.previous
    if latest is None or not latest.earlier:
        raise gdb.GdbError("The program has not stopped at a race.")
    if latest.earlier_in_host_code:
        gdb.execute(f"tbreak {latest.earlier_in_host_code}", to_string=True)
    others = [each for each in gdb.breakpoints() if each.visible and each.enabled]
    others = others[:-1] if latest.earlier_in_host_code else others
    asks, stops = gdb.parameter("confirm"), State.stop_at_findings.value
    try:
        State.wanted = b"" if latest.earlier_in_host_code else latest.earlier
        State.stop_at_findings.value = False
        for each in others:
            each.enabled = False
        gdb.execute("set confirm off")
        gdb.execute("run")
    finally:
        gdb.execute(f"set confirm {'on' if asks else 'off'}")
        State.wanted, State.stop_at_findings.value = b"", stops
        for each in others:
            each.enabled = True
    if State.session is None:
        raise gdb.GdbError("The earlier access was not made in this run. The program may depend on time or on input.")


class RuntimeStop(gdb.Breakpoint):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(function="__warpsan_debug_stop", internal=True)
        self.silent = True

    def stop(self) -> bool:
        if State.session is None or Stop(State.session.control["stop"]) == Stop.STARTED:
            State.session = Session()
            if State.wanted:
                gdb.selected_inferior().write_memory(State.session.control.place("wanted")[0], State.wanted)
        reason = Stop(State.session.control["stop"])
        if reason == Stop.STARTED or (reason == Stop.FINDING and not State.stop_at_findings.value):
            return False
        State.session.reason = reason
        return True


class StopAtFindings(gdb.Parameter):  # type: ignore[misc]
    """When this is on, the program stops in the guilty lane at each new finding."""
    set_doc = "Set whether warpsan's findings stop the program."
    show_doc = "Show whether warpsan's findings stop the program."

    def __init__(self) -> None:
        super().__init__("stop-at-findings", gdb.COMMAND_RUNNING, gdb.PARAM_BOOLEAN)
        self.value = True


class NamedFrame(FrameDecorator):  # type: ignore[misc]
    def function(self) -> Any:
        """As in a plain backtrace, without the types of the parameters."""
        return self.inferior_frame().name() or super().function()


class UsersFrames:
    """Leaves warpsan's own frames off both ends of a backtrace. 'bt -no-filters' shows them."""
    name, priority, enabled = "warpsan", 100, True

    def filter(self, decorators: Iterator[Any]) -> Iterator[Any]:
        if State.session is None or not (State.session.focus or State.session.reason):
            return decorators
        every = [NamedFrame(each) for each in decorators]
        if State.session.reason:
            every = list(itertools.dropwhile(lambda each: is_in_runtime(each.inferior_frame()), every)) or every
        own = [index for index, each in enumerate(every)
               if is_device_code(each.inferior_frame()) and is_users(each.inferior_frame())]
        return iter(every[:own[-1] + 1] if own else every)


def on_new_objfile(event: Any) -> None:
    if State.runtime_stop is None and is_runtime_library(event.new_objfile.filename):
        State.runtime_stop = RuntimeStop()


def is_silent(point: Any) -> bool:
    return bool(point.silent or (point.commands or "").startswith("silent\n"))


def on_stop(event: Any) -> None:
    if State.session and not State.session.busy:
        hit = [each for each in getattr(event, "breakpoints", []) if each.is_valid()]
        State.session.take_stock(interrupted=getattr(event, "stop_signal", "") == "SIGINT",
                                 silent=bool(hit) and all(map(is_silent, hit)))
        State.session.is_for_whole_warp = bool(hit) and all(
            each.visible and each.type == gdb.BP_BREAKPOINT and not each.condition for each in hit)


def on_continue(_: Any) -> None:
    if State.session:
        State.session.reason = None
        State.session.is_for_whole_warp = False


def on_memory_changed(event: Any) -> None:
    focus = State.session.focus if State.session else None
    if focus and focus.has_frame and focus.engine["stack"] <= event.address < focus["frame"]:
        print("Note: a scalar local is a copy that is kept for display, and changing it does not affect the program.")


def on_exit(_: Any) -> None:
    if State.session:
        State.session.alive = False
        State.previous, State.session = State.session, None


def before(command: str) -> None:
    """Runs ahead of each of gdb's commands that needs the thread's true registers."""
    if State.session is None or State.session.busy:
        return
    if command in STEPPING:
        State.session.enter()
    elif command == "continue" and State.session.is_for_whole_warp and State.session.focus:
        State.session.gather()  # or each of the warp's other lanes would stop here too
    State.session.view.restore()


def install() -> None:
    prefix("warp", "Look at and move a whole warp.")
    prefix("warpsan", "Work with warpsan's findings.")
    prefix("info cuda", "List what runs on the device.")
    Command("cuda", cuda)
    Command("warp print", warp_print)
    Command("warp step", warp_step, repeats=True)
    Command("warp next", warp_next, repeats=True)
    Command("warp where", warp_where)
    Command("warpsan finding", show_finding)
    Command("warpsan earlier", go_to_earlier)
    Command("warpsan-before", before)
    for subject, (show, description) in (tables.LISTINGS | async_tables.LISTINGS).items():
        Command(f"info cuda {subject}", listing(show, description))
    for command in STEPPING + RESUMING:
        gdb.execute(f"define hook-{command}\nwarpsan-before {command}\nend")

    State.stop_at_findings = StopAtFindings()
    gdb.frame_filters[UsersFrames.name] = UsersFrames()
    gdb.events.new_objfile.connect(on_new_objfile)
    gdb.events.stop.connect(on_stop)
    gdb.events.cont.connect(on_continue)
    gdb.events.memory_changed.connect(on_memory_changed)
    gdb.events.exited.connect(on_exit)
    gdb.execute("set print thread-events off")
    gdb.execute("skip -rfunction ^__warpsan_", to_string=True)
