"""Dialogues about printing, changing and watching values, and about going back."""
from dialogues import SOURCE, Dialogue
from programs import ROOT

VALUES = SOURCE.with_name("values.cu")


class Printers(Dialogue):
    def test_device_types(self):
        self.talk(
            "show",
            ["tbreak <shown> if threadIdx.x == 5"],
            ["run"],
            ["info locals", "half = 5.5", "brain = 2.5", "pair = {x = 1.5, y = -2}", "tiny = 1.75", "tinies = {1, -3}",
             "pixel = {x = 65, y = 2, z = 3, w = 4}",
             "accumulator fragment of 16x16x16 = {[1,2] = 3, [1,3] = 3, [9,2]"],
            ["print (float)half + brain * 2", "= 10.5"],
            ["print tile[1]", "= 1.5"],
            ["print spare[1]", "= 2.5"],
            ["print *halves@2", "{0.5, 1.5}"],
            ["warp print half > 1", "lanes 0-7 false true"],
            ["print warpSize", "= 32"],
            ["info cuda threads", "* (0,0,0) (0,0,0) (31,0,0) 32 values.cu:<shown> before this line"],
            ["tbreak <host>"],
            ["continue"],
            ["print halves", "thrust::device_vector of length 32 = {0.5, 1.5,"],
            ["print counts", "thrust::host_vector of length 3 = {7, 7, 7}"],
            ["print floats[2] + floats.size()", "= 65"],
            ["print second", "= 1"],
            ["print pair", "{1, 2.5}"],
            source=VALUES)


class Variables(Dialogue):
    def test_a_scalar_can_be_changed(self):
        answers = self.talk(
            "add", ["tbreak <add> if i == 2"], ["run"], ["set variable sum = 100"], ["cuda lane 1"],
            ["set variable rounds = 4"], ["set variable bumps = 7"],
            ["set variable rounding = 0", "does not affect the program"], ["continue", "result 106 17"], source=VALUES)
        self.assertEqual(answers[2] + answers[4] + answers[5], "")

    def test_an_array_can_be_changed(self):
        answers = self.talk("rotate", ["tbreak <drain>"], ["run"], ["set variable pair[0] = 1000"],
                            ["continue", "result 1020 1280"])
        self.assertEqual(answers[2], "")

    def test_a_watched_local_is_one_lanes(self):
        for command in ("watch sum", "watch -l sum"):
            self.talk("add", ["tbreak <loop> if threadIdx.x == 3"], ["run"], [command, "Hardware watchpoint 2"],
                      ["continue", "Old value = 0\nNew value = 1"], ["print threadIdx.x", "= 3"],
                      ["continue", "New value = 3"], ["continue", "New value = 6"],
                      ["continue", "result 7 7", "Watchpoint 2 deleted because its thread has finished"], source=VALUES)

    def test_a_watched_atomic_stops_in_the_lane(self):
        self.talk("add", ["tbreak <loop>"], ["run"], ["watch hits if hits == 5"],
                  ["continue", "New value = 5", "thread (4,0,0)", "<hit> atomicAdd"],
                  ["continue", "result 7 7", "its block has finished"], source=VALUES)

    def test_commands_that_would_end_in_the_emulator(self):
        self.talk("add", ["tbreak <bump>"], ["run"], ["record", "use 'warp back'"], ["record full", "use 'warp back'"],
                  ["finish", "add_up (out="], ["finish", "not meaningful in the outermost frame"],
                  ["advance <end>", "values.cu:<end>"], ["next", "at the end of its kernel"],
                  ["continue", "result 7 7"], source=VALUES)


class GoingBack(Dialogue):
    def test_steps_are_undone(self):
        answers = self.talk(
            "add",
            ["break <loop> if blockIdx.x == 1 && threadIdx.x == 0"],
            ["run", "starting"],
            ["warp back", "no 'warp next' or 'warp step' to undo"],
            ["set variable sum = 10"],
            ["warp next 4"],
            ["warp print sum", "lanes 0-7 13 3 3"],
            ["warp back", "block (1,0,0)", "<add> sum"],
            ["warp print sum", "lanes 0-7 11 1 1"],
            ["warp next"],
            ["warp print sum", "lanes 0-7 13 3 3"],
            ["warp back 9", "Only 4 can be undone"],
            ["warp back 4", "<loop> for"],
            ["warp print sum", "lanes 0-7 10 0 0"],
            ["delete"],
            ["continue", "result 7 7", "no errors"],
            source=VALUES)
        self.assertNotIn("starting", "".join(answers[2:]))

    def test_back_over_a_barrier_and_a_change_of_focus(self):
        self.talk("rotate", ["tbreak <spare>"], ["run"], ["cuda block 1 thread 40"], ["warp next 6", "<drain> data["],
                  ["print tile[0]", "= 1280"], ["warp back", "thread (40,0,0)", "<barrier> __syncthreads"],
                  ["info cuda warps", "* 1 0-31 scenes.cu:<barrier> before this line"],
                  ["continue", "result 20 1280"], options=["--seed", "2"])

    def test_the_last_write_of_an_element(self):
        self.talk(
            "rotate",
            ["tbreak <drain> if blockIdx.x == 1"],
            ["run"],
            ["warpsan last-write 3", "is not in memory"],
            ["warpsan last-write data[100]", "No kernel, copy or fill has written"],
            ["warpsan last-write tile[37]", "just before the last write", "block (1,0,0), thread (37,0,0)",
             "<fill> tile"],
            ["print value", "= 2020"],
            ["warpsan last-write value", "thread (37,0,0)"],
            ["up"],
            ["warpsan last-write data[3]", "block (0,0,0), thread (3,0,0)", "<drain> data"],
            ["print data[3]", "= 3"],
            ["warp next"],
            ["continue", "result 20 1280"])

    def test_the_last_write_may_be_a_bulk_copy(self):
        self.talk("pipeline", ["tbreak <consume> if chunk == 2"], ["run"],
                  ["warpsan last-write ring[0][5]", "thread (0,0,0)", "<load> LOAD"], ["print chunk", "= 2"],
                  source=ROOT / "tests/trace/hopper.cu", flags=("-arch=sm_90a",))
