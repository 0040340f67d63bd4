"""What a report says about library calls, and that a project finds the libraries."""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WARPSAN = sys.argv.pop(1)
HERE = Path(__file__).parent

DOT_PRODUCT = """
#include <cublas_v2.h>
#include <curand.h>
int main(void) {
  cublasHandle_t handle;
  float host[2] = {3, 4}, *x, result = 0;
  cudaMalloc((void**)&x, sizeof host);
  cublasCreate(&handle);
  cublasSetVector(2, sizeof(float), host, 1, x, 1);
  cublasSdot(handle, 2, x, 1, x, 1, &result);
  return result != 25;
}
"""


class Reports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_warpsan(self, *arguments, status):
        report = self.folder / "report.json"
        done = subprocess.run([WARPSAN, "run", "--json", report, *arguments], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr, json.loads(report.read_text())

    def test_findings_name_the_call_and_the_parameter(self):
        _, report = self.run_warpsan(HERE / "faults.cu", "-lcublas", "-lcublasLt", "-lcurand", status=66)
        text = json.dumps(report["findings"])
        for words in [
            "out-of-bounds read of 'A' in cublasSgemm",
            "'A' is stored as 2 x 2 4-byte elements, with a leading dimension of 5",
            "Its element (1, 1) is at byte 24 of an allocation of 24 bytes",
            "write of 'C' of item 2 in the batch",
            "cublasSgemmBatched is given a pointer that the device cannot use for 'Carray'",
            "cublasSscal is given device memory for 'alpha', which the host must read",
            "read by cublasSgemm through 'B'",
            "write by cublasSgemm through 'C'",
            "which nothing has written, through 'C' in cublasSgemm",
            "data race in cublasSgemm: it writes 'C', which overlaps 'A'",
            "data race in cublasScopy: it writes an element of 'y' more than once",
            "A library's handle uses the default stream until it is given another",
            "cublasSgemm failed with CUBLAS_STATUS_INVALID_VALUE",
            "curandGenerateNormal failed with CURAND_STATUS_LENGTH_NOT_MULTIPLE",
        ]:
            with self.subTest(words):
                self.assertTrue(words in text)

    def test_a_run_of_library_calls_alone_has_checked_something(self):
        source = self.folder / "dot.cu"
        source.write_text(DOT_PRODUCT)
        text, report = self.run_warpsan("--fail-if-unchecked", source, status=0)
        self.assertEqual((report["checked"]["launches"], report["checked"]["library_calls"]), (0, 1))
        self.assertIn("1 library call", text)

    def test_a_c_project_links_cmakes_targets(self):
        (self.folder / "dot.c").write_text(DOT_PRODUCT)
        (self.folder / "CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.25)
            project(dot C)
            find_package(CUDAToolkit REQUIRED)
            add_executable(dot dot.c)
            target_link_libraries(dot CUDA::cublas CUDA::cublasLt CUDA::curand CUDA::cudart)""")
        script = 'eval "$("$0" env)" && cmake -B build -G Ninja && cmake --build build && build/dot'
        done = subprocess.run(["bash", "-c", script, WARPSAN], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("1 library call", done.stderr)


if __name__ == "__main__":
    unittest.main()
