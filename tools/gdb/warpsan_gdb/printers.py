"""Pretty-printers for small floats, vector types, wmma fragments and Thrust's types."""
import math
import re
import struct
from typing import Any, Callable, Iterator

import gdb
import gdb.xmethod

from .state import State

Children = Iterator[tuple[str, Any]]


def minifloat(bits: int, name: str) -> float:
    """`name` is such as 'e4m3'."""
    exponent_bits, fraction_bits = int(name[1]), int(name[3])
    if name == "e8m0":
        return math.nan if bits == 0xff else math.ldexp(1, bits - 127)
    sign, magnitude = divmod(bits % (2 << exponent_bits + fraction_bits), 1 << exponent_bits + fraction_bits)
    exponent, fraction = divmod(magnitude, 1 << fraction_bits)
    number = math.ldexp(fraction + (bool(exponent) << fraction_bits),
                        max(exponent, 1) + 1 - 2**(exponent_bits - 1) - fraction_bits)
    if name == "e5m2" and exponent == 0x1f:
        number = math.nan if fraction else math.inf
    if name == "e4m3" and magnitude == 0x7f:
        number = math.nan
    return -number if sign else number


def member(value: Any, name: str) -> Any:
    """Also of its bases. None if it has none."""
    try:
        return value[name]
    except gdb.error:
        return None


def raw_pointer(value: Any) -> Any:
    """Thrust's pointers and iterators wrap each other. None unless a plain pointer is at the bottom."""
    while value is not None and value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
        value = member(value, "m_iterator")
    return value if value is not None and value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR else None


class Text:
    def __init__(self, text: Any) -> None:
        self.text = text

    def to_string(self) -> Any:
        return self.text


class Aggregate(Text):
    def __init__(self, text: str | None, parts: Callable[[], Children], hint: str | None = None) -> None:
        super().__init__(text)
        self.children, self.hint = parts, hint

    def display_hint(self) -> str | None:
        return self.hint


def sixteen_bits(value: Any, match: re.Match[str]) -> Text:
    """Code built with -G describes most of these as numbers, which need no printer."""
    bits = int(value["x" if match["raw"] else "__x"])
    data = struct.pack("<H", bits)
    return Text(f"{struct.unpack('<e', data)[0]:.5g}" if match[1] == "half" else
                f"{struct.unpack('<f', bytes(2) + data)[0]:.4g}")


def minifloats(value: Any, match: re.Match[str]) -> Text:
    width, count = 4 if match["width"] == "4" else 8, int(match["count"] or 1)
    texts = [f"{minifloat(int(value['__x']) >> width * index & (1 << width) - 1, match['format']):g}"
             for index in range(count)]
    return Text(texts[0] if count == 1 else "{" + ", ".join(texts) + "}")


def char_vector(value: Any, match: re.Match[str]) -> Text:
    """As numbers, and not as characters."""
    return Aggregate(None, lambda: ((axis, int(value[axis])) for axis in "xyzw"[:int(match[1])]))


def fragment(value: Any, match: re.Match[str]) -> Text:
    """Each element under its row and column, as <mma.h> shares them out among the lanes."""
    use, rows, columns, depth = match[1], int(match[2]), int(match[3]), int(match[4])
    elements = value["x"]
    shown = State.session.runtime.lane_shown_to_gdb() if State.session else None

    def place(index: int) -> str:
        if shown is None or "experimental" in match.string:
            return f"[{index}]"
        quad, in_quad = divmod(shown.number, 4)
        if use == "matrix_a":
            return f"[{index // depth * 8 + quad},{index % depth}]"
        if use == "matrix_b":
            return f"[{index % depth},{index // depth // 2 * 8 + 2 * in_quad + index // depth % 2}]"
        across, down = divmod(index // 2, rows // 8)
        return f"[{8 * down + quad},{8 * across + 2 * in_quad + index % 2}]"
    return Aggregate(f"{use} fragment of {rows}x{columns}x{depth}",
                     lambda: ((place(index), elements[index]) for index in range(elements.type.range()[1] + 1)))


def storage_of(vector: Any) -> tuple[Any, int]:
    return raw_pointer(vector["m_storage"]["m_begin"]), int(vector["m_size"])


def thrust_vector(value: Any, match: re.Match[str]) -> Text:
    first, size = storage_of(value)
    name = "vector" if match[1].endswith("base") else match[1]
    return Aggregate(f"thrust::{name} of length {size}",
                     lambda: ((f"[{index}]", first[index]) for index in range(size)), "array")


def thrust_pointer(value: Any, _: re.Match[str]) -> Text | None:
    pointer = raw_pointer(value)
    return None if pointer is None else Text(f"({pointer.type.strip_typedefs()}) {int(pointer):#x}")


def thrust_reference(value: Any, _: re.Match[str]) -> Text | None:
    pointer = raw_pointer(member(value, "ptr"))
    return None if pointer is None else Text(pointer.dereference())


def thrust_tuple(value: Any, _: re.Match[str]) -> Text | None:
    def parts() -> Children:
        rest, index = value, 0
        while rest is not None:
            yield f"[{index}]", rest["head"]
            rest, index = member(rest, "tail"), index + 1
    return None if member(value, "head") is None else Aggregate("thrust::tuple", parts, "array")


THRUST = r"thrust::(?:\w+::)*"
VECTOR = THRUST + r"(device_vector|host_vector|universal_vector|vector_base)<.*>"
PRINTERS: list[tuple[str, Callable[[Any, re.Match[str]], Text | None]]] = [
    (r"__(half|nv_bfloat16)(?P<raw>_raw)?", sixteen_bits),
    (r"__nv_fp(?P<width>[468])(x(?P<count>[24]))?_(?P<format>e\dm\d)", minifloats),
    (r"u?char([1-4])", char_vector),
    (r"nvcuda::wmma::fragment<nvcuda::wmma::(\w+), (\d+), (\d+), (\d+),.*>", fragment),
    (VECTOR, thrust_vector),
    (THRUST + r"(device_ptr|pointer|normal_iterator)<.*>", thrust_pointer),
    (THRUST + r"(device_reference|tagged_reference)<.*>", thrust_reference),
    (THRUST + r"tuple<.*>", thrust_tuple),
]


def struct_name(kind: Any) -> str:
    kind = kind.strip_typedefs().unqualified()
    is_whole = kind.code == gdb.TYPE_CODE_STRUCT and kind.fields()
    return str(kind.tag or "") if is_whole else ""


def find_printer(value: Any) -> Text | None:
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_REF:
        return None  # gdb asks again for what it refers to
    name = struct_name(value.type)
    for pattern, make in PRINTERS if name else []:
        if match := re.fullmatch(pattern, name):
            return make(value, match)
    return None


class VectorMethod(gdb.xmethod.XMethodWorker):  # type: ignore[misc]
    """A vector's size() and operator[], which are inlined or would launch a copy."""

    def __init__(self, name: str) -> None:
        self.is_size = name == "size"

    def get_arg_types(self) -> Any:
        return None if self.is_size else gdb.lookup_type("long")

    def __call__(self, vector: Any, *index: Any) -> Any:
        first, size = storage_of(vector)
        return size if self.is_size else first[int(index[0])]


class VectorMethods(gdb.xmethod.XMethodMatcher):  # type: ignore[misc]
    def match(self, kind: Any, name: str) -> VectorMethod | None:
        is_known = name in ("size", "operator[]") and re.fullmatch(VECTOR, struct_name(kind))
        return VectorMethod(name) if is_known else None


def install() -> None:
    gdb.pretty_printers.append(find_printer)
    gdb.xmethod.register_xmethod_matcher(None, VectorMethods("warpsan"))
