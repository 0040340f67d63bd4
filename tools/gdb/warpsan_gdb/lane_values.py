"""An expression's value in each lane of a warp."""
import struct
from typing import Any, Callable, Iterator, TypeVar

import gdb

from .runtime import Lane, read
from .session import Session
from .view import call_chain, frames

Result = TypeVar("Result")


def value_in_call(expression: str, chain: list[str]) -> Any:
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
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    return value.referenced_value() if is_reference else value


def in_each_lane(session: Session, expression: str,
                 take: Callable[[Any], Result]) -> tuple[list[Result | None], dict[str, list[int]]]:
    """Also returns the numbers of the lanes in which it failed, by message."""
    focus = session.require_focus()
    chain, level = call_chain(gdb.selected_frame()), gdb.selected_frame().level()
    results: list[Result | None] = []
    failures: dict[str, list[int]] = {}
    try:
        for lane in focus.siblings():
            results.append(None)
            if lane.has_frame:
                session.view.show(lane)
                try:
                    results[-1] = take(value_in_call(expression, chain))
                except gdb.error as error:
                    failures.setdefault(str(error), []).append(lane.number)
    finally:
        session.set_focus(focus)
        list(frames())[level].select()
    if all(each is None for each in results):
        raise gdb.GdbError(next(iter(failures), "No lane of this warp is in your code."))
    return results, failures


def evaluate_in_memory(expression: str, advice: str = "") -> Any:
    """The value of an expression that must have an address, or what it refers to."""
    value = gdb.parse_and_eval(expression)
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    if value.address is None:
        raise gdb.GdbError(f"'{expression}' is not in memory.{advice}")
    return value


def as_text(value: Any, form: str | None = None) -> str:
    return str(value.format_string(pretty_structs=False, **({"format": form} if form else {})))


def as_array(kind: Any, parts: list[bytes]) -> Any:
    return gdb.Value(b"".join(parts), kind.array(len(parts) - 1))


def warp_array(session: Session, expression: str) -> Any:
    """An element for each lane. If some lane has no value it is a string, with a dash for that lane."""
    def take(value: Any) -> tuple[Any, bytes | None, str]:
        return value.type, bytes_of(value), as_text(value)
    results, _ = in_each_lane(session, expression, take)
    parts = [each[1] for each in results if each and each[1] is not None]
    if len(parts) == len(results) and results[0]:
        return as_array(results[0][0], parts)
    return gdb.Value(", ".join(each[2] if each else "-" for each in results))


def bytes_of(value: Any) -> bytes | None:
    kind = value.type.strip_typedefs()
    if value.address is not None:
        return read(int(value.address), kind.sizeof)
    if kind.code == gdb.TYPE_CODE_FLT and kind.sizeof in (4, 8):
        return struct.pack("f" if kind.sizeof == 4 else "d", float(value))
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_PTR):
        return bytes((int(value) % 2**(8 * kind.sizeof)).to_bytes(kind.sizeof, "little"))
    return None


class Name(str):
    """The machine interface wants a string for a symbol, and the debug adapter an object with a name."""

    @property
    def print_name(self) -> str:
        return str(self)


class Synthetic:
    """A variable that a frame filter adds to a frame."""

    def __init__(self, name: str, content: Any) -> None:
        self.name, self.content = name, content

    def symbol(self) -> str:
        return Name(self.name)

    def value(self) -> Any:
        return self.content


def locals_by_lane(focus: Lane, frame: Any, variables: list[Any]) -> Iterator[Synthetic]:
    """Each of these variables in all lanes of the warp, if their frames are at the same place on their stacks."""
    lanes = focus.siblings()
    depths = {lane["frame"] - lane.engine["stack"] if lane.has_frame else None for lane in lanes}
    if len(depths) > 1 or None in depths:
        return
    for symbol in variables:
        if not isinstance(symbol, gdb.Symbol) or not symbol.needs_frame:
            continue
        value = symbol.value(frame)
        offset = int(value.address or 0) - focus.engine["stack"]
        if 0 <= offset < focus["frame"] - focus.engine["stack"]:
            parts = [read(lane.engine["stack"] + offset, value.type.sizeof) for lane in lanes]
            yield Synthetic(f"{symbol.name} by lane", as_array(value.type, parts))
