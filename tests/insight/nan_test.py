"""--nan."""
import re
import unittest

from programs import ROOT, WARPSAN, execute, named_lines
from reports import HERE, line_of, run

HOPPER = ROOT / "tests/trace/hopper.cu"
ATTENTION = ROOT / "samples/debugging/attention.cu"


class Nan(unittest.TestCase):
    def test_each_marked_operation_is_reported_and_no_other(self):
        expected = {number: match[1] for number, line in enumerate((HERE / "floats.cu").read_text().splitlines(), 1)
                    if (match := re.search(r"// makes: (.*)$", line))}
        for flags in [("-G",), ("-G", "-use_fast_math")]:
            report, text = run("floats.cu", options="nan max-findings=0", flags=flags)
            found = {line_of(each): each["locations"][0]["label"] for each in report["findings"]}
            self.assertEqual(sorted(found), sorted(expected), text)
            self.assertEqual({(each["kind"], each["severity"]) for each in report["findings"]}, {("nan", "warning")})
            if flags == ("-G",):
                for line, formula in expected.items():
                    self.assertIn(formula, found[line])

    def test_it_is_off_by_default(self):
        self.assertEqual(run("floats.cu", options="")[0]["findings"], [])

    def test_a_wgmma(self):
        flags = ("-G", "-arch=sm_90a")
        self.assertEqual(run(HOPPER, "product", options="nan", flags=flags)[0]["findings"], [])
        (finding,) = run(HOPPER, "infinite", options="nan", flags=flags)[0]["findings"]
        self.assertEqual((line_of(finding), finding["count"]), (named_lines(HOPPER)["multiply"], 1))
        self.assertIn("wgmma of row 0 of A and column 0 of B gives NaN in float", finding["locations"][0]["label"])

    def test_the_command_builds_for_it_and_names_the_lane(self):
        text = execute(WARPSAN, "run", "--nan", "--warnings-as-errors", ATTENTION, status=66)
        self.assertRegex(text, r"-inf - \(-inf\) gives NaN in float, by block \(0,0,0\), thread \(\d+,0,0\)")

    def test_code_without_debug_hooks_does_not_look_clean(self):
        (finding,) = run(ATTENTION, options="nan", flags=())[0]["findings"]
        self.assertIn("--nan could not check kernel 'attend', which was built without -G", finding["message"])
