"""watch, rwatch and awatch, for memory that belongs to a lane or a block.

gdb ties a watchpoint on a local to its frame, and deletes it as soon as the thread runs another lane. Watching the
address is not enough: later lanes and the emulator use it too. So these watch the address while its owner lives.
"""
import re
from typing import Any, Callable

import gdb

from .lane_values import evaluate_in_memory
from .runtime import Lane
from .state import State
from .view import frames, is_device_code, is_in_runtime, is_users


class Watchpoint(gdb.Breakpoint):  # type: ignore[misc]
    stays_enabled = True  # see users_breakpoints_disabled()

    def __init__(self, spec: str, access: Any, focus: Lane, owner: str, condition: str) -> None:
        """`owner` is 'thread', 'block' or nothing. gdb could not test the condition in the runtime's frames."""
        super().__init__(spec, gdb.BP_WATCHPOINT, access)
        self.key, self.owner, self.session, self.test = focus.key, owner, State.session, condition

    def has_outlived_owner(self) -> bool:
        if not self.owner:
            return False
        lane = self.session.runtime.lane(self.key) if self.session and self.session.alive else None
        return lane is None or (self.owner == "thread" and lane.wait == "exited")

    def stop(self) -> bool:
        if State.rerun or (State.session and State.session.busy) or self.has_outlived_owner():
            return False
        if self.owner == "thread" and is_in_runtime(gdb.newest_frame()):
            return False
        # The runtime makes a lane's atomics and asynchronous copies for it.
        frame = next(filter(is_device_code, frames()), None)
        if frame is None and self.owner:
            return False
        if self.test:
            context: Any = frame or next(filter(is_users, frames()), gdb.newest_frame())
            context.select()
        return not self.test or bool(gdb.parse_and_eval(self.test))


def delete_finished() -> None:
    for each in gdb.breakpoints():
        if isinstance(each, Watchpoint) and each.has_outlived_owner():
            print(f"Watchpoint {each.number} deleted because its {each.owner} has finished.")
            each.delete()


def owner_of(address: int, focus: Lane) -> str:
    if focus.engine["stack"] <= address < focus["frame"]:
        return "thread"
    return "block" if focus.block.has_in_shared_memory(address) else ""


def through_pointer(expression: str, value: Any) -> str:
    """Such as '*$sum', which means the same in any frame."""
    stem = re.sub(r"\W+", "_", expression).strip("_") + "_at"
    name = next(each for each in (stem + str(number or "") for number in range(len(gdb.breakpoints()) + 1))
                if not any(point.expression == f"*${each}" for point in gdb.breakpoints()))
    gdb.set_convenience_variable(name, value.address)
    return f"*${name}"


def command(access: Any, verb: str) -> Callable[[str], None]:
    def action(arguments: str) -> None:
        match = re.fullmatch(r"(-l\w*\s+)?(.+?)(\s+(?:if|thread|mask)\b.*)?", arguments)
        if not match:
            raise gdb.GdbError("Argument required (expression to compute).")
        by_location, expression, rest = match[1], match[2], match[3] or ""
        focus = State.session.focus if State.session else None
        if not focus and not by_location:
            gdb.Breakpoint(arguments, gdb.BP_WATCHPOINT, access)
            return
        value = evaluate_in_memory(expression, " Watch a variable, as in 'watch sum if sum > 5'.")
        spec = through_pointer(expression, value)
        if not focus:
            gdb.Breakpoint(spec + rest, gdb.BP_WATCHPOINT, access)
            return
        options, _, condition = rest.partition(" if ")
        Watchpoint(spec + options, access, focus, owner_of(int(value.address), focus), condition)
    action.__doc__ = f"""Stop when the value of an expression {verb}.
    Usage: [r|a]watch [-location] EXPRESSION [if CONDITION]
    In a kernel, this watches the memory that the expression names in the lane in focus, until its owner finishes.
    """
    return action


COMMANDS = {"watch": command(gdb.WP_WRITE, "changes"), "rwatch": command(gdb.WP_READ, "is read"),
            "awatch": command(gdb.WP_ACCESS, "is read or written")}
