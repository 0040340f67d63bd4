"""Names for mbarriers and other places in shared memory, and who waits at split barriers."""
from typing import Any

import gdb

from .runtime import Lane, Record, SplitWait, read_text
from .view import frames, kernel_frame

MBARRIER_BYTES = 8


def path_in(kind: Any, offset: int, size: int) -> str:
    """The subscripts and members that lead to the bytes, such as '.full[1]'. It ends at a part of `size` bytes."""
    kind = kind.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_ARRAY and kind.target().sizeof:
        index, inside = divmod(offset, kind.target().sizeof)
        return f"[{index}]" + path_in(kind.target(), inside, size)
    if kind.code == gdb.TYPE_CODE_STRUCT and kind.sizeof > size:
        for field in kind.fields():
            inside = offset - getattr(field, "bitpos", offset * 8 + 8) // 8
            if 0 <= inside < field.type.sizeof:
                return ("" if field.is_base_class or not field.name else f".{field.name}") + path_in(
                    field.type, inside, size)
    return f"+{offset}" if offset else ""


def type_of_variable(name: str) -> Any:
    for frame in frames():
        try:
            return frame.read_var(name).type
        except (ValueError, RuntimeError):
            continue
    return None


def name_by_parameter(address: int, start: int) -> str:
    """Through the nearest of the kernel's pointers into the allocation that begins at `start`."""
    kernel = kernel_frame()
    scope = kernel.block() if kernel else None
    while scope and scope.function is None:
        scope = scope.superblock
    values = {each.name: each.value(kernel) for each in scope or [] if each.is_argument}
    pointers = [(address - int(value), name, value.type.strip_typedefs().target().sizeof)
                for name, value in values.items()
                if value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR and start <= int(value) <= address]
    if not pointers:
        return f"{address:#x}"
    offset, name, size = min(pointers)
    return f"{name}[{offset // size}]"


def name_of_place(place: Record, size: int) -> str:
    """For an MbarrierView or an OperandView."""
    if not place["variable"]:
        return name_by_parameter(place["address"], place["address"] - place["offset"])
    name = read_text(place["variable"])
    kind = type_of_variable(name)
    return name + (path_in(kind, place["offset"], size) if kind else f"+{place['offset']}" * bool(place["offset"]))


def mbarrier_at(lane: Lane, address: int) -> Record | None:
    return next((each for each in lane.runtime.listed("MbarrierView", "mbarrier") if each["address"] == address), None)


def split_wait_of(lane: Lane) -> str:
    """Empty unless the lane's last attempt to wait has failed, and the next would too."""
    wait = SplitWait(lane["split_wait"]) if lane.wait != "exited" else SplitWait.NONE
    if wait == SplitWait.CLUSTER:
        return f"waits for phase {lane['phase']} of the cluster's barrier"
    if wait == SplitWait.WARPGROUP:
        return "waits for its warpgroup at a wgmma"
    barrier = mbarrier_at(lane, lane["mbarrier"]) if wait == SplitWait.MBARRIER else None
    return f"waits for phase {lane['phase']} of {name_of_place(barrier, MBARRIER_BYTES)}" if barrier else ""
