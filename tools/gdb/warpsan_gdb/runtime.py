"""The runtime's records, as detectors/debug/protocol.h lays them out."""
import json
import struct
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Iterator

import gdb

VERSION = 2
WARP_SIZE = 32
NEVER = 2**64 - 1

Triple = tuple[int, int, int]
LaneKey = tuple[int, int, int]  # launch, block and rank


class Mode(IntEnum):
    FREE, GATHERING, HOLDING, WAKING, SEEKING, ALONE = range(6)


class Errand(IntEnum):
    NONE, STEP, NEXT, GATHER = range(4)


class Stop(IntEnum):
    STARTED, SETTLED, FINDING, EARLIER_ACCESS, ALARM = range(5)


class SplitWait(IntEnum):
    NONE, MBARRIER, CLUSTER, WARPGROUP, OVER = range(5)


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def read_number(address: int, size: int = 8) -> int:
    return int.from_bytes(read(address, size), "little")


class Writing:
    """gdb announces the extension's writes as it does the user's."""
    is_own = False


def write(address: int, data: bytes) -> None:
    Writing.is_own = True
    try:
        gdb.selected_inferior().write_memory(address, data)
    finally:
        Writing.is_own = False


def write_number(address: int, number: int, size: int = 8) -> None:
    write(address, number.to_bytes(size, "little"))


def read_text(address: int) -> str:
    return str(gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string("utf-8", "replace"))


def address_of(symbol: str) -> int:
    return int(gdb.parse_and_eval(f"(long) &{symbol}"))


def coordinates(index: int, shape: Triple) -> Triple:
    return index % shape[0], index // shape[0] % shape[1], index // shape[0] // shape[1]


def show(triple: Triple) -> str:
    return "({},{},{})".format(*triple)


class Record:
    """A struct in the program. Its fields are read afresh each time."""

    def __init__(self, runtime: "Runtime", kind: str, address: int) -> None:
        self.runtime = runtime
        self.address = address
        self.fields: dict[str, list[int]] = runtime.layout["records"][kind]["fields"]

    def place(self, field: str) -> tuple[int, int]:
        offset, size = self.fields[field]
        return self.address + offset, size

    def __getitem__(self, field: str) -> int:
        return read_number(*self.place(field))

    def __setitem__(self, field: str, number: int) -> None:
        address, size = self.place(field)
        write_number(address, number, size)

    def signed(self, field: str) -> int:
        return int.from_bytes(read(*self.place(field)), "little", signed=True)

    def part(self, field: str, kind: str) -> "Record":
        return Record(self.runtime, kind, self.place(field)[0])

    def follow(self, field: str, kind: str) -> "Record":
        return Record(self.runtime, kind, self[field])


@dataclass(frozen=True)
class Line:
    function: str
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file.rpartition('/')[2]}:{self.number}"


def users_line(site: Record) -> Line | None:
    frame = site.follow("frame", "Frame")
    while frame.address and frame["library"]:
        frame = frame.follow("caller", "Frame")
    return Line(read_text(frame["function"]), read_text(frame["file"]), frame["line"]) if frame.address else None


class Lane(Record):
    def __init__(self, block: "Block", rank: int) -> None:
        size = block.runtime.layout["records"]["LaneView"]["size"]
        super().__init__(block.runtime, "LaneView", block["lanes"] + rank * size)
        self.block = block
        self.rank = rank
        self.warp, self.number = divmod(rank, WARP_SIZE)
        self.engine = self.follow("lane", "Lane")

    @property
    def key(self) -> LaneKey:
        return (*self.block.key, self.rank)

    @property
    def name(self) -> str:
        return (f"{self.block.name}, thread {show(coordinates(self.rank, self.block.shape))}: "
                f"warp {self.warp}, lane {self.number}")

    @property
    def wait(self) -> str:
        """What keeps it from running: 'exited', 'block barrier', 'warp primitive' and so on, or nothing."""
        state: str = self.runtime.layout["states"].get(str(self.engine["state"]), "")
        if state == "polling" and self["split_wait"] == SplitWait.OVER:
            return ""
        return "" if self["released"] and state not in ("exited", "polling") else state

    @property
    def has_frame(self) -> bool:
        return bool(self["line"] or self["is_ahead"]) and self.engine["stack"] != 0

    @property
    def line(self) -> Line | None:
        if not self.has_frame:
            return None
        latest = users_line(self.follow("site", "Site"))
        return latest or (users_line(self.follow("line", "Site")) if self["line"] else None)

    @property
    def calls(self) -> list[int]:
        """The number of its latest line, and those of the inlined calls that led there."""
        numbers = []
        frame = self.follow("line", "Site").follow("frame", "Frame")
        while frame.address:
            numbers.append(frame["line"])
            frame = frame.follow("caller", "Frame")
        return numbers

    @property
    def order(self) -> tuple[int, int]:
        """Of lanes at the start of a line, the least moves first: the deepest in calls, then the earliest."""
        return self["frame"] - self.engine["stack"], self.follow("line", "Site")["id"]

    def siblings(self) -> list["Lane"]:
        return self.block.warp(self.warp)


class Block(Record):
    @cached_property
    def geometry(self) -> tuple[int, ...]:
        return struct.unpack("<9I", read(*self.follow("block", "Block").place("geometry")))

    @cached_property
    def key(self) -> tuple[int, int]:
        return self["launch"], self.follow("block", "Block")["number"]

    def triple(self, first: int) -> Triple:
        x, y, z = self.geometry[first:first + 3]
        return x, y, z

    @property
    def shape(self) -> Triple:
        return self.triple(0)

    @property
    def index(self) -> Triple:
        return self.triple(3)

    @property
    def grid(self) -> Triple:
        return self.triple(6)

    @property
    def cluster_shape(self) -> Triple:
        x, y, z = struct.unpack("<3I", read(*self.place("cluster")))
        return x, y, z

    @property
    def has_cluster(self) -> bool:
        return self.cluster_shape != (1, 1, 1)

    @property
    def cluster(self) -> Triple:
        x, y, z = (index // size for index, size in zip(self.index, self.cluster_shape))
        return x, y, z

    @property
    def name(self) -> str:
        rank = f" (rank {self['rank_in_cluster']} of cluster {show(self.cluster)})" if self.has_cluster else ""
        return f"block {show(self.index)}{rank}"

    def has_in_shared_memory(self, address: int) -> bool:
        return 0 <= address - self["shared_memory"] < self["shared_bytes"]

    def peers(self) -> list["Block"]:
        """The blocks of its cluster that have not finished, itself included."""
        return [each for each in self.runtime.blocks() if (each.key[0], each.cluster) == (self.key[0], self.cluster)]

    @property
    def kernel(self) -> str:
        return read_text(self["kernel"])

    def lanes(self) -> list[Lane]:
        return [Lane(self, rank) for rank in range(self["lane_count"])]

    def warp(self, number: int) -> list[Lane]:
        ranks = range(self["lane_count"])[number * WARP_SIZE:][:WARP_SIZE]
        return [Lane(self, rank) for rank in ranks]


class Runtime:
    """Valid for one run of the program."""

    def __init__(self) -> None:
        self.layout: dict[str, Any] = json.loads(read_text(read_number(address_of("__warpsan_debug_layout"))))
        if self.layout["version"] != VERSION:
            raise gdb.GdbError("The program uses another version of warpsan than this gdb extension.")
        self.control = Record(self, "Control", address_of("__warpsan_debug_control"))
        self.lane_pointer = address_of("__warpsan_debug_lane")

    def blocks(self) -> list[Block]:
        def walk() -> Iterator[Block]:
            address = self.control["blocks"]
            while address:
                block = Block(self, "BlockView", address)
                yield block
                address = block["next"]
        return sorted(walk(), key=lambda block: block.key)

    def block(self, launch: int, number: int) -> Block | None:
        return next((block for block in self.blocks() if block.key == (launch, number)), None)

    def lane(self, key: LaneKey) -> Lane | None:
        block = self.block(*key[:2])
        return Lane(block, key[2]) if block else None

    def listed(self, kind: str, name: str) -> list[Record]:
        """The records of one of the control's arrays, such as 'flight'."""
        size, first = self.layout["records"][kind]["size"], self.control[name + "s"]
        return [Record(self, kind, first + index * size) for index in range(self.control[name + "_count"])]

    def lane_through(self, pointer: int) -> Lane | None:
        if not self.control["blocks"]:
            return None
        lane = Record(self, "Lane", read_number(pointer))
        if not lane.address:
            return None
        return next(Lane(block, lane["rank"]) for block in self.blocks() if block["block"] == lane["block"])

    def running_lane(self) -> Lane | None:
        return self.lane_through(self.control["running_lane"])

    def lane_shown_to_gdb(self) -> Lane | None:
        """The running lane, unless the thread is at another's stop pad."""
        return self.lane_through(read_number(self.lane_pointer))
