"""Dialogues about clusters, mbarriers, and copies and products in flight."""
from dialogues import Dialogue
from programs import ROOT


class Hopper(Dialogue):
    def talk(self, scene, *script):
        return super().talk(scene, *script, source=ROOT / "tests/trace/hopper.cu", flags=("-arch=sm_90a",))

    def test_a_pipeline(self):
        self.talk(
            "pipeline",
            ["tbreak <init>"],
            ["run"],
            ["info cuda mbarriers", "No mbarrier has been initialised"],
            ["tbreak <expect>"],
            ["continue"],
            ["info cuda mbarriers", "full[1] 0 1 of 1 0 -\n(0,0,0) empty[0] 0 32 of 32 0 -"],
            ["info cuda async", "No copy or product"],
            ["warp next"],
            ["info cuda mbarriers", "full[0] 0 0 of 1 128"],
            ["warp next"],
            ["info cuda async", "thread (0,0,0) ", "hopper.cu:<load> bulk copy 128 bytes from in[0] to ring[0][0] "
             "a wait for phase 0 of full[0]"],
            ["tbreak <consume>"],
            ["continue", "warp 1"],
            ["warp print ring[0][threadIdx.x - 32]", "lanes 0-7 0 1 2 3"],
            ["continue", "result 196", "no errors"])

    def test_who_waits_in_a_deadlock(self):
        self.talk("starved", ["run", "[deadlock]"],
                  ["info cuda mbarriers", "full[0] 0 0 of 1 16 threads 32-63", "empty[0] 0 32 of 32 0 thread 0"],
                  ["info cuda warps", "hopper.cu:<wait for data> waits for phase 0 of full[0]"],
                  ["info cuda async", "from in[32] to ring[1][0]"])

    def test_a_cluster(self):
        self.talk(
            "cluster",
            ["tbreak <fill> if blockIdx.x == 3"],
            ["run", "block (3,0,0) (rank 1 of cluster (1,0,0))"],
            ["info cuda cluster", "Cluster (1,0,0) of shape (2,1,1)", "0 (2,0,0) 0 threads 0-31\n* 1 (3,0,0) 0 -"],
            ["warp next 3"],
            ["warp where", "* 0-31 hopper.cu:<peek>"],
            ["warp print theirs[threadIdx.x]", "lanes 0-7 200 201"],
            ["cuda block 2", "rank 0 of cluster (1,0,0)", "hopper.cu:<filled>"],
            ["warp next 2"],
            ["warp where", "* 0-31 hopper.cu:<peek>"],
            ["continue", "result 101", "no errors"])

    def test_a_product(self):
        self.talk("product", ["tbreak <multiply>"], ["run"], ["warp next", "<commit products> asm"],
                  ["info cuda async", "warpgroup 0", "wgmma m64n8k16 on a[0] and b[0] a commit, and a wait"],
                  ["warp next"], ["info cuda async", "a wait for its group"], ["warp next"],
                  ["info cuda async", "No copy or product"], ["print d", "{30, 30, 32, 32}"], ["continue", "no errors"])

    def test_small_copies_and_a_store(self):
        self.talk("store", ["tbreak <small commit>"], ["run"],
                  ["info cuda async", "threads 0-31", "hopper.cu:<small copy> cp.async, 1 for each thread"],
                  ["info cuda mbarriers", "filled 0 32 of 32 0 -"], ["tbreak <wait for writes>"], ["continue"],
                  ["info cuda async", "from tile[0] to out[0] a wait for its writes"])
