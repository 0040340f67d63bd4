"""'warpsan run' and 'warpsan cc': what they build, and what they say when they cannot."""
import json
import os
import pty
import re
import signal
import subprocess
import unittest
from pathlib import Path

from harness import RACY, WARPSAN, CommandTest


class Usage(CommandTest):
    def test_each_mistake_gets_one_line(self) -> None:
        self.write("a.cu", RACY)
        self.write("notes.txt", "")
        mistakes: list[tuple[list[str], str]] = [
            ([], "no command given"),
            (["a.cu"], "warpsan run a.cu"),
            (["run"], "no input file"),
            (["run", "absent.cu"], "cannot read 'absent.cu'"),
            (["run", "."], "is a folder"),
            (["run", "notes.txt"], "-x cu"),
            (["run", "a.cu", "1024"], "arguments go after '--'"),
            (["run", "--devices", "two", "a.cu"], "--devices"),
            (["run", "--frobnicate", "a.cu"], "unknown option '--frobnicate'"),
            (["run", "a.cu", "--seed"], "'--seed' needs a value"),
            (["run", "--seed", "x", "a.cu"], "seed"),
            (["run", "--schedules", "0", "a.cu"], "--schedules"),
            (["run", "--json", "absent/r.json", "a.cu"], "absent/r.json"),
            (["run", "--json", "a.cu", "a.cu"], "would overwrite the input 'a.cu'"),
            (["cc", "a.cu", "-o", "a.cu"], "would overwrite the input 'a.cu'"),
            (["cc", "--json", "r.json", "a.cu"], "WARPSAN_OPTIONS"),
            (["report"], "name the JSON reports"),
        ]
        for words, cause in mistakes:
            with self.subTest(words):
                lines = self.warpsan(*words, status=64).stderr.splitlines()
                self.assertEqual(len(lines), 1, lines)
                self.assertIn(cause, lines[0])
        self.assertEqual((self.folder / "a.cu").read_text(), RACY)

    def test_a_missing_compiler_is_named(self) -> None:
        self.write("a.cu", RACY)
        lines = self.warpsan("run", "a.cu", status=69, PATH=str(self.folder)).stderr.splitlines()
        self.assertEqual(len(lines), 1, lines)
        self.assertIn("install clang-19", lines[0])

    def test_manual_and_completion_know_every_option(self) -> None:
        options = re.findall(r"^  (--[a-z-]+)", self.warpsan("run", "--help").stdout, re.MULTILINE)
        self.assertLessEqual({"--json", "--schedules", "--cccl"}, set(options))
        manual = self.warpsan("help", "--man").stdout.replace("\\-", "-")
        script = self.warpsan("completion", "bash").stdout
        offered = self.execute("bash", "-c", script + 'COMP_WORDS=(warpsan run --) COMP_CWORD=2; _warpsan\n'
                                                      'echo "${COMPREPLY[@]}"').stdout.split()
        for option in options:
            self.assertIn(option, manual)
            self.assertIn(option, offered)


class Running(CommandTest):
    def test_the_program_keeps_its_arguments_streams_and_status(self) -> None:
        self.write("a.cu", """
            #if !defined(__NVCC__) || !defined(__WARPSAN__) || __CUDACC_VER_MAJOR__ != 13
            #error missing macros
            #endif
            __global__ void show() {
            #ifdef __CUDA_ARCH__
              printf("%d\\n", __CUDA_ARCH__);
            #endif
            }
            int main(int count, char** words) {
              size_t size = count;
              int narrowed{size};
              printf("%s|%s|%c|", words[1], words[2], getchar());
              fflush(stdout);
              show<<<1, 1>>>();
              cudaDeviceSynchronize();
              return narrowed;
            }""")
        done = self.warpsan("run", "a.cu", "-arch=sm_100", "--", "--help", "$two words", stdin="x", status=3)
        self.assertEqual(done.stdout, "--help|$two words|x|1000\n")
        self.assertIn("1 launch", done.stderr.splitlines()[-1])

    def test_a_built_program_checks_itself_and_reports_merge(self) -> None:
        self.write("a.cu", RACY)
        self.warpsan("cc", "-c", "a.cu", "-MMD", "-MT", "target")
        self.assertEqual((self.folder / "a.d").read_text().split(), ["target:", "\\", "a.cu"])
        self.warpsan("cc", "-lib", "a.o", "-o", "liba.a")
        self.warpsan("cc", "liba.a", "-lcudart")
        for _ in range(2):
            self.execute("./a.out", status=66, WARPSAN_OPTIONS="report-dir=reports")
        done = self.warpsan("report", "--json", "report.json", status=66, WARPSAN_OPTIONS="report-dir=reports")
        self.assertEqual(done.stdout.count("[race]"), 1)
        self.assertEqual(self.report()["checked"]["launches"], 2)
        self.assertEqual(len(list((self.folder / "reports").iterdir())), 2)
        done = self.warpsan("report", "reports", "--baseline", "report.json", "--json", "-")
        self.assertEqual(len(json.loads(done.stdout)["baselined"]), 1)

    def test_spellings_that_only_nvcc_takes(self) -> None:
        self.write("lane.h", '__device__ int lane() { int l; asm("mov.u32 %0, %laneid;" : "=r"(l)); return l; }')
        self.write("a.cu", '#include "lane.h"\n__global__ void k(int* word) { *word = lane(); }\n'
                           "int main() { int* word; cudaMalloc(&word, 4); k << <1, 2 >> > (word); }")
        self.assertRegex(self.warpsan("run", "a.cu", status=66).stderr, r"(?m)^a\.cu:2:32: error")

    def test_a_void_pointer_steps_by_bytes(self) -> None:
        self.write("a.cu", '#include <cstdio>\nint main() { char text[] = "abcd"; void* at = text; ++at;\n'
                           'void* before = at++; at++; --at; printf("%s %s", (char*)before, (char*)at); }')
        self.assertEqual(self.warpsan("run", "a.cu").stdout, "bcd cd")

    def test_nvcc_answers_probes_and_is_otherwise_silent(self) -> None:
        self.write("a.cu", "int main() { int unused; if (unused = 1) {} char* text = \"a\"; return 1.5 > 2; }")
        tools = Path(WARPSAN).parent.parent / "lib/warpsan/cuda/bin"
        done = self.execute(tools / "nvcc", "a.cu", "--ptxas-options", "-v", "-Xptxas", "-v", "-Xptxas=-v")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual(self.execute(tools / "nvcc", ".c", "-Xcompiler", "-dumpfullversion -dumpversion").stdout,
                         self.execute("g++", "-dumpfullversion", "-dumpversion").stdout)
        self.assertEqual(self.execute(tools / "__nvcc_device_query").stdout.strip(), "90")

    def test_termination_reaches_the_program(self) -> None:
        self.write("a.cu", "#include <unistd.h>\n" + RACY.replace("(); }", '(); puts(""); fflush(stdout); pause(); }'))
        with subprocess.Popen([WARPSAN, "run", "--json", "report.json", "a.cu"], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
        self.assertNotEqual(process.returncode, 0)
        self.assertEqual([finding["kind"] for finding in self.report()["findings"]], ["race"])


class Refusals(CommandTest):
    def test_a_compile_error_is_shown_once_and_replaces_an_old_report(self) -> None:
        self.write("a.cu", "int main() {\n  return nowhere;\n}\n")
        self.write("report.json", '{"version": 1, "findings": [], "complete": true}')
        errors = self.warpsan("run", "--json", "report.json", "a.cu", status=65).stderr
        self.assertEqual(errors.count("a.cu:2:10: error: use of undeclared identifier 'nowhere'"), 1)
        self.assertNotIn("\x1b", errors)
        self.assertFalse(self.report()["complete"])

    def test_colour_is_for_terminals(self) -> None:
        for no_color, coloured in (("", True), ("1", False)):
            reader, terminal = pty.openpty()
            subprocess.run([WARPSAN, "run"], stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
            self.assertEqual(b"\x1b[" in os.read(reader, 1000), coloured)
            os.close(reader)
            os.close(terminal)

    def test_host_code_on_the_device(self) -> None:
        self.write("a.cu", "#include <vector>\n__global__ void k() { std::vector<int> v(3); }\nint main() {}\n")
        self.assertRegex(self.warpsan("run", "a.cu", status=65).stderr, r"(?s)a\.cu:2:.*__host__ function")

    def test_what_warpsan_lacks_is_named_with_its_line(self) -> None:
        # The first would compile if a toolkit's folder were searched.
        for name in ("cuda_runtime.h", "crt/host_config.h", "cudnn.h"):
            self.write(f"toolkit/{name}", "")
        for source, feature in [
            ("\n#include <cudnn.h>\nint main() {}", "'cudnn.h'"),
            ("int main() {\ncudnnCreate(0); }", "'cudnnCreate'"),
            ('extern "C" int ncclGetVersion();\nint main() { ncclGetVersion(); }', "'ncclGetVersion'"),
        ]:
            with self.subTest(feature):
                self.write("a.cu", source)
                errors = self.warpsan("run", "-Itoolkit", "a.cu", status=69, CPATH="toolkit").stderr
                self.assertRegex(errors, rf"a\.cu:2:(\d+:)? error: warpsan does not support {feature}")
                self.assertNotIn("ld.lld", errors)

    def test_what_the_device_runtime_lacks_stops_a_run_only_when_it_is_reached(self) -> None:
        check = '#define CHECK(call) if ((call) != cudaSuccess) printf("%s", cudaGetErrorString(cudaGetLastError()))'
        self.write("a.cu", check + """
            namespace n { template <int N> __global__ void child(int) {} }
            __global__ void parent(int choice) {
              if (choice == 2) n::child<1><<<1, dim3(1, 1)>>>(choice);
              if (choice == 3) CHECK(cudaGraphLaunch(nullptr, nullptr));
            }
            int main(int count, char**) { parent<<<1, 1>>>(count); CHECK(cudaDeviceSynchronize()); }""")
        self.warpsan("cc", "a.cu")
        self.assertIn("no errors", self.execute("./a.out", WARPSAN_OPTIONS="always-summary").stderr)
        self.assertRegex(self.execute("./a.out", "x", status=69).stderr,
                         r"a\.cu:4:.*launching a kernel from device code without -rdc=true")
        self.assertRegex(self.execute("./a.out", "x", "x", status=69).stderr,
                         r"a\.cu:5:.*'cudaGraphLaunch' in device code")

    def test_a_child_kernel_is_taken_out_of_an_archive(self) -> None:
        self.write("a.cu", """
            __global__ void child();
            __global__ void parent() { child<<<1, 1>>>(); }
            int main() { parent<<<1, 1>>>(); cudaDeviceSynchronize(); }""")
        self.write("b.cu", '__global__ void child() { printf("42"); }')
        self.assertRegex(self.warpsan("run", "-rdc=true", "a.cu", status=65).stderr, r"child.*no file defines it")
        self.warpsan("cc", "-rdc=true", "-lib", "b.cu", "-o", "libb.a")
        self.assertEqual(self.warpsan("run", "-rdc=true", "a.cu", "libb.a").stdout, "42")

    def test_device_code_across_files_needs_rdc(self) -> None:
        self.write("a.cu", '__device__ int answer();\n__global__ void k() { printf("%d", answer()); }\n'
                           "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }")
        self.write("b.cu", "__device__ int answer() { return 42; }")
        self.assertRegex(self.warpsan("run", "a.cu", "b.cu", status=65).stderr, r"(?s)answer.*-rdc")
        self.assertEqual(self.warpsan("run", "-rdc=true", "a.cu", "b.cu").stdout, "42")

    def test_a_copy_to_another_files_variable_needs_rdc(self) -> None:
        self.write("a.cu", """extern __constant__ int answer;
            __global__ void k() { printf("%d", answer); }
            int main() { int n = 42; cudaMemcpyToSymbol(answer, &n, 4); k<<<1, 1>>>(); cudaDeviceSynchronize(); }""")
        self.write("b.cu", "__constant__ int answer;")
        separate = self.warpsan("run", "a.cu", "b.cu")
        self.assertEqual(separate.stdout, "0")
        self.assertRegex(separate.stderr, r"(?s)cudaErrorInvalidSymbol.*-rdc=true")
        self.assertEqual(self.warpsan("run", "-rdc=true", "a.cu", "b.cu").stdout, "42")


if __name__ == "__main__":
    unittest.main()
