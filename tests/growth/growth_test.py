"""Long runs and long reports: what they cost must stay in bounds, and what they find must stay the same."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WARPSAN, COUNTED_ALLOCATIONS = sys.argv.pop(1), sys.argv.pop(1)
HERE = Path(__file__).parent
MIB = 1024  # in KiB


class Program(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def build(cls, *arguments):
        subprocess.run([WARPSAN, "cc", *arguments, "-o", cls.folder / "program"], check=True)

    def execute(self, *arguments, options="", status=66):
        """What the program printed, and the findings."""
        done = subprocess.run(["./program", *map(str, arguments)], cwd=self.folder, text=True, capture_output=True,
                              env=os.environ | {"WARPSAN_OPTIONS": f"{options} --json=report.json"})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout, json.loads((self.folder / "report.json").read_text())["findings"]


class Collections(Program):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build(HERE / "collections.cu")

    def check(self, case, periods=(1, 2, 3)):
        with self.subTest(case):
            expected = self.execute(case, options="--jobs=1")
            self.assertEqual(expected[0], "")
            for period in periods:
                self.assertEqual(self.execute(case, options=f"--jobs=1 --collect-every={period}"), expected)
                self.assertEqual(self.execute(case, "fixed", options=f"--collect-every={period}", status=0), ("", []))

    def test_collections_change_no_report(self):
        for case in ["words", "bytes", "many-barriers", "two-readers", "many-readers", "release", "allocation",
                     "cached-reads", "host-threads"]:
            self.check(case)

    def test_collections_leave_large_objects_cheap(self):
        self.check("large-objects", periods=[2])


class EndlessLoops(Program):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build(HERE / "endless_loops.cu")

    def peaks(self, case, iterations):
        """After half of the loop and after all of it. The faults that span it must still be found."""
        output, findings = self.execute(case, iterations)
        self.assertEqual([each["kind"] for each in findings], ["race", "use-after-free"])
        self.assertIn("kernel 'after' and kernel 'before'", findings[0]["message"])
        return [int(line) for line in output.split()]

    def test_a_loop_of_launches_does_not_grow(self):
        for case in ["launches", "handovers", "lock", "flag", "graphs", "host"]:
            with self.subTest(case):
                halfway, end = self.peaks(case, 140_000)
                self.assertLess(end - halfway, 4 * MIB)

    def test_a_loop_of_launches_may_take_more_ticks_than_there_are(self):
        self.peaks("ticks", 2**33 // (16 * 2**20) + 10)

    def test_memory_in_quarantine_costs_only_its_descriptors(self):
        for case in ["small-temporaries", "temporaries"]:
            with self.subTest(case):
                halfway, end = self.peaks(case, 100_000)
                self.assertLess(end - halfway, 50_000 * 256 // 1024)

    def test_a_launch_does_not_keep_the_shadows_of_what_it_frees(self):
        self.assertLess(self.peaks("device-heap", 2)[1], self.peaks("launches", 2)[1] + 20 * MIB)


class ManyFindings(Program):
    """The program's argument says how many of its lines run. Each has a race, and a read of unwritten memory."""

    LINES = 400

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        lines = range(cls.LINES)
        source = cls.folder / "faults.cu"
        source.write_text("\n".join([
            *(f"__device__ int variable{i};" for i in lines),
            "__global__ void on_many_lines(int* raced, int* unwritten, int count) {",
            *(f"  if (count == {i}) return; raced[{i}] = threadIdx.x; if (unwritten[{i}] == 1) return;" for i in lines),
            "}",
            "__global__ void on_one_line(int* raced) { *raced = threadIdx.x; }",
            "int main(int, char** argv) {",
            "  int *raced, *unwritten, count = atoi(argv[1]);",
            f"  cudaMalloc(&raced, {4 * cls.LINES});",
            f"  cudaMalloc(&unwritten, {4 * cls.LINES});",
            "  on_many_lines<<<1, 2>>>(raced, unwritten, count);",
            f"  const int* const variables[] = {{{', '.join(f'&variable{i}' for i in lines)}}};",
            "  for (int i = 0; i < count; ++i) {",
            "    cudaGetSymbolAddress((void**)&raced, (const void*)variables[i]);",
            "    on_one_line<<<1, 2>>>(raced);",
            "  }",
            "}"]))
        cls.build(source, COUNTED_ALLOCATIONS, "--compile-kernels=build")

    def work(self, count, options="", status=66):
        _, self.findings = self.execute(count, options=options, status=status)
        return int.from_bytes((self.folder / "allocations").read_bytes(), sys.byteorder)

    def test_each_finding_and_variant_costs_the_same(self):
        none, half, whole = self.work(0, status=0), self.work(self.LINES // 2), self.work(self.LINES)
        self.assertEqual(len({each["fingerprint"] for each in self.findings}), 2 * self.LINES + 1)
        self.assertEqual(max(len(each["variants"]) for each in self.findings), self.LINES - 1)
        self.assertLess(whole - half, 1.1 * (half - none))

    def test_a_finding_that_is_hidden_costs_no_more_than_one_that_is_reported(self):
        self.assertLess(self.work(self.LINES, "--checks=deadlock --halt-on-error", status=0), self.work(self.LINES))


if __name__ == "__main__":
    unittest.main()
