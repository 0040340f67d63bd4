"""Scripted dialogues with gdb about warps, blocks and findings."""
import re

from dialogues import SOURCE, Dialogue
from programs import ROOT, SCRATCH, WARPSAN, check_page, execute

FUNCTOR = ROOT / "tests/trace/functor.cu"


class Warps(Dialogue):
    def test_a_kernels_variables(self):
        answers = self.talk(
            "rotate",
            ["break rotate"],
            ["run", "rotate (data=0x", "scenes.cu:<first>", "[rotate, block (0,0,0), thread (0,0,0): warp 0, lane 0]"],
            ["info args", "scale = {factor = 10, offset = 0.5}"],
            ["print gridDim", "{x = 2, y = 1, z = 1}"],
            ["print primes", "{2, 3, 5}"],
            ["delete"],
            ["break twice if threadIdx.x == 37 && blockIdx.x == 1"],
            ["continue", "twice (number=101)", "block (1,0,0), thread (37,0,0): warp 1, lane 5"],
            ["backtrace", "#0 twice (number=101) at scenes.cu:<in twice>\n#1 rotate (data=", "scenes.cu:<call>\n"],
            ["up"],
            ["print pair", "{101, -101}"],
            ["tbreak <drain>"],
            ["continue"],
            ["print tile[62]@2", "{2520, 2540}"],
            ["print spare[63]", "= 3.5"],
            ["continue", "result 20 1280", "no errors", "exited normally"])
        self.assertEqual(len(answers[8].splitlines()), 2)

    def test_listings_and_focus(self):
        self.talk(
            "rotate",
            ["break <barrier> if threadIdx.x == 32"],
            ["run"],
            ["info cuda kernels", "* 1 rotate (2,1,1) (64,1,1) default"],
            ["info cuda blocks", "* (0,0,0) 64", "Finished: 0. Not started: 1."],
            ["info cuda warps", "0 0-31 scenes.cu:<barrier> waits at a barrier, which 32 of 64 threads have reached",
             "* 1 0-31 scenes.cu:<barrier> before this line"],
            ["cuda warp 0 lane 3", "thread (3,0,0): warp 0, lane 3"],
            ["print value", "= 60"],
            ["info cuda lanes", "* 3 (3,0,0) scenes.cu:<barrier> waits at a barrier", "\n31 (31,0,0)"],
            ["cuda thread (40,0,0)", "warp 1, lane 8"],
            ["print threadIdx.x * 1000 + value", "= 40800"],
            ["cuda block 1", "block (1,0,0), thread (40,0,0)", "scenes.cu:<first>"],
            ["warp next"],
            ["print index", "= 104"],
            ["cuda block 0 lane 0"],
            ["print tile[1]", "= 20"],
            ["cuda", "block (0,0,0), thread (32,0,0)"],
            ["cuda thread 64", "There is no thread 64."],
            ["cuda sideways", "Expected, for example"],
            ["delete"],
            ["continue", "result 20 1280", "no errors"],
            ["warp where", "The program is not running."])

    def test_a_breakpoint_stops_once_for_each_warp(self):
        (SCRATCH / "commands").write_text("commands\nsilent\nprint index\ncontinue\nend\n")
        answers = self.talk("rotate", ["break <fill>"], ["source commands"], ["run", "result 20 1280"])
        self.assertEqual(re.findall(r"\$\d = (\d+)", answers[2]), ["0", "32", "64", "96"])

    def test_a_distant_block(self):
        self.talk(
            "wide",
            ["tbreak wide"],
            ["run"],
            ["cuda block 20,8", "Running the blocks before it.", "block (20,8,0)"],
            ["warp next"],
            ["warp print own", "lanes 0-31 420"],
            ["cuda block 3", "That block has finished."],
            ["continue", "result 499"],
            options=["--seed", "3"])

    def test_a_warp_diverges_and_joins(self):
        self.talk(
            "branch",
            ["break <if>"],
            ["run"],
            ["warp next", "* 0-7 scenes.cu:<then> branch before this line\n8-31 scenes.cu:<else>"],
            ["warp next", "0-7 scenes.cu:<joined>", "* 8-31 scenes.cu:<else>"],
            ["warp next", "<joined> if (lane >= 24)"],
            ["warp where", "* 0-31 scenes.cu:<joined>"],
            ["warp print kind", "lanes 0-7 1 1 1 1 1 1 1 1\nlanes 8-15 2 2"],
            ["warp print/x lane + 16", "lanes 24-31 0x28 0x29"],
            ["warp print absent", 'No symbol "absent"'],
            ["warp next 3"],
            ["warp next", "The warp has finished."])

    def test_lanes_wait_in_a_shuffle(self):
        self.talk(
            "apart",
            ["break <high shuffle>"],
            ["run"],
            ["warp where", "0-15 scenes.cu:<low half> apart waits in shuffle xor, mask 0xffffffff, for lanes 16-31"],
            ["warp print value", "lanes 8-15 8 9 10", "lanes 16-23 116 117"],
            ["cuda lane 3", "scenes.cu:<low half>"],
            ["warp next"],
            ["warp print value", "lanes 0-7 116 117", "lanes 16-23 0 1 2"])

    def test_steps_into_and_over_calls(self):
        self.talk(
            "rotate",
            ["break <call> if threadIdx.x % 32 == 2"],
            ["run"],
            ["warp step", "twice (number=2)"],
            ["warp next"],
            ["warp print doubled", "lanes 0-7 0 2 4 6"],
            ["continue", "thread (34,0,0)"],
            ["warp next", "<fill> tile["],
            ["next", "<spare> spare["],
            ["next"],
            ["next", "<drain> data["],
            ["print threadIdx.x", "= 34"])

    def test_recursion(self):
        self.talk(
            "recurse",
            ["tbreak <base> if n == 0"],
            ["run"],
            ["backtrace", "#2 0x", "triangle (n=2)", "#3 0x", "in recurse"],
            ["up"],
            ["warp print n", "lanes 0-3 1 2 3 4"],
            ["tbreak <recursed>"],
            ["continue"],
            ["warp print sum", "lanes 0-3 3 6 10 15"])

    def test_templates_lambdas_and_shared_structs(self):
        self.talk("plot", ["tbreak <in lambda>"], ["run", "(this=0x", "index=0)"], ["backtrace", "#1 plot<4> (data="],
                  ["tbreak <plotted>"], ["continue"], ["print points[2].x", "= 6"], ["print more[3].y", "= 7"])

    def test_an_interrupt_stops_in_a_lane(self):
        self.talk("count", ["tbreak main"], ["run"], ["tbreak __warpsan_debug_written"], ["continue"],
                  ["python import os; os.kill(gdb.selected_inferior().pid, 2)"],
                  ["continue", "SIGINT", "[count_for_ever, block (0,0,0)", "<counted> if (count"],
                  ["print count", "= 1000"], ["warp next 3"], ["warp print count", "lanes 0-1 1001"])

    def test_a_grid_barrier_lets_other_blocks_run(self):
        self.talk("grid", ["tbreak <grid sync>"], ["run"], ["warp next", "<met> data["], ["cuda block 1"],
                  ["print own", "= 11"], ["continue", "result 10"])

    def test_a_race_and_its_earlier_access(self):
        self.talk(
            "race",
            ["warpsan earlier", "has not stopped at a race"],
            ["run", "data race on shared variable 'cells[63]'", "thread (0,0,0): warp 0, lane 0]", "<race read> data"],
            ["print round", "= 2"],
            ["warpsan finding", "data race"],
            ["warpsan earlier", "just before the earlier access", "thread (63,0,0)", "<race write> cells"],
            ["print round", "= 2"],
            ["print cells[63]", "= 1"],
            ["continue", "data race"],
            ["set stop-at-findings off"],
            ["run", "1 error", "exited with code"])

    def test_a_race_with_the_host(self):
        self.talk("host", ["run", "between host code and kernel", "scenes.cu:<host write>"],
                  ["warpsan earlier", "just before the earlier access", "<peek> data[1]"])

    def test_other_findings_stop_in_the_guilty_lane(self):
        self.talk("overrun", ["run", "[out-of-bounds]", "warp 0, lane 5]"], ["print index", "= 10"],
                  ["warp next", "}"], ["warp where", "* 0-7"],
                  ["run assert", "[assertion]", "<assert> assert"], ["print threadIdx.x", "= 9"],
                  ["run deadlock", "[deadlock]"], ["warp where", "0-1 scenes.cu:<spin> wait_for_ever polls memory"])

    def test_a_thrust_functor(self):
        self.talk(
            "aliased",
            ["tbreak <weigh>"],
            ["run", "Polynomial::operator()", "[thrust::transform, block"],
            ["print weights", "{1, 2}"],
            ["print powers", "{1, 3}"],
            ["continue", "data race in thrust::transform"],
            ["warpsan earlier", "just before the earlier access", "AddFirst::operator()", "<read first>"],
            source=FUNCTOR)

    def test_the_manual(self):
        check_page(self, "debugging.md")

    def test_it_cannot_be_traced_too(self):
        self.assertIn("traced and debugged at once", execute(WARPSAN, "debug", "--trace", "t", SOURCE, status=64))
