"""Suppressions, baselines and filters hide what they name, and nothing else. Nor does an early end hide anything."""
import json
import signal
import unittest
from pathlib import Path
from typing import Any

from harness import RACY, CommandTest

# Each faulty line is reached in two kernels, and the first two on two variables.
SHARED_LINES = """__device__ int first[32], second[32];
__device__ void race(int* word) { *word = threadIdx.x; }
__device__ void overrun(int* words) { if (threadIdx.x == 0) words[32] = 1; }
__device__ void read_unwritten(int* words) {
  __shared__ int tile[32];
  if (tile[threadIdx.x] == 7) words[threadIdx.x] = 1;
}
__device__ void diverge() {
  if (threadIdx.x < 5) __syncthreads();
  else __syncthreads();
}
#define KERNEL(name) __global__ void name(int* words) { race(words); overrun(words); read_unwritten(words); diverge(); }
KERNEL(early) KERNEL(late)
int main(int argc, char**) {
  int* words;
  cudaGetSymbolAddress((void**)&words, first);
  early<<<1, 32>>>(words);
  cudaGetSymbolAddress((void**)&words, second);
  if (argc == 1) late<<<1, 32>>>(words);
  if (argc == 3) early<<<1, 32>>>(words);
  cudaDeviceSynchronize();
}
"""


class Variants(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.cu", SHARED_LINES)

    def shown(self, *words: str, status: int = 66) -> dict[str, Any]:
        """The findings by their kinds, of which each must have one."""
        done = self.warpsan(*words[:1], "--json", "report.json", *words[1:], status=status)
        findings = {finding["kind"]: finding for finding in self.report()["findings"]}
        self.assertEqual(len(findings), len(self.report()["findings"]))
        self.assertEqual((done.stderr + done.stdout).count(": error: "), len(findings), done.stderr)
        return findings

    def test_one_line_is_one_finding(self) -> None:
        found = self.shown("run", "a.cu")
        self.assertEqual(len(found), 4)
        self.assertEqual([variant["details"]["variable"] for variant in found["race"]["variants"]], ["second"])
        self.assertIn("62 times, also on 'second' and in 1 other kernel",
                      self.warpsan("report", "report.json", status=66).stdout)

    def test_a_suppression_leaves_other_variables_and_kernels(self) -> None:
        self.shown("run", "--report-dir", "saved", "a.cu")
        for rules, kinds in (("variable=first", ["race", "out-of-bounds"]),
                             ("kernel=early", ["race", "out-of-bounds", "uninitialized-read", "barrier-divergence"])):
            self.write("rules", rules)
            for command in (("run", "a.cu"), ("report", "saved")):
                with self.subTest(rules=rules, command=command):
                    found = self.shown(*command, "--suppressions", "rules")
                    for kind in kinds:
                        self.assertEqual(found[kind]["kernel"], "late")
        self.write("rules", "race variable=first\nrace variable=second")
        self.assertNotIn("race", self.shown("run", "a.cu", "--suppressions", "rules"))
        self.write("rules", "race variable=first")
        self.warpsan("run", "a.cu", "--suppressions", "rules", "--checks", "race", "--halt-on-error",
                     "--json", "report.json", status=66)
        self.assertEqual(self.report()["processes"][0]["end"], "stopped")

    def test_one_kernel_has_a_variant_for_each_variable(self) -> None:
        self.write("rules", "variable=first")
        found = self.shown("run", "--suppressions", "rules", "a.cu", "--", "one", "kernel")
        self.assertEqual([found[kind]["details"]["variable"] for kind in ("race", "out-of-bounds")], ["second"] * 2)

    def test_a_baseline_knows_its_variables(self) -> None:
        self.warpsan("run", "--checks", "race", "--json", "base.json", "a.cu", "--", "first only", status=66)
        options = ("--checks", "race", "--baseline", "base.json", "a.cu")
        self.shown("run", *options, "--", "first only", status=0)
        self.assertEqual(self.shown("run", *options)["race"]["details"]["variable"], "second")
        # Earlier versions listed no variants, so their baselines may stand for any variable.
        earlier = self.report("base.json")
        del earlier["findings"][0]["variants"]
        self.write("base.json", json.dumps(earlier))
        self.shown("run", *options, status=0)

    def test_instantiations_and_depths_of_recursion_are_one_finding(self) -> None:
        self.write("b.cu", "template <int kLeft> __device__ void unroll(int* x) {\n"
                           "  if constexpr (kLeft < 8) x[kLeft] = threadIdx.x;\n"
                           "  if constexpr (kLeft > 0) unroll<kLeft - 1>(x);\n}\n"
                           "template <int kFirst> __global__ void k(int* x) { unroll<kFirst>(x); }\n"
                           "int main() { int* x; cudaMalloc(&x, 32); k<8><<<1, 2>>>(x);\n k<9><<<1, 2>>>(x); }")
        self.assertEqual(self.shown("run", "b.cu")["race"]["count"], 16)

    def test_a_race_leaves_an_unwritten_read_of_another_buffer(self) -> None:
        self.write("b.cu", "int* buffer() { int* x; cudaMalloc(&x, 8); return x; }\n"
                           "__global__ void k(int* racy, int* unset) { if (threadIdx.x == 0) *racy = 1;\n"
                           "  if (*racy + *unset == 9) racy[1] = 1; }\n"
                           "int main() { int* racy = buffer();\n k<<<1, 2>>>(racy, buffer()); }")
        self.assertEqual(set(self.shown("run", "b.cu")), {"race", "uninitialized-read"})

    def test_the_kernel_filter_keeps_a_race_with_a_later_kernel(self) -> None:
        self.write("b.cu", "__global__ void chosen(int* x) { *x = 1; }\n__global__ void later(int* x) { *x = 2; }\n"
                           "int main() { int* x; cudaMalloc(&x, 4); cudaStream_t a, b; cudaStreamCreate(&a);\n"
                           "  cudaStreamCreate(&b); chosen<<<1, 1, 0, a>>>(x); later<<<1, 1, 0, b>>>(x); }")
        self.assertIn("race", self.shown("run", "--kernel", "chosen", "b.cu"))


class AddedLines(CommandTest):
    """Each thread runs the new line between two that race already, and so overwrites every trace of it."""

    SOURCE = """__global__ void k(int* global, int* out) {
  __shared__ int shared;
  int* word = SPACE;
  *word = 1;
  %s
  *word = 3;
}
int main() { int* x; cudaMalloc(&x, 512); k<<<1, 64>>>(x, x + 1); cudaDeviceSynchronize(); }
"""

    def test_a_baseline_does_not_hide_one(self) -> None:
        for flags in (["-DSPACE=global"], ["-DSPACE=&shared"], ["-DSPACE=global", "-G"]):
            self.write("a.cu", self.SOURCE % "")
            self.warpsan("run", *flags, "--json", "base.json", "a.cu", status=66)
            self.assertEqual(len(self.report("base.json")["findings"]), 1)
            for line, races in (("out[threadIdx.x] = 2;", False), ("*word = 2;", True),
                                ("out[threadIdx.x] = *word;", True),
                                ("if (threadIdx.x == 40) atomicAdd(word, 1);", True)):
                with self.subTest(flags=flags, line=line):
                    self.write("a.cu", self.SOURCE % line)
                    self.warpsan("run", *flags, "--baseline", "base.json", "--json", "report.json", "a.cu",
                                 status=66 if races else 0)
                    self.assertEqual([each["locations"][0]["line"] for each in self.report()["findings"]], [5] * races)


class Endings(CommandTest):
    """A run that ended early must not pass for a clean one."""

    def setUp(self) -> None:
        super().setUp()
        self.write("a.cu", "#include <csignal>\n#include <cstdlib>\n#include <unistd.h>\n__global__ void k() {}\n"
                           "int main(int argc, char** argv) { k<<<1, 1>>>();\n"
                           "  if (argc == 2) { raise(atoi(argv[1])); pause(); }\n"
                           "  if (argc == 3) { signal(SIGTERM, [](int) {}); kill(getppid(), SIGTERM); sleep(1); } }")

    def test_a_signal_fails_the_merged_report(self) -> None:
        self.warpsan("run", "--report-dir", "saved", "a.cu")
        self.warpsan("report", "saved")
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGSEGV):
            with self.subTest(number):
                signal.signal(number, signal.SIG_DFL)
                self.warpsan("run", "--json", "one.json", "a.cu", "--", str(int(number)), status=128 + number)
                done = self.warpsan("report", "saved", "one.json", "--quiet", "--json", "report.json",
                                    status=128 + number)
                self.assertIn("incomplete run", done.stdout)
                self.warpsan("report", "report.json", status=128 + number)

    def test_a_killed_run_replaces_an_earlier_clean_report(self) -> None:
        outputs = ("--json", "report.json", "--junit", "report.xml", "--text", "report.txt")
        self.warpsan("run", *outputs, "a.cu")
        self.warpsan("run", *outputs, "a.cu", "--", "9", status=137)
        self.warpsan("report", "report.json", status=70)
        self.assertIn('errors="1"', (self.folder / "report.xml").read_text())
        self.assertNotIn("no errors", (self.folder / "report.txt").read_text())

    def test_schedules_that_never_ran_are_not_clean(self) -> None:
        done = self.warpsan("run", "--schedules", "3", "a.cu", "--", "interrupt", "warpsan",
                            status=128 + signal.SIGTERM)
        self.assertIn("incomplete run", done.stderr)

    def test_hiding_the_error_that_halted_a_run_does_not_complete_it(self) -> None:
        self.write("b.cu", RACY)
        self.write("rules", "race")
        self.warpsan("run", "--halt-on-error", "--json", "report.json", "b.cu", status=66)
        self.warpsan("report", "--suppressions", "rules", "report.json", status=66)


class Sarif(CommandTest):
    def test_a_huge_report_stays_within_githubs_limits(self) -> None:
        self.write("src/real.cu", "x;\n")
        (self.folder / "link.cu").symlink_to("src/real.cu")
        plain = {"kind": "race", "severity": "warning", "message": "a[0](1)", "fingerprint": "0", "locations": []}
        crowded = plain | {"severity": "error", "fingerprint": "1",
                           "locations": [{"file": "link.cu", "line": line, "note": "b[1](2)"} for line in range(1200)]}
        self.write("report.json", json.dumps({"version": 1, "findings": [plain] * 25_001 + [crowded]}))
        self.warpsan("report", "report.json", "--sarif", "r.sarif", "--source-root", ".", status=66)
        self.execute(Path(__file__).parents[1] / "report/check_sarif.py", "r.sarif")
        [run] = self.report("r.sarif")["runs"]
        [place] = run["results"][0]["locations"]
        self.assertEqual(place["physicalLocation"]["artifactLocation"]["uri"], "src/real.cu")
        self.assertIn("2 more findings", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])


if __name__ == "__main__":
    unittest.main()
