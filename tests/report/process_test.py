"""The report of a checked process, however it ends. ACTOR names the program built from actor.cpp."""
import json
import os
import pty
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

ACTOR = os.environ["ACTOR"]


class ProcessTest(unittest.TestCase):
    def setUp(self) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        (self.folder / "kernel.cu").write_bytes(b'  a[i] = 1; // <b>&"\xe9\x01]]>\n  foo(1);\n')

    def start(self, steps: str, options: str = "", stderr: int = subprocess.PIPE,
              **environment: str) -> "subprocess.Popen[str]":
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        settings = {**inherited, "TERM": "xterm", "WARPSAN_OPTIONS": f"json=r.json {options}", **environment}
        return subprocess.Popen([ACTOR, *steps.split()], cwd=self.folder, env=settings, text=True,
                                stdout=subprocess.PIPE, stderr=stderr)

    def act(self, steps: str, options: str = "") -> tuple[int, str, str]:
        with self.start(steps, options) as process:
            out, err = process.communicate()
        return process.returncode, out, err

    def interrupt(self, steps: str, number: int, options: str = "") -> int:
        with self.start(f"{steps} wait", options) as process:
            assert process.stdout
            self.assertEqual(process.stdout.readline(), "waiting\n")
            process.send_signal(number)
            process.communicate()
        return process.returncode

    def report(self, name: str | Path = "r.json") -> Any:
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def lines(self, name: str | Path = "r.json") -> list[int]:
        return [finding["locations"][0]["line"] for finding in self.report(name)["findings"]]

    def test_a_clean_run_says_how_much_was_checked(self) -> None:
        self.assertEqual(self.act("launch print"),
                         (0, "buffered", "warpsan: no errors; checked 1 launch (32 threads) and 0 Thrust calls\n"))
        self.assertEqual([self.report()[key] for key in ("version", "findings", "complete")], [1, [], True])
        self.assertEqual(self.act("launch", "quiet"), (0, "", ""))

    def test_a_program_that_never_uses_the_device_is_silent_unless_asked(self) -> None:
        self.assertEqual(self.act("print"), (0, "buffered", ""))
        self.assertIn("no device code was checked", self.act("print", "always-summary")[2])

    def test_an_error_replaces_the_status_after_output_and_destructors(self) -> None:
        self.assertEqual(self.act("race print destructor exit")[:2], (66, "buffereddestroyed"))
        self.assertEqual(self.lines(), [1, 9])

    def test_the_report_survives_every_ending(self) -> None:
        endings = {"exit": 3, "_exit": 3, "quick_exit": 3, "thread-exit": 3, "abort": -signal.SIGABRT,
                   "throw": -signal.SIGABRT, "crash": -signal.SIGSEGV, "overflow": -signal.SIGSEGV,
                   "runtime-crash": 70, "unsupported": 69, "stop": 66}
        for ending, own_status in endings.items():
            with self.subTest(ending):
                status, _, text = self.act(f"race {ending}")
                self.assertEqual((status, self.lines(), text.count("[race]")), (66, [1], 1))
                status, _, text = self.act(f"launch {ending}")
                self.assertEqual((status, self.lines()), (own_status, []))
                self.assertEqual(self.report()["complete"], own_status == 3)
                self.assertEqual("no errors" in text, own_status == 3)

    def test_the_report_survives_an_interruption(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            with self.subTest(number):
                signal.signal(number, signal.SIG_DFL)
                self.assertEqual((self.interrupt("race", number), self.lines()), (66, [1]))
                self.assertEqual((self.interrupt("launch", number), self.report()["complete"]), (-number, False))

    def test_a_killed_process_leaves_word_in_the_report_folder(self) -> None:
        self.interrupt("race", signal.SIGKILL, "report-dir=all")
        [saved] = (self.folder / "all").iterdir()
        self.assertEqual(self.report(saved)["processes"][0]["end"], "unfinished")

    def test_something_unsupported_is_named_with_its_line(self) -> None:
        self.assertIn("kernel.cu:2: unsupported: cuFoo is missing\n    2 |   foo(1);\n", self.act("unsupported")[2])

    def test_a_broken_invariant_is_a_fault_in_warpsan(self) -> None:
        status, _, text = self.act("broken-invariant")
        self.assertEqual(status, 70)
        self.assertRegex(text, r"fake_runtime.cpp:\d+: the assertion `number > 0` failed")

    def test_a_child_reports_only_its_own_findings(self) -> None:
        status, out, text = self.act("race fork-exit fork-abort fork-race")
        self.assertEqual((status, out), (66, "child 0\nchild -6\nchild 66\n"))
        self.assertEqual((text.count("kernel.cu:1:"), text.count("kernel.cu:2:")), (1, 1))
        [childs] = self.folder.glob("r.*.json")
        self.assertEqual((self.lines(), self.lines(childs)), ([1], [2]))

    def test_processes_write_separate_reports(self) -> None:
        for process in [self.start("race", "report-dir=all/deep json=%e.%p.json") for _ in range(8)]:
            process.communicate()
        for reports in ((self.folder / "all/deep").iterdir(), self.folder.glob("report_actor.*.json")):
            self.assertEqual([self.lines(each) for each in reports], [[1]] * 8)

    def test_paths_are_those_of_the_starting_directory(self) -> None:
        self.assertIn("kernel.cu:1:3: error", self.act("chdir race")[2])
        self.assertEqual(self.report()["findings"][0]["locations"][0]["file"], "kernel.cu")

    def test_a_mistake_is_refused_before_the_program_runs(self) -> None:
        for options, cause in {"sarif=no/r": "no/r'", "junit=.": "directory", "sede=1": "'sede'", "sarif=r.json": "two",
                               "baseline=kernel.cu": "not a warpsan report", "suppressions=gone": "gone'",
                               "report-dir=kernel.cu/all": "kernel.cu/all'"}.items():
            with self.subTest(options):
                status, out, text = self.act("print", options)
                self.assertEqual((status, out, text.count("\n")), (64, "", 1))
                self.assertIn(cause, text)

    def test_a_full_disk_fails_the_run_and_spares_the_other_outputs(self) -> None:
        status, _, text = self.act("warning", "sarif=/dev/full")
        self.assertEqual((status, self.lines()), (64, [3]))
        self.assertIn("cannot write '/dev/full': No space left", text)

    def test_options_decide_what_fails(self) -> None:
        for steps, options, status in [("warning", "", 0), ("warning", "warnings-as-errors", 66),
                                       ("race", "checks=-race", 0), ("", "", 0), ("", "fail-if-unchecked", 66),
                                       ("launch", "fail-if-unchecked", 0), ("expected-race", "", 0),
                                       ("expected-race race", "", 66), ("race expected-race", "", 66)]:
            with self.subTest(steps=steps, options=options):
                self.assertEqual(self.act(steps, options)[0], status)

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        for no_color, coloured in (("", True), ("1", False)):
            reader, terminal = pty.openpty()
            self.start("race", stderr=terminal, NO_COLOR=no_color).communicate()
            self.assertEqual(b"\033[1;31merror:" in os.read(reader, 4096), coloured)
            os.close(reader)
            os.close(terminal)
        self.assertNotIn("\033", self.act("race")[2])
        self.assertIn("\033", self.act("race", "color=always")[2])

    def test_junit_keeps_source_text_as_text(self) -> None:
        (self.folder / "rules").write_text("race file=kernel.cu:2")
        self.act("race other-race warning abort", "junit=r.xml suppressions=rules")
        [suite] = ElementTree.parse(self.folder / "r.xml").getroot()
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")], ["4", "1", "1", "1"])
        self.assertIn('// <b>&"\ufffd\ufffd]]>', suite.findtext("testcase/failure", ""))

    def test_sarif_paths_start_at_the_checkout(self) -> None:
        (self.folder / ".git").mkdir()
        self.folder /= "größe 100%"
        self.folder.mkdir()
        (self.folder / "kernel.cu").write_text("  é[i] = 1;\n", encoding="utf-8")
        self.act("race warning unsupported", "sarif=r.sarif")
        [run] = self.report("r.sarif")["runs"]
        self.assertEqual([each["level"] for each in run["results"]], ["error", "warning"])
        result = run["results"][0]
        place = result["locations"][0]["physicalLocation"]
        self.assertRegex(place["artifactLocation"]["uri"], r"^[A-Za-z0-9%/.]+$")
        self.assertEqual(unquote(place["artifactLocation"]["uri"]), "größe 100%/kernel.cu")
        self.assertEqual(place["region"], {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 7})
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "race")
        self.assertEqual(result["partialFingerprints"]["warpsan/v1"], self.report()["findings"][0]["fingerprint"])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        subprocess.run([Path(__file__).with_name("check_sarif.py"), self.folder / "r.sarif"], check=True)


if __name__ == "__main__":
    unittest.main()
