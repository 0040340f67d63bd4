"""What the commands print about clusters, mbarriers, and copies and products in flight."""
import math
from typing import Callable

from .runtime import WARP_SIZE, Block, Lane, Record, SplitWait, coordinates, read_text, show, users_line
from .split_barriers import MBARRIER_BYTES, mbarrier_at, name_of_place
from .tables import mark, place, print_table, ranges

WARPGROUP_SIZE = 4 * WARP_SIZE


def threads_called(ranks: list[int]) -> str:
    return f"thread{'' if len(ranks) == 1 else 's'} {ranges(ranks)}" if ranks else "-"


def print_cluster(focus: Lane) -> None:
    block = focus.block
    print(f"Cluster {show(block.cluster)} of shape {show(block.cluster_shape)}")
    peers = sorted(block.peers(), key=lambda each: each["rank_in_cluster"])
    rows = [["", "rank", "block", "exited", "waiting at the cluster's barrier"]]
    for peer in peers:
        lanes = peer.lanes()
        live = [lane for lane in lanes if lane.wait != "exited"]
        rows.append([mark(peer.key == block.key), str(peer["rank_in_cluster"]), show(peer.index),
                     str(len(lanes) - len(live)),
                     threads_called([lane.rank for lane in live if lane["split_wait"] == SplitWait.CLUSTER])])
    print_table(rows)
    if len(peers) < math.prod(block.cluster_shape):
        print(f"Finished: {math.prod(block.cluster_shape) - len(peers)}.")


def print_mbarriers(focus: Lane) -> None:
    rows = [["block", "mbarrier", "phase", "pending arrivals", "pending bytes", "waiting"]]
    for block in focus.block.peers():
        waiters: dict[int, list[int]] = {}
        for lane in block.lanes():
            if lane["split_wait"] == SplitWait.MBARRIER and lane.wait != "exited":
                waiters.setdefault(lane["mbarrier"], []).append(lane.rank)
        rows += [[show(block.index), name_of_place(each, MBARRIER_BYTES), str(each["phase"]),
                  f"{each.signed('pending_arrivals')} of {each['expected_arrivals']}",
                  str(each.signed("pending_bytes")), threads_called(waiters.get(each["address"], []))]
                 for each in focus.runtime.listed("MbarrierView", "mbarrier") if each["block"] == block["block"]]
    if len(rows) > 1:
        print_table(rows)
    else:
        print("No mbarrier has been initialised in this cluster.")


def in_whose(view: Record, name: str, issuer: Block) -> str:
    owner = next((each for each in issuer.peers() if each["block"] == view["block"]), None)
    if not view["block"] or view["block"] == issuer["block"]:
        return name
    return f"{name} of {'block ' + show(owner.index) if owner else 'a finished block'}"


def flight_row(flight: Record, focus: Lane, issuer: Block) -> list[str]:
    first, second = (in_whose(view, name_of_place(view, 2), issuer) if view["address"] else ""
                     for view in (flight.part(side, "OperandView") for side in ("first", "second")))
    kind, shape = read_text(flight["kind"]), read_text(flight["shape"])
    if shape:
        by = f"warpgroup {flight['thread'] // WARPGROUP_SIZE}"
        work = f"{kind} {shape} on {first or 'registers'} and {second}"
    else:
        by = f"thread {show(coordinates(flight['thread'], issuer.shape))}"
        work = f"{kind} {flight['bytes']} bytes" + f" from {first}" * bool(first) + f" to {second}" * bool(second)
    barrier = mbarrier_at(focus, flight["mbarrier"])
    if barrier:
        needs = f"a wait for phase {flight['phase']} of " + in_whose(
            barrier, name_of_place(barrier, MBARRIER_BYTES), issuer)
    elif flight["has_read_source"]:
        needs = "a wait for its writes"
    else:
        needs = "a wait for its group" if flight["is_committed"] else "a commit, and a wait"
    return [show(issuer.index), by, place(users_line(flight.follow("site", "Site"))), work, needs]


def async_copy_rows(block: Block) -> list[list[str]]:
    """A thread may have many cp.async copies, so threads that have as many share a row."""
    groups: dict[tuple[int, str], list[int]] = {}
    for lane in block.lanes():
        if lane["async_copies"] and lane.wait != "exited":
            oldest = place(users_line(lane.follow("oldest_async_copy", "Site")))
            groups.setdefault((lane["async_copies"], oldest), []).append(lane.rank)
    return [[show(block.index), threads_called(ranks), oldest, f"cp.async, {count} for each thread", "a wait"]
            for (count, oldest), ranks in groups.items()]


def print_flights(focus: Lane) -> None:
    rows = [["block", "by", "issued at", "what", "needs"]]
    for block in focus.block.peers():
        rows += [flight_row(each, focus, block) for each in focus.runtime.listed("FlightView", "flight")
                 if each["block"] == block["block"]]
        rows += async_copy_rows(block)
    if len(rows) > 1:
        print_table(rows)
    else:
        print("No copy or product of this cluster is in flight.")


LISTINGS: dict[str, tuple[Callable[[Lane], None], str]] = {
    "cluster": (print_cluster, "List the blocks of the cluster in focus, and who waits at its barrier."),
    "mbarriers": (print_mbarriers, "List the mbarriers of the cluster in focus, and who waits at each."),
    "async": (print_flights, "List the copies and products of the cluster in focus that no wait has covered."),
}
