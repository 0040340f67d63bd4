"""Runs that end badly, and runs at sizes where a counter could overflow."""
import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WARPSAN = sys.argv.pop(1)
HERE = Path(__file__).parent


class Cases(unittest.TestCase):
    """A program whose first argument names a case, and whose guilty line ends in a comment with that name."""

    source: Path

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([WARPSAN, "cc", cls.source, "-o", cls.folder / "program"], check=True)

    def start(self, *arguments, options=""):
        environment = os.environ | {"WARPSAN_OPTIONS": f"{options} --json={self.folder}/report.json"}
        return subprocess.Popen([self.folder / "program", *map(str, arguments)], env=environment, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finding(self, process, case, kind, status=66):
        """The one finding of that kind which names the case's line."""
        self.output, errors = process.communicate()
        self.assertEqual(process.returncode, status, errors)
        lines = self.source.read_text().splitlines()
        self.findings = json.loads((self.folder / "report.json").read_text())["findings"]
        named = [each for each in self.findings if each["kind"] == kind and any(
            Path(at["file"]).samefile(self.source) and lines[at["line"] - 1].endswith(f"// {case}")
            for at in each["locations"])]
        self.assertEqual(len(named), 1, errors)
        return named[0]


class Endings(Cases):
    source = HERE / "endings.cu"

    def test_a_failed_thread_is_named_and_the_host_sees_the_error(self):
        for kind, thread, error in [("stack-overflow", "thread (0,0,0)", "cudaErrorIllegalAddress"),
                                    ("assertion", "thread (40,0,0)", "cudaErrorAssert"),
                                    ("trap", "block (3,0,0)", "cudaErrorLaunchFailure"),
                                    ("invalid-pointer", "thread (0,0,0)", "cudaErrorIllegalAddress")]:
            with self.subTest(kind):
                self.assertIn(thread, self.finding(self.start(kind), kind, kind)["locations"][0]["label"])
                self.assertEqual(self.output.strip(), error)

    def test_a_deadlock_says_where_each_group_waits(self):
        table = self.finding(self.start("deadlock"), "deadlock", "deadlock")["table"]
        self.assertEqual([(row[0], row[3]) for row in table[1:]],
                         [("2", "polling memory that does not change"), ("126", "waiting at a block barrier")])

    def test_endless_invalid_accesses_stop_the_launch_and_the_report_says_so(self):
        for case in ["endless-search", "endless-fill"]:
            with self.subTest(case):
                self.finding(self.start(case), case, "out-of-bounds")
                self.assertEqual([each["severity"] for each in self.findings if "is stopped" in each["message"]],
                                 ["warning"])
                self.assertEqual(self.output.strip(), "cudaErrorIllegalAddress")

    def test_a_timeout_ends_an_endless_loop(self):
        for case in ["timeout", "timeout-with-barriers"]:
            with self.subTest(case):
                self.finding(self.start(case, options="--timeout=0.1"), case, "timeout")

    def test_an_interruption_keeps_the_findings_so_far(self):
        process = self.start("interrupted")
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.finding(process, "interrupted", "race")

    def test_warnings_leave_the_status_alone(self):
        for kind in ["api-error", "leak"]:
            with self.subTest(kind):
                process = self.start(kind, options="--leaks")
                self.assertEqual(self.finding(process, kind, kind, 0)["severity"], "warning")


class EarlyStops(Cases):
    source = HERE / "early_stops.cu"

    def run_case(self, case, options, status):
        """What the program printed, what warpsan printed, and the JSON report."""
        process = self.start(case, options=options)
        output, errors = process.communicate()
        self.assertEqual(process.returncode, status, errors)
        return output, errors, json.loads((self.folder / "report.json").read_text())

    def test_a_run_halts_at_the_first_error_that_counts(self):
        for options, kinds, printed in [("", ["race", "out-of-bounds"], "finished\n"),
                                        ("--halt-on-error", ["race"], ""),
                                        ("--halt-on-error --checks=all,-race", ["out-of-bounds"], "")]:
            with self.subTest(options):
                output, _, report = self.run_case("two-errors", options, 66)
                self.assertEqual(([each["kind"] for each in report["findings"]], output), (kinds, printed))

    def test_a_run_that_is_stopped_says_that_its_report_is_partial(self):
        output, errors, report = self.run_case("six-launches", "--stop-after=4", 0)
        self.assertEqual((output, report["processes"][0]["end"]), ("", "stopped"))
        self.assertIn("stopped after 4 launches", errors)
        self.assertIn("incomplete run; checked 2 launches (2 threads) and 2 Thrust calls", errors)

    def test_a_library_call_counts_as_a_launch(self):
        output, errors, _ = self.run_case("six-library-calls", "--stop-after=4", 0)
        self.assertEqual(output, "")
        self.assertIn("stopped after 4 launches", errors)

    def test_a_run_within_the_limit_is_complete(self):
        for limit in ["6", "1000s"]:
            output, errors, _ = self.run_case("six-launches", f"--stop-after={limit} --halt-on-error", 0)
            self.assertEqual(output, "finished\n")
            self.assertIn("no errors", errors)

    def test_seconds_stop_host_code_too(self):
        self.assertIn("stopped after 0.2 s", self.run_case("endless", "--stop-after=0.2s", 0)[1])

    def test_a_bad_limit_is_refused(self):
        process = self.start("endless", options="--stop-after=2m")
        self.assertIn("seconds such as 30s", process.communicate()[1])
        self.assertEqual(process.returncode, 64)

    def test_only_a_divergence_between_whole_warps_can_be_made_a_warning(self):
        for case, options, status, whole in [("whole-warps", "", 66, "true"), ("split-warp", "", 66, None),
                                             ("whole-warps", "--whole-warp-warnings", 0, "true"),
                                             ("split-warp", "--whole-warp-warnings", 66, None)]:
            with self.subTest(case=case, options=options):
                finding = self.finding(self.start(case, options=options), "divergence", "barrier-divergence", status)
                self.assertEqual(finding["details"].get("whole_warps"), whole)


class LongRuns(Cases):
    source = HERE / "long_runs.cu"

    def frames(self, finding, role):
        """The comments that end this file's lines, on the stack of the location with that role."""
        lines = self.source.read_text().splitlines()
        (location,) = [each for each in finding["locations"] if each["role"] == role]
        return [lines[frame["line"] - 1].partition("// ")[2] for frame in [location, *location["stack"]]
                if Path(frame["file"]).name == self.source.name]

    def test_a_fault_in_a_framework_names_the_functor_and_the_callers(self):
        process = self.start("functor")
        errors = process.communicate()[1]
        (finding,) = json.loads((self.folder / "report.json").read_text())["findings"]
        self.assertEqual(finding["details"]["functor"], "Fill")
        self.assertIn("launches", self.frames(finding, "launch"))
        self.assertIn("allocates", self.frames(finding, "allocation"))
        self.assertIn("through_a_framework", errors)
        self.assertNotIn("libc", errors)

    def test_a_lambda_is_named_by_its_line(self):
        process = self.start("lambda")
        process.communicate()
        (finding,) = json.loads((self.folder / "report.json").read_text())["findings"]
        self.assertEqual(finding["details"]["functor"], "lambda")
        self.assertIn("lambda", self.frames(finding, "declaration"))

    def test_a_finding_is_shown_while_the_program_runs(self):
        process = self.start("goes-on")
        self.assertIn("error: data race", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.finding(process, "race", "race")

    def test_a_finding_is_shown_once_and_counted_to_the_end(self):
        errors = self.start("repeats").communicate()[1]
        self.assertEqual(errors.count("error: data race"), 1)
        self.assertLess(errors.index("error: data race"), errors.index("a turn has ended"))
        self.assertIn("was seen 3 times in all", errors)

    def test_a_kernel_that_is_left_out_still_computes(self):
        process = self.start("one-stream", options="--kernel=chosen*")
        output, errors = process.communicate()
        self.assertEqual((process.returncode, output), (0, "2 2\n"), errors)

    def test_a_checked_kernel_races_with_the_reads_of_one_that_is_left_out(self):
        self.finding(self.start("two-streams", options="--kernel=chosen*"), "chosen", "race")


class Hints(Cases):
    source = HERE / "hints.cu"

    def hint(self, case, kind="race"):
        """The case's hint, once the twin that follows it has proved clean."""
        finding = self.finding(self.start(case, options="--jobs=1"), case, kind)
        self.why = finding["why"]
        twin = self.start(case, "fixed")
        self.assertEqual(twin.communicate()[1].count("warning:") + twin.returncode, 0)
        return finding.get("hint", "")

    def line(self, case):
        return next(number for number, text in enumerate(self.source.read_text().splitlines(), 1)
                    if text.endswith(f"// {case}"))

    def test_a_barrier_for_the_next_iteration_goes_at_the_end_of_the_loop(self):
        for case, barrier in [("next-iteration", "__syncthreads()"), ("next-iteration-of-a-warp", "__syncwarp()")]:
            write = self.line(case)
            self.assertIn(f"{barrier} after line {write + 2}, before the loop comes back to line {write}",
                          self.hint(case))

    def test_both_lines_are_in_one_function(self):
        helper = self.line("helper")
        self.assertIn(f"__syncthreads() between lines {helper + 6} and {helper + 8}", self.hint("helper"))

    def test_no_barrier_is_put_into_divergent_code(self):
        for case in ["divergent-branch", "divergent-loop"]:
            hint = self.hint(case)
            self.assertIn(f"the condition at line {self.line(case) - 1}. Unless that is the same", hint)
            self.assertNotIn("add __syncthreads()", hint)
        self.assertIn("add __syncthreads() between", self.hint("uniform-branch"))

    def test_a_plain_read_among_atomics(self):
        self.assertIn("make the read an atomic load", self.hint("atomic-load"))
        self.assertIn("add __syncthreads() between", self.hint("barrier-after-atomic"))

    def test_races_that_no_barrier_would_cure(self):
        for case, cure in [("async-wait", "wait for the copy"), ("async-source", "before its source is written"),
                           ("non-coherent", "with a plain load"), ("restrict", "remove __restrict__"),
                           ("red", "read the flag with atom or ld"), ("lost-update", "atomicAdd"),
                           ("lost-update-in-steps", "atomicAdd"), ("in-place-stencil", "write to another"),
                           ("early-arrival", "before its thread's arrival")]:
            with self.subTest(case):
                hint = self.hint(case)
                self.assertIn(cure, hint)
                self.assertNotIn("__sync", hint)

    def test_deadlocks(self):
        for case, why, cure in [("pending-count", "expects 64 arrivals, and 24 are still pending", "count equal to"),
                                ("parity", "phase of parity 1", "wait with parity 0"),
                                ("barrier-count", "expects 96 threads, and 64 have arrived", "32 times"),
                                ("part-of-a-warp", "lanes 16-31 of warp 0", "every lane"),
                                ("barrier-numbers", "numbered 1, 2", "use one number")]:
            with self.subTest(case):
                self.assertIn(cure, self.hint(case, "deadlock"))
                self.assertIn(why, self.why)
        self.assertFalse(self.hint("unknown-cause", "deadlock"))

    def test_a_captured_this(self):
        self.assertIn("[*this]", self.hint("captured-this", "invalid-pointer"))


class Limits(Cases):
    source = HERE / "limits.cu"

    def test_the_one_race_is_found_and_nothing_else(self):
        for case, count in [("threads", 100_000_000), ("barriers", 1_000_000), ("launches", 100_000),
                            ("lock", 100_000), ("sparse", 16 << 30)]:
            with self.subTest(case):
                self.finding(self.start(case, count), case, "race")
                self.assertEqual(len(self.findings), 1)

    def test_a_long_fill_is_remembered_in_little_memory(self):
        size = 1 << 30
        self.assertEqual(self.finding(self.start("filled", size), "filled", "race")["count"], 1)
        self.assertEqual(len(self.findings), 1)
        self.assertLess(int(self.output), 2 * size)  # the data and unshared cells would take five times its size

    def test_a_race_that_repeats_is_one_report_with_a_count(self):
        self.assertEqual(self.finding(self.start("races", 3_200_000), "races", "race")["count"], 3_200_000 - 1)
        self.assertEqual(len(self.findings), 1)


if __name__ == "__main__":
    unittest.main()
