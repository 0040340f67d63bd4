"""Object files from an earlier release link with this one, and are checked as before."""
import platform
import unittest
from pathlib import Path

from harness import CommandTest

VERSION_1 = Path(__file__).with_name("version_1.o").resolve()


@unittest.skipUnless(platform.machine() == "x86_64", "the stored object is for x86-64")
class Version1(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.warpsan("cc", VERSION_1, "-o", "program")

    def test_computes_the_same_and_is_clean(self) -> None:
        done = self.execute("./program")
        self.assertEqual(done.stdout, f"{2 * sum(range(256))}\n")
        self.assertIn("no errors; checked 2 launches (512 threads)", done.stderr)

    def test_its_race_is_found(self) -> None:
        self.execute("./program", "racy", status=66, WARPSAN_OPTIONS="json=report.json")
        [race] = [finding for finding in self.report()["findings"] if finding["kind"] == "race"]
        self.assertEqual({place["line"] for place in race["locations"][:2]}, {7, 9})


if __name__ == "__main__":
    unittest.main()
