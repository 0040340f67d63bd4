"""Builds unchanged projects against an installation that has been moved since it was installed."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import RACY, WARPSAN, CommandTest, Done

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(WARPSAN).parent.parent


class Installed(CommandTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["cmake", "--install", BUILD, "--prefix", scratch / "first"], check=True, capture_output=True)
        cls.prefix = (scratch / "first").rename(scratch / "moved here")

    def setUp(self) -> None:
        super().setUp()
        self.environment["WARPSAN_CACHE_DIR"] = str(self.prefix.parent / "cache")
        for name in ("CXX", "CXXFLAGS", "CUDAFLAGS", "CUDAARCHS", "LD_LIBRARY_PATH"):
            self.environment.pop(name, None)

    def in_environment(self, script: str, options: str = "") -> Done:
        return self.execute("sh", "-ec", f'eval "$("$0" env {options})"; {script}', self.prefix / "bin/warpsan")

    def copy(self, project: str) -> None:
        shutil.copytree(CHECKOUT / project, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("build", "out", "reports"))

    def test_nothing_leads_back_to_the_checkout(self) -> None:
        for path in self.prefix.rglob("*"):
            self.assertTrue(path.resolve(strict=True).is_relative_to(self.prefix), path)
        for program in ("bin/warpsan", "lib/libwarpsan.so", "lib/warpsan/warpsan-lower"):
            self.assertNotIn(str(BUILD), self.execute("readelf", "-d", self.prefix / program).stdout)
        self.assertTrue((self.prefix / "share/man/man1/warpsan.1").read_text().startswith(".TH WARPSAN"))

    def test_cmake(self) -> None:
        self.copy("samples/project")
        self.in_environment("cmake -B build && cmake --build build")
        # The tests need nothing of that environment.
        done = self.execute("ctest", "--test-dir", "build", "--output-on-failure", status=8,
                            WARPSAN_OPTIONS=f"report-dir={self.folder}/reports")
        self.assertIn("1 tests failed out of 3", done.stdout)
        self.assertRegex(done.stdout, r"Levels.SubtractsTheBlackLevel \(Failed\)")
        self.assertIn("[  PASSED  ] 1 test", done.stdout)

        self.execute(self.prefix / "bin/warpsan", "report", "reports", "--sarif", "report.sarif", status=66)
        [result] = self.report("report.sarif")["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "src/levels.cu")

        os.utime(self.folder / "src/edges.cuh")
        rebuilt = re.findall(r"Building \w+ object \S+/(\S+)\.o", self.in_environment("cmake --build build").stdout)
        self.assertEqual(sorted(rebuilt), ["blur.cu", "edges.cu"])

    def test_make(self) -> None:
        self.copy("samples/project")
        self.in_environment("make")
        self.execute("out/imaging_test", "--gtest_filter=-*BlackLevel")
        done = self.execute("out/imaging_test", status=66)
        self.assertIn("[  PASSED  ] 3 tests", done.stdout)
        self.assertRegex(done.stderr, r"src/levels\.cu:\d+:\d+: error: .*'black'.*\[race\]")

    def test_package_and_host_instrumentation(self) -> None:
        self.copy("tests/project/consumer")
        self.in_environment("cmake -B build && cmake --build build", "--host")
        self.assertRegex(self.execute("build/consumer", status=66).stderr, r"main\.cpp:9:")
        self.assertIn("[  PASSED  ] 2 tests", self.execute("build/assertions").stdout)

    def test_a_program_that_reaches_the_runtime_through_a_library(self) -> None:
        self.copy("tests/project/library")
        self.in_environment("nvcc -shared store.cu -o libstore.so && g++ threads.cpp ./libstore.so -o threads")
        done = self.execute("./threads", LD_PRELOAD="libm.so.6")
        self.assertEqual(done.stdout, "libm.so.6\n")
        self.assertIn("no errors; checked 3 launches", done.stderr)
        self.assertIn("[race]", self.execute("./threads", "2", status=66).stderr)

    def test_a_library_that_python_loads(self) -> None:
        self.copy("tests/project/library")
        self.in_environment("nvcc -shared store.cu -o libstore.so")
        load = "import ctypes, threading; store = ctypes.CDLL('./libstore.so').store; "
        self.assertIn("[race]", self.execute(sys.executable, "-c", load + "store(2)", status=66).stderr)

        threaded = load + "store(1); threading.Thread(target=store, args=[1]).start()"
        self.assertIn("LD_PRELOAD=", self.execute(sys.executable, "-c", threaded, status=69).stderr)
        (self.folder / "runtime.so").symlink_to(self.prefix / "lib/libwarpsan.so")
        done = self.execute(sys.executable, "-c", threaded, LD_PRELOAD="./runtime.so")
        self.assertIn("no errors; checked 2 launches", done.stderr)

    def test_openmp_in_cuda_and_gcc_files_shares_one_runtime(self) -> None:
        self.copy("tests/project/library")
        for link in ("g++ -fopenmp openmp.o -lcudart", "nvcc openmp.o -lgomp"):
            self.in_environment("nvcc -c -Xcompiler -fopenmp openmp.cu && " + link)
            self.assertEqual(self.execute("./a.out").stdout, "1 2 3\n")

    def test_a_link_stands_in_for_a_toolkit_path_that_is_spelled_out(self) -> None:
        self.write("a.cu", RACY)
        self.write("b.c", "#include <cuda_runtime.h>\n__attribute__((constructor)) void start(void) {\n"
                          "void* p; cudaMalloc(&p, 4); cudaFree(p); cudaFree(p); }\n")
        self.in_environment('ln -s "$CUDA_HOME" cuda')
        self.execute("cuda/bin/nvcc", "-Icuda/include", "-c", "a.cu")
        self.execute("gcc", "-Icuda/include", "a.o", "b.c", "-Lcuda/lib64", "-lcudart")
        self.execute("./a.out", status=66, WARPSAN_OPTIONS="sarif=report.sarif")
        # The double free is in a file that gcc compiled, so it has no line.
        places = {result["ruleId"]: result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
                  for result in self.report("report.sarif")["runs"][0]["results"]}
        self.assertEqual(places, {"race": "a.cu", "invalid-free": "."})

    def test_debian_package(self) -> None:
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
        [package] = self.folder.glob("warpsan_*.deb")
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("clang-19", "lld-19", "libthrust-dev", "libllvm19"):
            self.assertIn(name, depends)
        self.execute("dpkg-deb", "--extract", package, "root")
        self.write("a.cu", RACY)
        self.execute("root/usr/bin/warpsan", "run", "a.cu", status=66)


if __name__ == "__main__":
    unittest.main()
