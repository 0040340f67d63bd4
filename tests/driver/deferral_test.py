"""Kernels that are compiled when they are first launched."""
import unittest

from harness import RACY, CommandTest

# Many instances of a large kernel, of which the argument launches one. Instance 7 races, at line 8.
MANY = """#include <cstdio>
#include <cstdlib>
#include <utility>
__device__ int total; __constant__ int step = 3; __managed__ int seen;
template <int... I> __device__ int sum(const int* data, std::integer_sequence<int, I...>) { return (data[I] + ...); }
template <int N> __global__ void add(int* data) {
  atomicAdd(&total, sum(data, std::make_integer_sequence<int, 200>()) + N * step);
  if (N == 7) seen = threadIdx.x;
}
template <int... N> void launch(int which, int* data, std::integer_sequence<int, N...>) {
  void (*kernels[])(int*) = {add<N>...};
  kernels[which]<<<1, 2>>>(data);
}
int main(int argc, char** argv) {
  int *data, result; cudaMalloc(&data, 800); cudaMemset(data, 0, 800);
  for (int i = 1; i < argc; ++i) launch(atoi(argv[i]), data, std::make_integer_sequence<int, 24>());
  cudaMemcpyFromSymbol(&result, total, 4);
  printf("%d\\n", result);
}
"""


class Deferral(CommandTest):
    def compiles_at_launch(self, *arguments: str, status: int = 0) -> bool:
        done = self.execute("./a.out", *arguments, status=status, WARPSAN_OPTIONS="stats")
        return "compiling kernels" in done.stderr

    def test_a_large_file_waits_and_gives_the_same_results_and_findings(self) -> None:
        self.write("a.cu", MANY)
        findings = []
        for flags, waits in [([], True), (["--compile-kernels=build"], False)]:
            self.warpsan("cc", "a.cu", *flags)
            self.assertFalse(self.compiles_at_launch())
            self.assertEqual(self.compiles_at_launch("1"), waits)
            self.assertEqual(self.execute("./a.out", "1", "23", "1").stdout, "150\n")
            self.execute("./a.out", "7", status=66, WARPSAN_OPTIONS="json=report.json jobs=1")
            findings.append(self.report()["findings"])
        self.assertEqual(findings[0], findings[1])
        self.assertEqual([(each["kind"], each["locations"][0]["line"]) for each in findings[0]], [("race", 8)])

    def test_a_small_file_waits_only_if_asked(self) -> None:
        self.write("a.cu", RACY)
        self.warpsan("cc", "a.cu")
        self.assertFalse(self.compiles_at_launch(status=66))
        self.warpsan("cc", "a.cu", WARPSAN_COMPILE_KERNELS="launch")
        self.assertTrue(self.compiles_at_launch(status=66))

    def test_a_launch_needs_neither_the_source_nor_a_cache(self) -> None:
        source = self.write("a.cu", RACY)
        self.warpsan("cc", "a.cu", "--compile-kernels=launch")
        source.unlink()
        self.assertIn("a.cu:2:", self.execute("./a.out", status=66, WARPSAN_CACHE_SIZE="0").stderr)

    def test_a_kernel_that_cannot_be_compiled_never_looks_clean(self) -> None:
        self.write("a.cu", RACY)
        self.warpsan("cc", "a.cu", "--compile-kernels=launch")
        errors = self.execute("./a.out", status=69, WARPSAN_CACHE_SIZE="0", WARPSAN_LLD="/no/linker").stderr
        self.assertRegex(errors, r"kernel 'fill' could not be compiled for its launch: .*/no/linker")
        self.assertNotIn("no errors", errors)

    def test_cached_code_is_for_one_kind_of_processor(self) -> None:
        self.write("a.cu", RACY)
        self.environment["WARPSAN_CACHE_DIR"] = str(self.folder / "cache")
        lowered = ["warpsan-lower" in self.warpsan("cc", "-v", "a.cu", WARPSAN_PROCESSOR=processor).stderr
                   for processor in ["x86-64-v3", "x86-64-v3", "x86-64"]]
        self.assertEqual(lowered, [True, False, True])
        self.execute("./a.out", status=66)
        self.assertIn("not 'z80'", self.warpsan("cc", "a.cu", status=64, WARPSAN_PROCESSOR="z80").stderr)


if __name__ == "__main__":
    unittest.main()
