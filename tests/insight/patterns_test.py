"""--access-patterns."""
import re
import unittest

from programs import SCRATCH, WARPSAN, check_page, execute, named_lines, squeezed
from reports import HERE, line_of, run

LINE = named_lines(HERE / "patterns.cu")


def measure(scene, options="", **arguments):
    """Also returns each line's reads as (requests, lanes, used, needed)."""
    report, text = run("patterns.cu", scene, options=f"access-patterns {options}", **arguments)
    reads = {row["line"]: (row["requests"], row["lanes"], row["used"], row["needed"])
             for row in report["access_patterns"]["lines"] if row["access"] == "read"}
    return report, text, {name: reads.get(line) for name, line in LINE.items()}


class Banks(unittest.TestCase):
    def test_wavefronts_are_a_gpus(self):
        recorded = {number: list(map(int, match[1].split()))
                    for number, line in enumerate((HERE / "banks.cu").read_text().splitlines(), 1)
                    if (match := re.search(r"// wavefronts: (.*)$", line))}
        cases = [(size, access) for access in ("read", "write") for size in ("4", "8", "16")]
        for index, case in enumerate(cases):
            report, _ = run("banks.cu", *case, options="access-patterns checks=bank-conflict")
            self.assertEqual({row["line"]: row["used"] for row in report["access_patterns"]["lines"]},
                             {line: counts[index] for line, counts in recorded.items()}, case)

    def test_a_column_of_a_tile(self):
        report, text, _ = measure("conflict")
        (finding,) = report["findings"]
        self.assertEqual((finding["kind"], finding["severity"]), ("bank-conflict", "warning"))
        self.assertEqual(line_of(finding), LINE["columns"])
        self.assertIn("32-way bank conflict on shared variable 'tile'", finding["message"])
        self.assertIn("'tile[32][33]'", finding["hint"])
        self.assertIn(f"patterns.cu:{LINE['columns']} shared read 32 32 1,024 wavefronts 32 32-way", squeezed(text))

    def test_the_hint_repairs_it(self):
        report, text, reads = measure("padded", "quiet")
        self.assertEqual((report["findings"], reads["columns"]), ([], (32, 1024, 32, 32)))
        self.assertIn("Access patterns", text)


class Sectors(unittest.TestCase):
    def test_used_against_needed(self):
        report, _, reads = measure("global")
        self.assertEqual([reads[name] for name in ("strided", "shifted", "broadcast", "halves", "vector", "members")],
                         [(1, 32, 32, 4), (1, 32, 5, 4), (1, 32, 1, 1), (1, 32, 2, 2), (1, 32, 16, 16),
                          (1, 32, 16, 16)])
        self.assertEqual(reads["triples"], (3, 96, 36, 12))
        self.assertEqual([(each["kind"], line_of(each)) for each in report["findings"]],
                         [("uncoalesced", LINE["strided"]), ("uncoalesced", LINE["triples"])])
        self.assertIn("128 bytes apart", report["findings"][0]["why"])

    def test_active_lanes_under_any_schedule(self):
        for options in ("", "seed=7 jobs=2"):
            _, _, reads = measure("diverge", options)
            self.assertEqual(reads["quarters"], (4, 32, 4, 4))
            self.assertEqual(reads["long line"], (3000, 96000, 12000, 12000))


class Gaps(unittest.TestCase):
    def test_what_is_left_out_is_named(self):
        report, text, _ = measure("fragments")
        self.assertEqual(report["findings"], [])
        self.assertIn("load_matrix_sync and store_matrix_sync are left out", text)
        self.assertIn("kernel 'diverge' is left out: it was built without -G", measure("diverge", flags=())[1])

    def test_it_is_off_by_default(self):
        report, text = run("patterns.cu", "conflict", options="")
        self.assertEqual(report["findings"], [])
        self.assertNotIn("access_patterns", report)

    def test_saved_reports_add_up(self):
        for _ in range(2):
            measure("padded", f"report-dir={SCRATCH}/saved")
        self.assertIn("shared read 64 32 64 wavefronts 64", squeezed(execute(WARPSAN, "report", SCRATCH / "saved")))

    def test_the_manual(self):
        check_page(self, "access-patterns.md")
