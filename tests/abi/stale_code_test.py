"""Code from another version of warpsan gets one line that says to rebuild it, however it is linked or loaded."""
import re
import unittest
from pathlib import Path

from harness import WARPSAN, CommandTest, Done

PARTS = Path(WARPSAN).parents[1] / "lib/warpsan"
HASH = (PARTS / "abi_hash").read_bytes().strip()
CUDART = [f"-L{PARTS}/cuda/lib64", "-lcudart"]

KERNELS = """#include <thrust/device_vector.h>
#include <thrust/sort.h>
__global__ void reverse(int* words) {
  __shared__ int tile[32];
  tile[threadIdx.x] = words[threadIdx.x];
  __syncthreads();
  words[threadIdx.x] = __shfl_xor_sync(~0U, tile[31 - threadIdx.x], 1);
}
extern "C" void work(int*) {
  thrust::device_vector<int> words(32);
  reverse<<<1, 32>>>(words.data().get());
  thrust::sort(words.begin(), words.end());
}
"""
HOST_CODE = 'extern "C" void work(int* word) { ++*word; }\n'
MAIN = """#include <stdio.h>
void work(int*);
int main(void) { int word = 0; puts("ran"); work(&word); }
"""
LOADER = """#include <dlfcn.h>
int main(void) { int word = 0; ((void (*)(int*))dlsym(dlopen("./libwork.so", RTLD_NOW), "work"))(&word); }
"""

# What the objects of the first release do, with some of the symbols that they need.
FIRST_CUDA_OBJECT = """
struct Module { unsigned version, counts[3]; void* tables[3]; };
void __warpsan_register_module(const struct Module*), __warpsan_read_steps(void), jump_fcontext(void);
void _ZN7warpsan3emu5Block18pause_in_lane_loopERNS0_4LaneEPKNS0_4SiteENS0_9LaneStateEPKvj(void);
extern __thread int __warpsan_current_lane;
static const struct Module module = {2};
__attribute__((constructor(101))) static void start(void) { __warpsan_register_module(&module); }
void work(int* word) {
  *word = __warpsan_current_lane;
  __warpsan_read_steps();
  jump_fcontext();
  _ZN7warpsan3emu5Block18pause_in_lane_loopERNS0_4LaneEPKNS0_4SiteENS0_9LaneStateEPKvj();
}
"""
FIRST_HOST_OBJECT = """
void __warpsan_host_access(void*, long, char, void*, void*);
void work(int* word) { __warpsan_host_access(word, 4, 2, 0, word); }
"""
FIRST_API_CALLER = """
extern __thread void* __warpsan_call_site;
void work(int* word) { __warpsan_call_site = word; }
"""


class Linking(CommandTest):
    def compile_c(self, name: str, text: str) -> None:
        self.execute("gcc", "-fPIC", "-fno-plt", "-ftls-model=initial-exec", "-c", self.write(name, text))

    def make_products(self) -> None:
        """From work.o."""
        self.compile_c("main.c", MAIN)
        self.compile_c("loader.c", LOADER)
        self.execute("ar", "rc", "libwork.a", "work.o")
        self.execute("g++", "-shared", "-Wl,--gc-sections", "work.o", *CUDART, "-o", "libwork.so")


class Current(Linking):
    def test_runs_however_it_is_linked(self) -> None:
        self.warpsan("cc", "-c", self.write("work.cu", KERNELS))
        self.make_products()
        for product in ("work.o", "libwork.a", "./libwork.so"):
            for linker in ([WARPSAN, "cc"], ["g++"], ["g++", "-no-pie"]):
                with self.subTest(product=product, linker=linker):
                    self.assertEqual(self.execute(*linker, "main.o", product, *CUDART).stderr, "")
                    self.assertIn("no errors; checked 1 launch", self.execute("./a.out").stderr)

    def test_needs_only_the_stamps_function_of_a_future_runtime(self) -> None:
        for flags in ([], ["-G"]):
            self.warpsan("cc", *flags, "-c", self.write("work.cu", KERNELS))
            strong = re.findall(r" U (.*(?:warpsan|fcontext).*)", self.execute("nm", "-u", "work.o").stdout)
            self.assertEqual(strong, ["__warpsan_register_module"])

    def test_code_that_uses_no_runtime_links_without_one(self) -> None:
        self.warpsan("c++", "-c", self.write("plain.cpp", "int main() { return 7; }"))
        self.execute("g++", "plain.o")
        self.execute("./a.out", status=7)

    def test_a_function_that_the_runtime_lacks_still_fails_to_link(self) -> None:
        source = self.write("main.cpp", 'extern "C" void __warpsan_absent(); int main() { __warpsan_absent(); }')
        self.assertIn("__warpsan_absent", self.warpsan("cc", source, status=70).stderr)


class Stale(Linking):
    def compile_for_another_version(self, name: str, text: str) -> None:
        """Makes work.o with another hash, and other names for all of the runtime's symbols that may differ."""
        self.write(name, text)
        self.warpsan("cc", "-c", name)
        symbols = re.findall(r" w (.*warpsan.*)", self.execute("nm", "-u", "work.o").stdout)
        self.execute("objcopy", *(f"--redefine-sym={symbol}={symbol}_next" for symbol in symbols), "work.o")
        self.write("work.o", (self.folder / "work.o").read_bytes().replace(HASH, b"0123456789abcdef"))

    def assert_says_to_rebuild(self, done: Done, file: str) -> None:
        # A program's report also has its closing line.
        lines = [line for line in done.stderr.splitlines() if not line.startswith("warpsan: incomplete run")]
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertRegex(lines[0], "^warpsan: error: .*another version of warpsan.*; rebuild it$")
        self.assertIn(file, lines[0])
        self.assertEqual(done.stdout, "")

    def assert_program_stops(self, file: str) -> None:
        done = self.execute("./program", status=65, WARPSAN_OPTIONS="json=report.json", LD_BIND_NOW="1")
        self.assert_says_to_rebuild(done, file)
        self.assertIn("incomplete run", self.warpsan("report", "report.json", status=65).stdout)

    def assert_refused(self, source: str = "", when_loaded_late: bool = True) -> None:
        self.make_products()
        for product, name, holder in (("work.o", "'work.o'", "'./program'"),
                                      ("libwork.a", "'libwork.a(work.o)'", "'./program'"),
                                      ("./libwork.so", "'./libwork.so'", "'./libwork.so'")):
            with self.subTest(product):
                for command in ([WARPSAN, "cc"], [PARTS / "cuda/bin/nvcc", "-shared"]):
                    self.assert_says_to_rebuild(self.execute(*command, "main.o", product, status=65), name)
                    self.assertFalse((self.folder / "a.out").exists())
                self.execute("g++", "main.o", product, *CUDART, "-o", "program")
                self.assert_program_stops(f"{holder} has code {source}")
        self.assert_says_to_rebuild(self.warpsan("run", "--json=report.json", "main.o", "work.o", status=65), "work.o")
        self.assertEqual(self.report()["processes"][0]["end"], "unstarted")

        # The library brings the runtime with it, or finds it there.
        for linker in [["g++"]] + ([[WARPSAN, "cc"]] if when_loaded_late else []):
            self.execute(*linker, "loader.o", "-o", "program")
            self.assert_program_stops("'./libwork.so'")

    def test_kernels_of_another_version(self) -> None:
        self.compile_for_another_version("work.cu", KERNELS)
        self.assert_refused("from 'work.cu'")

    def test_host_code_of_another_version(self) -> None:
        self.compile_for_another_version("work.cpp", HOST_CODE)
        self.assert_refused("from 'work.cpp'")

    def test_kernels_of_the_first_version(self) -> None:
        self.compile_c("work.c", FIRST_CUDA_OBJECT)
        self.assert_refused()

    def test_host_code_of_the_first_version(self) -> None:
        self.compile_c("work.c", FIRST_HOST_OBJECT)
        self.assert_refused()

    def test_host_code_of_the_first_version_that_calls_nothing_of_warpsans_own(self) -> None:
        self.compile_c("work.c", FIRST_API_CALLER)
        self.assert_refused(when_loaded_late=False)

    def test_several_files_and_other_link_errors_still_make_one_line(self) -> None:
        self.compile_c("one.c", FIRST_HOST_OBJECT)
        self.compile_c("two.c", FIRST_CUDA_OBJECT)
        self.assertEqual(self.warpsan("cc", "one.o", "two.o", status=65).stderr,
                         "warpsan: error: another version of warpsan compiled 'one.o' and 1 other file; rebuild them\n")


if __name__ == "__main__":
    unittest.main()
