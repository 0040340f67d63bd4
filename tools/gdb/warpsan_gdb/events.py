"""Keeps the session in step with gdb: its stops, its own commands that resume the program, and its backtraces."""
import itertools
import re
from typing import Any, Iterator

import gdb
from gdb.FrameDecorator import FrameDecorator

from . import editor, watchpoints
from .lane_values import locals_by_lane
from .runtime import Errand, Mode, Stop, Writing, read, read_number, write
from .session import Session
from .state import State
from .view import is_device_code, is_in_runtime, is_runtime_library, is_users, kernel_frame

STEPPING = ["next", "step", "nexti", "stepi", "finish", "until", "advance"]
RESUMING = ["continue", "jump", "signal", "return", "detach", "generate-core-file"]
RECORDING = ["record", "record full", "record btrace"]


def stays_stopped(current: Session) -> bool:
    """The runtime has called gdb."""
    if State.rerun:
        return State.rerun(current)
    if current.reason == Stop.STARTED or (current.reason == Stop.FINDING and not State.stop_at_findings.value):
        return False
    if current.reason == Stop.SETTLED:
        if current.advance_plan():
            return False
        if current.is_passing:
            current.drop_plan()
            current.line_breakpoints.heed()
            return False
    elif editor.IS_IN_USE:
        current.focus_on_cause()
    return not current.show_at_pad()


class RuntimeStop(gdb.Breakpoint):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(function="__warpsan_debug_stop", internal=True)
        self.silent = not editor.IS_IN_USE  # a silent stop has no reason

    def stop(self) -> bool:
        if State.session is None or Stop(State.session.control["stop"]) == Stop.STARTED:
            State.session = Session()
            State.session.control["meets_ahead"] = editor.IS_IN_USE
        State.session.reason = Stop(State.session.control["stop"])
        stays = stays_stopped(State.session)
        if not stays:
            State.session.reason = None
        return stays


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

    def frame_locals(self) -> Any:
        """An editor's list of variables also gets each one's values in the whole warp."""
        own = list(super().frame_locals() or [])
        focus = State.session.focus if State.session and editor.IS_IN_USE else None
        if focus is None or not is_device_code(self.inferior_frame()):
            return own
        symbols = [each.symbol() for each in [*(self.frame_args() or []), *own]]
        return own + list(locals_by_lane(focus, self.inferior_frame(), symbols))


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


def selected_line() -> tuple[str, int]:
    place = gdb.newest_frame().find_sal()
    return place.symtab.fullname() if place.symtab else "", place.line


def prepare_to_pass(current: Session) -> None:
    """An editor can continue without a hook, so the way past this line's breakpoints is laid now."""
    leader = current.lane_at_breakpoint()
    if leader:
        current.line_breakpoints.ignore(selected_line(), with_conditions=False)
    if leader and current.line_breakpoints.ignored:
        current.plan, current.is_passing = current.gathering(leader), True
        current.advance_plan()


def on_stop(event: Any) -> None:
    current = State.session
    if current is None:
        return
    hit = [each for each in getattr(event, "breakpoints", []) if each.is_valid() and each not in current.pads]
    while current.pads:
        current.pads.pop().delete()
    current.line_breakpoints.heed()
    if current.busy:
        return
    current.drop_plan()
    watchpoints.delete_finished()
    is_watched = any(isinstance(each, watchpoints.Watchpoint) for each in hit)
    is_in_emulator = is_watched and not is_users(gdb.newest_frame())
    current.take_stock(interrupted=getattr(event, "stop_signal", "") == "SIGINT", in_emulator=is_in_emulator,
                       silent=bool(hit) and all(map(is_silent, hit)))
    current.is_for_whole_warp = bool(hit) and all(
        each.visible and each.type == gdb.BP_BREAKPOINT and not each.condition for each in hit)
    if editor.IS_IN_USE:
        prepare_to_pass(current)


def on_continue(_: Any) -> None:
    if State.session:
        State.session.reason = None
        State.session.is_for_whole_warp = False


def on_new_breakpoint(point: Any) -> None:
    if State.session:
        State.session.line_breakpoints.consider(point)


def is_only_a_copy(current: Session, address: int, length: int) -> bool:
    focus = current.focus
    if not (focus and focus.has_frame and focus.engine["stack"] <= address < focus["frame"]):
        return False
    return bool(read_number(address + -(-length // 8) * 8) == current.runtime.layout["copy_mark"])


def on_memory_changed(event: Any) -> None:
    current = State.session
    if current is None or Writing.is_own:
        return
    address, data = event.address, read(event.address, event.length)
    current.journal.note(lambda _: write(address, data))
    if is_only_a_copy(current, address, event.length):
        print("Note: changing this variable does not affect the program. It is a reference, an enumeration or a "
              "pointer to a function, or a library is given its address, so this is a copy that is kept for display.")


def on_exit(_: Any) -> None:
    if State.session:
        State.session.alive = False
        State.session.line_breakpoints.heed()
        State.previous, State.session = State.session, None
        watchpoints.delete_finished()


def is_at_end_of_kernel() -> bool:
    """Whether the lane would return before it began another line."""
    frame = gdb.newest_frame()
    lines = 0
    code = frame.architecture().disassemble(frame.pc(), count=48)
    for instruction, following in zip(code, code[1:]):
        lines += "<__warpsan_debug_line" in instruction["asm"] and "ahead" not in instruction["asm"]
        leaves_line = "line_ahead" in instruction["asm"] or lines > 1
        if leaves_line or (re.match(r"j", instruction["asm"]) and not editor.is_pad(following["addr"])):
            return False
        if instruction["asm"].startswith("ret"):
            return bool(frame == kernel_frame()) and not is_device_code(frame.older())
    return False


def refuse_to_leave_kernel(command: str) -> None:
    """What calls a kernel is the emulator."""
    if command in ("finish", "return") and gdb.selected_frame() == kernel_frame():
        raise gdb.GdbError(f"'{command}' is not meaningful in the outermost frame of a kernel. Use 'continue', or "
                           "'advance' to its last line.")
    if command in ("next", "step", "until") and is_at_end_of_kernel():
        raise gdb.GdbError("This thread is at the end of its kernel. Use 'continue', or 'cuda' to follow another.")


def prepare_editors_step(current: Session, command: str) -> None:
    focus = current.require_focus()
    current.drop_plan()
    current.line_breakpoints.ignore(selected_line(), with_conditions=True)
    if current.is_at_pad() and not focus["at_line"]:
        # The lane has passed its pad, so gdb's step would never end. One of the whole warp ends it.
        current.plan = current.stepping(Errand.STEP if command == "step" else Errand.NEXT, None)
    else:
        current.plan = current.choose(Mode.ALONE, focus.block.key, focus.warp)
    current.advance_plan()


def before(command: str) -> None:
    """Runs ahead of each of gdb's commands that needs the thread's true registers."""
    if command in RECORDING:
        raise gdb.GdbError("gdb cannot record warpsan's threads and vector code. To go back, use 'warp back' or "
                           "'warpsan last-write'.")
    current = State.session
    if current is None or current.busy:
        return
    if current.focus and current.focus.has_frame:
        refuse_to_leave_kernel(command)
    if editor.IS_IN_USE:
        if command in STEPPING and current.focus:
            prepare_editors_step(current, command)
    elif command in STEPPING:
        level = gdb.selected_frame().level() if command == "finish" and current.focus else 0
        current.enter()
        if level:
            gdb.execute(f"select-frame {level}")
    elif command == "continue" and current.is_for_whole_warp and current.focus:
        current.gather()  # or each of the warp's other lanes would stop here too
    current.view.restore()


def install() -> None:
    for command in STEPPING + RESUMING + RECORDING:
        *prefix, name = command.split()
        gdb.execute(f"define {' '.join([*prefix, 'hook-' + name])}\nwarpsan-before {command}\nend")
    State.stop_at_findings = StopAtFindings()
    gdb.frame_filters[UsersFrames.name] = UsersFrames()
    gdb.events.new_objfile.connect(on_new_objfile)
    gdb.events.stop.connect(on_stop)
    gdb.events.cont.connect(on_continue)
    gdb.events.breakpoint_created.connect(on_new_breakpoint)
    gdb.events.memory_changed.connect(on_memory_changed)
    gdb.events.exited.connect(on_exit)
    gdb.execute("set print thread-events off")
    gdb.execute("skip -rfunction ^__warpsan_", to_string=True)
