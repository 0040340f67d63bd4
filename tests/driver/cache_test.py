"""The compile cache. Plain C goes through the same steps as CUDA, in a fraction of the time."""
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import WARPSAN, CommandTest


class Cache(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.cache = self.folder / "cache"
        self.environment["WARPSAN_CACHE_DIR"] = str(self.cache)
        self.write("a.c", '#include "value.h"\nint main(void) { return VALUE; }\n')
        self.write("late/value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n")
        self.words = ["run", "-v", "-Iearly", "-Ilate", "a.c"]

    def steps(self, value: int, *more: str, warpsan: str | Path = WARPSAN, **variables: str) -> int:
        """Runs the program, which must return `value`, and counts the tools that had to run."""
        return self.execute(warpsan, *self.words, *more, status=value, stdin="", **variables).stderr.count(" -o ")

    def stored(self) -> list[Path]:
        return [path for path in self.cache.rglob("*") if path.is_file()]

    def test_notices_each_kind_of_change(self) -> None:
        self.assertEqual(self.steps(1), 3)
        self.assertEqual(self.steps(1, "--seed", "5"), 0)
        header = self.folder / "late/value.h"
        header.touch()
        self.assertEqual(self.steps(1), 0)
        self.steps(2, "-DVALUE=2")

        before = header.stat()
        header.write_text(header.read_text().replace("1", "3"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.steps(3)
        self.write("early/value.h", "#define VALUE 4\n")
        self.steps(4)
        self.write("value.h", '#if __has_include("extra.h")\n#define VALUE 6\n#else\n#define VALUE 5\n#endif\n')
        self.steps(5)
        self.write("extra.h", "")
        self.steps(6)

    def test_notices_a_change_at_the_end_of_a_long_file(self) -> None:
        for value in (2, 3):
            self.write("late/value.h", "// filler\n" * 30_000 + f"#define VALUE {value}\n")
            self.steps(value)
        (self.folder / "late/value.h").touch()
        self.assertEqual(self.steps(3), 0)

    def test_notices_a_changed_library(self) -> None:
        self.write("late/value.h", "int value(void);\n#define VALUE value()\n")
        for value in (7, 8):
            self.write("value.c", f"int value(void) {{ return {value}; }}\n")
            self.warpsan("cc", "-lib", "value.c", "-o", "libvalue.a")
            self.steps(value, "-L.", "-lvalue")

    def test_notices_a_changed_warpsan(self) -> None:
        copy = self.folder / "copy/bin/warpsan"
        copy.parent.mkdir(parents=True)
        (self.folder / "copy/lib").symlink_to(Path(WARPSAN).parent.parent / "lib")
        for _ in range(2):
            shutil.copy(WARPSAN, copy)
            self.assertEqual(self.steps(1, warpsan=copy), 3)
        # Installing the same package again is no change.
        shutil.copy2(copy, copy.with_name("again"))
        copy.with_name("again").replace(copy)
        self.assertEqual(self.steps(1, warpsan=copy), 0)

    def test_survives_parallel_runs_and_damage(self) -> None:
        runs = [subprocess.Popen([WARPSAN, *self.words, f"-DVALUE={n % 2}"], cwd=self.folder, env=self.environment,
                                 stderr=subprocess.DEVNULL) for n in range(6)]
        self.assertEqual([run.wait() for run in runs], [0, 1] * 3)
        for ending in (".data", ".entry"):
            for path in self.cache.glob("*" + ending):
                os.truncate(path, path.stat().st_size // 2)
            self.assertEqual(self.steps(1, "-DVALUE=1"), 3)
        self.assertEqual(list((self.cache / "work").iterdir()), [])

    def test_a_full_disk_is_named(self) -> None:
        # No file can grow past the limit, in the cache or out of it.
        done = self.execute("prlimit", "--fsize=512", WARPSAN, *self.words, status=64)
        self.assertIn("the cache's disk is full", done.stderr)
        self.assertRegex(done.stderr, "error: cannot write in '.*': File too large")
        self.steps(1)

    def test_stays_within_its_size_and_keeps_other_files(self) -> None:
        own = self.write("cache/thesis.data", "mine")
        for value in range(4):
            self.steps(value, f"-DVALUE={value}", WARPSAN_CACHE_SIZE="20K")
        self.assertLessEqual(sum(path.stat().st_size for path in self.stored() if path != own), 20 * 1024)
        self.assertEqual(own.read_text(), "mine")

    def test_is_optional(self) -> None:
        self.steps(1, WARPSAN_CACHE_SIZE="0")
        self.steps(1, WARPSAN_CACHE_DIR=str(self.folder / "a.c/cache"))
        self.assertEqual(self.stored(), [])


class Damage(CommandTest):
    def test_every_kind_of_entry_is_rebuilt(self) -> None:
        cache = self.folder / "cache"
        self.environment["WARPSAN_CACHE_DIR"] = str(cache)
        source = "__global__ void k(int* x) { *x = 7; }\n__managed__ int x;\n" \
                 "int main() { k<<<1, 1>>>(&x); cudaDeviceSynchronize(); return x; }"
        self.write("a.cu", source)

        def flip_a_bit(content: bytes) -> bytes:
            middle = len(content) // 2
            return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1:]

        def run() -> int:
            return self.warpsan("run", "-v", "--compile-kernels=launch", "a.cu", status=7).stderr.count(" -o ")

        steps = run()
        for ending, damage in ((".data", flip_a_bit), (".data", lambda content: bytes(len(content))),
                               (".entry", flip_a_bit)):
            with self.subTest(ending=ending, damage=damage):
                for path in cache.glob("*" + ending):
                    path.write_bytes(damage(path.read_bytes()))
                self.assertEqual(run(), steps)
        for path in cache.glob("*.data"):
            path.chmod(0o644)
        self.assertEqual(run(), 0)


class Precompiled(CommandTest):
    def test_a_projects_header_still_replaces_the_systems(self) -> None:
        self.write("own/time.h", "#include_next <time.h>\n#define FROM_OWN_HEADER 9\n")
        self.write("a.cu", "int main() { return FROM_OWN_HEADER; }")
        self.warpsan("run", "-Iown", "a.cu", status=9)

    def test_serves_cxx20(self) -> None:
        self.write("a.cu", "#include <vector>\n__global__ void k(float* x) { *x = std::abs(*x); }\n"
                           "int main() { return std::vector<int>(std::abs(-3L)).size(); }")
        steps = self.warpsan("run", "-v", "-std=c++20", "a.cu", status=3).stderr
        self.assertEqual((steps.count(" -include-pch "), steps.count(" -include ")), (2, 0))

    def test_serves_cub(self) -> None:
        body = ("#include <cub/cub.cuh>\n#include <thrust/device_vector.h>\n"
                "__global__ void k(int* x) { __shared__ cub::WarpReduce<int>::TempStorage t;\n"
                "  const int sum = cub::WarpReduce<int>(t).Sum(1); if (threadIdx.x == 0) *x = sum; }\n"
                "int main() { thrust::device_vector<int> x(1); k<<<1, 32>>>(x.data().get()); return x[0]; }")
        self.environment["WARPSAN_CACHE_DIR"] = str(self.folder / "cache")
        self.write("a.cu", "#include <vector>\n" + body)
        self.assertEqual(self.warpsan("run", "-v", "a.cu", status=32).stderr.count("precompiled/cub.h"), 2)
        self.write("b.cu", body)
        steps = self.warpsan("run", "-v", "b.cu", status=32).stderr
        self.assertEqual([steps.count(flag) for flag in (" -include-pch ", "-emit-pch", " -include ")], [2, 0, 0])


if __name__ == "__main__":
    unittest.main()
