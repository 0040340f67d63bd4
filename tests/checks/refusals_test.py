"""Files that pass one of CUDA's limits do not compile, and those at the limit do. nvcc 13.0 agrees on each."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WARPSAN = sys.argv.pop(1)

SHARED = """template <int kBytes> __device__ char pick(int i) {{ __shared__ char a[kBytes]; a[i] = 1; return a[0]; }}
__device__ char maybe(bool wanted, int i) {{ return wanted ? pick<60000>(i) : 0; }}
__global__ void tiles(int* p) {{ *p = {}; }}"""


class Limits(unittest.TestCase):
    def check(self, source: str, refusal: str = "", *flags: str) -> None:
        for timing in ("build", "launch"):
            with self.subTest(source=source, timing=timing), tempfile.TemporaryDirectory() as folder:
                Path(folder, "a.cu").write_text(source)
                done = subprocess.run([WARPSAN, "cc", "-c", f"--compile-kernels={timing}", *flags, "a.cu"], cwd=folder,
                                      capture_output=True, text=True)
                self.assertEqual(done.returncode, 65 if refusal else 0, done.stderr)
                self.assertRegex(done.stderr, refusal or "^$")

    def test_static_shared_memory(self) -> None:
        self.check(SHARED.format("pick<40000>(*p) + pick<9152>(*p) + pick<9152>(p[1])"))
        self.check(SHARED.format("pick<40000>(*p) + pick<9153>(*p)"),
                   r"'tiles' \(.*a.cu:3\) has 49,153 bytes of static")
        self.check(SHARED.format("maybe(true, *p)"), "60,000 bytes", "-G")
        self.check(SHARED.format("maybe(true, *p)"), "", "-arch=sm_90a")

    def test_shared_memory_that_the_optimiser_drops(self) -> None:
        self.check(SHARED.format("maybe(false, *p)"))
        self.check("__global__ void k(int* p) { __shared__ char a[60000]; a[*p] = 1; }")

    def test_constant_memory(self) -> None:
        self.check("__constant__ char a[65536];")
        self.check("__constant__ char a[65536], b;", "a.cu has 65,537 bytes of __constant__")
        tables = "{} const char a[40000] = {{1}}, b[40000] = {{2}}; __global__ void k(int* p) {{ *p = a[*p] + b[*p]; }}"
        self.check(tables.format("__constant__"), "80,000 bytes")
        self.check(tables.format("__device__"))

    def test_parameters(self) -> None:
        kernel = "struct Table {{ char a[{}]; }}; __global__ void lookup(int* p, Table t) {{}}"
        self.check(kernel.format(32756))
        self.check(kernel.format(32757), "'lookup' .* has 32,765 bytes of parameters")


if __name__ == "__main__":
    unittest.main()
