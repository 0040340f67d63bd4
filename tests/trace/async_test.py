"""What `warpsan trace` says of clusters, mbarriers, bulk copies and wgmma."""
import json
import unittest

from programs import SCRATCH, named_lines
from recordings import HERE, ask, record

LINE = named_lines(HERE / "hopper.cu")


def hopper(scene, **arguments):
    return record(scene, source="hopper.cu", flags=("-G", "-arch=sm_90a"), **arguments)


def at(name):
    return f"hopper.cu:{LINE[name]}"


class Pipeline(unittest.TestCase):
    def test_each_copy_runs_from_its_issue_to_its_wait(self):
        self.assertIn("Also 4 bulk copies, 266 mbarrier steps and 2 proxy fences", ask(hopper("pipeline")))
        text = ask(hopper("pipeline"), "--async")
        self.assertIn(f"3 {at('load')} thread (0,0,0) bulk copy 128 bytes from in[64] to ring[0][0] phase 1 of full[0] "
                      f"{at('wait for data')} by thread (32,0,0)", text)
        self.assertIn("full[1] 1 1 128 128 32\nempty[0] 0 32 0 0 1", text)

    def test_a_warps_steps(self):
        text = ask(hopper("pipeline"), "--warp", 0, "--lanes", "0-2")
        self.assertIn(f"{LINE['init']} mbarrier init lanes x x .\nfull[0]: 1 arrival in each phase\nfull[1]:", text)
        self.assertIn(f"{LINE['fence']} proxy fence lanes x x .", text)
        self.assertIn("mbarrier arrive lanes x . .\nfull[0], phase 1: expects 128 bytes; 128 bytes pending", text)
        text = ask(hopper("pipeline"), "--warp", 1, "--lanes", "0-2")
        self.assertIn("mbarrier wait lanes x x x\nfull[1], phase 1\ncovers flight 4", text)
        self.assertIn("mbarrier arrive lanes x x x\nempty[1], phase 1: ends the phase", text)

    def test_an_element_shows_the_copy_that_wrote_it(self):
        self.assertRegex(ask(hopper("pipeline"), "--element", "ring[1][3]"),
                         r"bulk copy \(flight 2\) starts its write at ring\[1\]\[0\]\n"
                         r".* mbarrier wait covers flight 2\n.* read ring\[1\]\[3\] 35\n.*flight 4")

    def test_a_wait_that_never_passes(self):
        trace = hopper("starved", status=66)
        self.assertIn("phase 0 of full[0] no wait", ask(trace, "--async"))
        self.assertIn("full[0] 0 1 144 128 32 never passed", ask(trace, "--async"))
        self.assertIn("full[0], phase 0: never passed; 16 bytes pending", ask(trace, "--warp", 1))

    def test_a_filter_keeps_the_end_of_a_flight(self):
        self.assertIn("by thread (32,0,0)", ask(hopper("pipeline", options="trace-warp=0"), "--async"))

    def test_perfetto(self):
        ask(hopper("pipeline"), "--perfetto", "pipeline.json")
        events = json.loads((SCRATCH / "pipeline.json").read_text())["traceEvents"]
        begins, ends = ([event for event in events if event["ph"] == phase] for phase in "be")
        self.assertEqual([event["args"]["ends with"] for event in begins],
                         [f"phase {chunk // 2} of full[{chunk % 2}]" for chunk in range(4)])
        for begin, end in zip(begins, ends, strict=True):
            self.assertEqual(begin["id2"], end["id2"])
            self.assertLess(begin["ts"], end["ts"])
        waits = [event["args"] for event in events if event["name"] == "mbarrier wait" and event["tid"] == 2]
        self.assertEqual([(wait["lanes"], wait["covers"]) for wait in waits],
                         [("0xffffffff", f"covers flight {flight}") for flight in range(1, 5)])


class Groups(unittest.TestCase):
    def test_a_store_ends_with_its_group(self):
        self.assertIn(f"128 bytes from tile[0] to out[0] its group {at('wait for writes')}",
                      ask(hopper("store"), "--async"))
        text = ask(hopper("store"), "--warp", 0, "--lanes", "0")
        self.assertIn("mbarrier init lanes x\nfilled: 32 arrivals in each phase", text)
        self.assertIn("bulk wait for reads lanes x\nleaves 0 groups pending\ncovers the reads of flight 1", text)

    def test_a_product(self):
        self.assertIn(f"1 {at('multiply')} warpgroup 0 wgmma m64n8k16 on a[0] and b[0] its group "
                      f"{at('wait for products')}", ask(hopper("product"), "--async"))
        text = ask(hopper("product"), "--warp", 3, "--lanes", "4-5")
        self.assertIn(f"{LINE['multiply']} wgmma warp x x\nflight 1: m64n8k16", text)
        self.assertNotIn("ballot", text)


class Clusters(unittest.TestCase):
    def test_blocks_have_ranks_and_a_peers_memory_is_named(self):
        self.assertIn("block (32,1,1), cluster (2,1,1)", ask(hopper("cluster")))
        text = ask(hopper("cluster"), "--warp", 0, "--block", 3, "--lanes", "1")
        self.assertIn("Warp 0 of block (3,0,0) (rank 1 of cluster (1,0,0))", text)
        self.assertIn(f"{LINE['filled']} cluster arrive lanes x\nphase 0\n{LINE['filled']} cluster wait", text)
        self.assertIn("cells [1]\nof block (2,0,0)\nvalue 201", text)
        self.assertEqual(ask(hopper("cluster"), "--element", "cells[1]", "--block", 3).splitlines()[2:], [
            f"launch 1, 'neighbours' (3,0,0) (1,0,0) 0 {at('fill')} write cells[1] 301",
            f"launch 1, 'neighbours' (2,0,0) (1,0,0) 0 {at('peek')} read cells[1] of block (3,0,0) 301"])

    def test_perfetto_names_the_rank(self):
        ask(hopper("cluster"), "--perfetto", "cluster.json")
        self.assertIn("block (2,0,0) (rank 0 of cluster (1,0,0))", (SCRATCH / "cluster.json").read_text())

    def test_a_trace_without_any(self):
        self.assertIn("No mbarrier, cluster barrier, bulk copy or wgmma", ask(record("clean"), "--async"))
