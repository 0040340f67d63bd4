"""Compares the device headers' results with a GPU's. WARPSAN names the command under test."""

import os
import subprocess
import unittest
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent

# The width of each floating-point type, and the bits of its infinity.
FORMATS = {"f": (32, 0x7F800000), "d": (64, 0x7FF0000000000000), "h": (16, 0x7C00), "b": (16, 0x7F80)}


@dataclass
class Row:
    """One line of a program's output, as record.cuh prints it."""

    name: str
    type: str
    ulps: int
    values: list[int]

    def agree(self, ours: int, recorded: int) -> bool:
        """Any NaN matches any other. An infinity is one unit beyond the largest number."""
        if ours == recorded or self.type not in FORMATS:
            return ours == recorded
        width, infinity = FORMATS[self.type]
        sign = 1 << (width - 1)
        magnitudes = (ours % sign, recorded % sign)
        if max(magnitudes) > infinity:
            return min(magnitudes) > infinity
        return abs(ours - recorded) <= self.ulps


def parse(output: str) -> Iterator[Row]:
    kernel = ""
    for line in output.splitlines():
        if line.startswith("#"):
            kernel = line
        else:
            name, letter, ulps, values = line.split("\t")
            yield Row(f"{kernel} {name}", letter, int(ulps), [int(value, 16) for value in values.split()])


class AgreesWithGpu(unittest.TestCase):
    def check(self, program: str, *flags: str, recording: str = "") -> None:
        for mechanism in ("threads", "warps"):
            with self.subTest(mechanism):
                self.check_once(program, [f"--mechanism={mechanism}", *flags], recording)

    def check_once(self, program: str, flags: list[str], recording: str) -> None:
        command = [os.environ["WARPSAN"], "run", "-w", *flags, str(HERE / f"{program}.cu")]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertNotIn("warning", process.stderr)
        ours = list(parse(process.stdout))
        recorded = list(parse((HERE / "recorded" / f"{recording or program}.txt").read_text()))
        self.assertTrue(recorded)
        self.assertEqual([row.name for row in ours], [row.name for row in recorded])
        differences = []
        for row, gpu in zip(ours, recorded):
            pairs = enumerate(zip(row.values, gpu.values, strict=True))
            wrong = [f"thread {thread}: {a:x}, not {b:x}" for thread, (a, b) in pairs if not gpu.agree(a, b)]
            if wrong:
                differences.append(f"{row.name}: {len(wrong)} differ; {'; '.join(wrong[:4])}")
        if differences:
            self.fail("\n".join(differences))

    def test_integers(self) -> None:
        self.check("integers")

    def test_operators(self) -> None:
        self.check("operators")

    def test_floats(self) -> None:
        self.check("floats")

    def test_math_flags(self) -> None:
        self.check("math_flags", "-use_fast_math", recording="fast_math")
        self.check("math_flags", "--use_fast_math", "--compile-kernels=launch", recording="fast_math")
        self.check("math_flags", "-ftz=true", "-G", recording="flush_to_zero")
        self.check("math_flags", "-ftz=true", "-prec-div=false", recording="flush_to_zero")

    def test_narrow_floats(self) -> None:
        self.check("narrow_floats")

    def test_groups(self) -> None:
        self.check("groups")

    def test_libraries(self) -> None:
        self.check("libraries")


if __name__ == "__main__":
    unittest.main()
