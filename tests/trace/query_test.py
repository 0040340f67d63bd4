"""What `warpsan trace` says of recorded runs."""
import json
import unittest

from programs import SCRATCH, WARPSAN, check_page, execute, named_lines
from recordings import HERE, LINE, ask, query, record


class Summary(unittest.TestCase):
    def test_counts_and_lists_what_happened(self):
        text = ask(record("clean"))
        self.assertIn("2 launches, 0 Thrust calls, 2 copies and 1 fill", text)
        self.assertIn("384 reads, 264 writes, 8 atomics, 128 barrier arrivals and 28 warp primitives", text)
        self.assertIn(f"copy cudaMemcpy default scenes.cu:{LINE['copy in']} 512 bytes", text)
        self.assertRegex(text, r"launch 1 reverse default \S+ grid \(2,1,1\), block \(64,1,1\), 768 events")
        self.assertIn("No findings", text)
        self.assertNotIn("note:", text)

    def test_lists_findings(self):
        self.assertIn("error: data race on shared variable 'cells[", ask(record("race", status=66)))

    def test_a_seed_repeats_a_trace_and_another_changes_its_order(self):
        first, again, other = (query(record("clean", options=options), "SELECT block, thread, value FROM events")
                               for options in ("seed=5", "seed=5 jobs=2", "seed=6"))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_the_manual(self):
        check_page(self, "tracing.md")


class WarpHistory(unittest.TestCase):
    def test_primitives_show_mask_input_source_and_result(self):
        text = ask(record("clean"), "--kernel", "exchange", "--warp", 0)
        self.assertIn(f"""{LINE['shuffle']} shuffle xor input 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5
mask 0x000000ff source 1 0 3 2 5 4 7 6
result 1.5 0.5 3.5 2.5 5.5 4.5 7.5 6.5
{LINE['ballot']} ballot input 0 1 0 1 0 1 0 1
mask 0x000000ff result {' '.join(['0xaa'] * 8)}
{LINE['half shuffle']} shuffle input 0.5 1.5 2.5 3.5 . . . .
mask 0x0000000f source 3 3 3 3 . . . .""", text)
        self.assertIn("before 0 1.5 3 4.5 6 7.5 9 10.5\nafter 1.5 3 4.5 6 7.5 9 10.5 12", text)

    def test_a_chosen_block_warp_and_lanes(self):
        text = ask(record("clean"), "--block", "1,0,0", "--warp", 1, "--lanes", "30-31")
        self.assertIn("Warp 1 of block (1,0,0) in launch 1, 'reverse'\nline event lane 30 31", text)
        self.assertIn(f"""tile [62] [63]
value 226 227
{LINE['barrier']} barrier arrives x x
{LINE['drain']} read tile[63 - threadIdx.x] tile [1] [0]
value 165 164""", text)

    def test_lines_and_a_limit_narrow_it(self):
        text = ask(record("clean"), "--warp", 0, "--line", LINE["fill"], "--limit", 1)
        self.assertNotIn("barrier", text)
        self.assertIn("... and 2 more", text)

    def test_values_have_their_source_types(self):
        text = ask(record("values"), "--warp", 0)
        for value in ("4000000001", "-1", "0.1", "1.5", "{7,-3}", "18446744073709551614"):
            self.assertIn(f"value {value}\n", text + "\n")
        self.assertIn("input 4000000000\nmask 0x00000001 source 0\nresult 4000000000", text)
        self.assertIn("input 2.5\nmask 0x00000001 source 0\nresult 2.5", text)

    def test_an_access_outside_its_object_has_no_value(self):
        self.assertIn("[126] [127] [128] [129]\nvalue 5 5 ? ?", ask(record("overrun", status=66), "--warp", 0))

    def test_a_grid_barrier_is_between_the_phases(self):
        self.assertRegex(ask(record("grid"), "--warp", 0), r"(?s)write.*grid barrier arrives x.*read.*write")


class Types(unittest.TestCase):
    def history(self, line, *options):
        return ask(record(source="types.cu"), "--warp", 0, "--line", named_lines(HERE / "types.cu")[line], *options)

    def test_each_side_of_a_copy_has_its_own_expression(self):
        self.assertRegex(self.history("copy", "--lanes", "0-1"),
                         r"read in\[t\] in \[0\] \[1\]\nvalue 0.5 1.5\n\d+ write tile\[t\] tile")

    def test_small_floats_and_structs(self):
        self.assertEqual(self.history("dynamic", "--lanes", "1").count("value 1.25"), 2)
        self.assertEqual(self.history("struct", "--lanes", "1").count("value {1.5,-2,0.125,1.5}"), 2)
        self.assertIn("value 1.75", self.history("tiny", "--lanes", "1"))

    def test_a_list_of_lanes(self):
        self.assertIn("line event lane 0 1 16 19\n", self.history("copy", "--lanes", "0-1,16,19"))

    def test_a_wide_table_wraps(self):
        text = execute(WARPSAN, "trace", record(source="types.cu"), "--warp", "0")
        self.assertLessEqual(max(map(len, text.splitlines())), 120)
        self.assertEqual(self.history("wide", "--width", 100).count("line event lane"), 4)
        self.assertEqual(self.history("wide", "--width", 0).count("line event lane"), 1)

    def test_local_arrays_are_recorded_on_request(self):
        self.assertIn("recorded only with --trace-locals", ask(record(source="types.cu"), "--element", "sums[1]"))
        self.assertNotIn("sums", self.history("wide"))
        for option in ("trace-locals", "trace-variable=sums"):
            self.assertIn("write sums[1] 1001.5", ask(record(source="types.cu", options=option), "--element", "sums"))

    def test_scalars_are_in_registers(self):
        text = ask(record(source="types.cu"), "--memory")
        self.assertRegex(text, r"\nt \S+ is in each thread's registers")
        self.assertRegex(text, r"\nsums \S+ is in each thread's local memory")


class ElementHistory(unittest.TestCase):
    def test_who_wrote_a_shared_element(self):
        self.assertEqual(ask(record("clean"), "--element", "tile[3]", "--block", 1).splitlines()[2:], [
            f"launch 1, 'reverse' (1,0,0) (3,0,0) 0 scenes.cu:{LINE['fill']} write tile[3] 167",
            f"launch 1, 'reverse' (1,0,0) (60,0,0) 1 scenes.cu:{LINE['drain']} read tile[3] 167"])

    def test_an_allocation_is_followed_through_copies_fills_and_other_names(self):
        text = ask(record("clean"), "--element", "data[3]")
        self.assertRegex(text, r"cudaMemcpy \S+ write\n.* read data\[3\] 3\n.* write data\[3\] 160\n"
                               r".* write out\[3\] 176\ncudaMemset \S+ write\ncudaMemcpy \S+ read")
        self.assertNotIn("cudaMemset", ask(record("clean"), "--element", "#1[4]"))

    def test_two_dimensions(self):
        text = ask(record("race", status=66), "--element", "cells[1][2]")
        self.assertIn(f"(2,1,0) 0 scenes.cu:{LINE['race write']} write cells[1][2] 34", text)


class Thrust(unittest.TestCase):
    def test_where_a_functors_variables_live(self):
        text = ask(record(source="functor.cu"), "--memory")
        self.assertRegex(text, r"powers \S+ is in each thread's local memory")
        self.assertRegex(text, r"weights \S+ came in the kernel's parameters")
        self.assertRegex(text, r"\nx \S+ is in global memory")

    def test_calls_are_named_with_the_users_line(self):
        line = named_lines(HERE / "functor.cu")["transform"]
        self.assertIn(f"thrust::transform default functor.cu:{line}", ask(record(source="functor.cu")))
        text = ask(record(source="functor.cu"), "--kernel", "transform", "--warp", 0)
        self.assertRegex(text, rf"{line} write #2 (\[\d\] ?)+\nby the output range value 7")
        self.assertNotIn("0x", text)


class Memory(unittest.TestCase):
    def test_a_kernels_variables(self):
        text = ask(record("clean"), "--memory", "--kernel", "reverse")
        self.assertRegex(text, r"bias \S+ is in constant memory")
        self.assertRegex(text, r"data \S+ came in the kernel's parameters, and points to global memory \(#1\)")
        self.assertRegex(text, r"tile \S+ is in each block's shared memory")
        self.assertIn(f"#1 global 512 bytes from cudaMalloc at scenes.cu:{LINE['allocate']}", text)


class Perfetto(unittest.TestCase):
    def test_streams_have_tracks_and_waits_have_arrows(self):
        ask(record("streams"), "--perfetto", "timeline.json")
        events = json.loads((SCRATCH / "timeline.json").read_text())["traceEvents"]
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        slices = {event["name"]: event for event in events if event["ph"] == "X"}
        first, second = slices["reverse"], slices["claim"]
        self.assertEqual(tracks[slices["cudaMemcpy"]["tid"]], "stream default")
        self.assertNotEqual(tracks[first["tid"]], tracks[second["tid"]])
        self.assertLessEqual(first["ts"] + first["dur"], second["ts"])
        starts = {event["id"]: event["tid"] for event in events if event["ph"] == "s"}
        arrows = {(starts[event["id"]], event["tid"]) for event in events if event["ph"] == "f"}
        self.assertIn((first["tid"], second["tid"]), arrows)


class BadQuestions(unittest.TestCase):
    def test_each_is_refused_with_its_cause(self):
        trace = record("clean")
        for question, cause in [(["--warp", 5], "no event of warp 5"), (["--warp", 32], "--warp"),
                                (["--launch", 9], "no launch 9"), (["--kernel", "nope"], "of 'nope'"),
                                (["--element", "tile[3"], "such as tile[3]"),
                                (["--element", "tile[1][2]"], "1 dimension"),
                                (["--element", "x'; DROP TABLE events; --"], "no memory called"),
                                (["--warp", 0, "--block", "x"], "'x'"), (["--nope"], "unknown option"),
                                (["--html", trace], "would destroy the trace")]:
            with self.subTest(question=question):
                self.assertIn(cause, ask(trace, *question, status=64))
