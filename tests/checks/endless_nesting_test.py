"""Work that keeps queueing more work lets the host go on, and ends at --timeout if nothing stops it."""
import subprocess
import sys
import unittest
from pathlib import Path

WARPSAN = sys.argv.pop(1)
SOURCE = Path(__file__).with_name("endless_nesting.cu")


def run(options: list[str], *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([WARPSAN, "run", "-rdc=true", *options, SOURCE, "--", *arguments],
                          capture_output=True, text=True, timeout=300)


class EndlessNesting(unittest.TestCase):
    def test_the_host_can_end_it(self) -> None:
        for kind in ("loop", "chain"):
            with self.subTest(kind):
                done = run([], kind, "released")
                self.assertEqual((done.returncode, done.stdout), (0, "cudaErrorNotReady\ncudaSuccess\n"), done.stderr)

    def test_the_timeout_ends_it(self) -> None:
        for kind in ("loop", "chain"):
            with self.subTest(kind):
                done = run(["--timeout", "1"], kind, "abandoned")
                self.assertEqual(done.returncode, 66, done.stderr)
                self.assertIn("is still running after 1 s", done.stderr)


if __name__ == "__main__":
    unittest.main()
