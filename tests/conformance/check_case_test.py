"""A faulty case fails on an error that it does not declare, and on a declared one that does not come."""
import sys
import tempfile
import unittest
from pathlib import Path

from check_case import check

WARPSAN = sys.argv.pop(1)
CASE = """// expect: race
__global__ void fill(int* words) {{
  words[0] = blockIdx.x;  // <- here
  {}
}}
int main() {{ int* words; cudaMalloc(&words, 8); fill<<<2, 1>>>(words); cudaDeviceSynchronize(); }}
"""


class Checker(unittest.TestCase):
    def check(self, second_line):
        case = Path(self.enterContext(tempfile.TemporaryDirectory()), "case.cu")
        case.write_text(CASE.format(second_line))
        check(WARPSAN, case, [])

    def test_an_error_of_another_kind_must_be_declared(self):
        self.assertRaisesRegex(AssertionError, "unrelated.*out-of-bounds", self.check, "words[2] = 0;")
        self.check("words[2] = 0;  // also: out-of-bounds")

    def test_so_must_one_of_the_same_kind_at_another_line(self):
        self.assertRaisesRegex(AssertionError, "unrelated.*race", self.check, "words[1] = blockIdx.x;")

    def test_a_declared_error_must_come(self):
        self.assertRaisesRegex(AssertionError, "no error for.*out-of-bounds", self.check, "// also: out-of-bounds")

    def test_the_finding_must_say_what_the_case_asks(self):
        self.check("\n// says: different blocks")
        self.assertRaisesRegex(AssertionError, "does not say", self.check, "\n// says: overflow")


if __name__ == "__main__":
    unittest.main()
