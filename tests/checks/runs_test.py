"""Runs that end badly, the hints of races, and runs at sizes where a counter could overflow."""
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


class Hints(Cases):
    source = HERE / "hints.cu"

    def hint(self, case):
        return self.finding(self.start(case), case, "race")["hint"]

    def test_a_barrier_for_the_next_turn_of_a_loop_goes_at_its_end(self):
        self.assertIn("__syncthreads() after line 11, before the loop comes back to line 9", self.hint("next-turn"))
        self.assertIn("__syncwarp() after line 20, before the loop comes back to line 18",
                      self.hint("next-turn-of-a-warp"))

    def test_both_lines_are_in_one_function(self):
        self.assertIn("__syncthreads() between lines 31 and 32", self.hint("helper"))


class Limits(Cases):
    source = HERE / "limits.cu"

    def test_the_one_race_is_found_and_nothing_else(self):
        for case, count in [("threads", 100_000_000), ("barriers", 1_000_000), ("launches", 100_000),
                            ("lock", 100_000), ("sparse", 16 << 30)]:
            with self.subTest(case):
                self.finding(self.start(case, count), case, "race")
                self.assertEqual(len(self.findings), 1)

    def test_a_race_that_repeats_is_one_report_with_a_count(self):
        self.assertEqual(self.finding(self.start("races", 3_200_000), "races", "race")["count"], 3_200_000 - 1)
        self.assertEqual(len(self.findings), 1)


if __name__ == "__main__":
    unittest.main()
