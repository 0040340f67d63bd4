"""A wait is a deadlock only if no host thread can end it."""
import subprocess
import sys
import unittest
from pathlib import Path

WARPSAN = sys.argv.pop(1)
PROGRAM = str(Path(__file__).with_name("waits.cu"))


class Waits(unittest.TestCase):
    def start(self, mode: str, *options: str) -> subprocess.Popen[str]:
        return self.enterContext(subprocess.Popen([WARPSAN, "run", *options, PROGRAM, "--", mode], text=True,
                                                  stdin=subprocess.PIPE, stderr=subprocess.PIPE))

    def assert_ends_with(self, kind: str, process: subprocess.Popen[str]) -> None:
        assert process.stderr is not None
        self.assertIn(f"[{kind}]", process.stderr.read())
        self.assertEqual(process.wait(), 66)

    def test_a_thread_that_only_another_can_wake_does_not_help(self) -> None:
        for mode in ("mutex", "semaphore", "future", "pipe"):
            with self.subTest(mode):
                self.assert_ends_with("deadlock", self.start(mode))

    def test_a_long_wait_is_pointed_out_and_goes_on(self) -> None:
        process = self.start("input")
        assert process.stderr is not None
        self.assertIn("a host thread may still release it", process.stderr.readline())
        _, errors = process.communicate("x")
        self.assertEqual(process.returncode, 0, errors)

    def test_a_time_limit_ends_it(self) -> None:
        self.assert_ends_with("timeout", self.start("input", "--timeout", "0.5"))


if __name__ == "__main__":
    unittest.main()
