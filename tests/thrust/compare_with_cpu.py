"""Checks that Thrust programs are clean under warpsan, and print what they do on Thrust's own CPU system."""
import argparse
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
# A line that gives a duration differs from run to run.
TIMING = re.compile(r"\b(ms|milliseconds|MPixel/s)\b")


def agree(ours: str, theirs: str) -> bool:
    """Whether two lines are the same but for rounding, which the grouping of a floating-point sum changes."""
    if TIMING.search(ours) and TIMING.search(theirs):
        return True
    left, right = NUMBER.split(ours), NUMBER.split(theirs)
    return len(left) == len(right) and left[::2] == right[::2] and all(
        a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=1e-3))
        for a, b in zip(left[1::2], right[1::2]))


def problem_with(warpsan: Path, source: Path) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        reference = Path(folder, "reference")
        subprocess.run(["clang++-19", "-x", "c++", "-std=c++17", "-w", "-O1",
                        "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP", source, "-o", reference], check=True)
        expected = subprocess.run([reference], cwd=folder, check=True, capture_output=True, text=True).stdout
        done = subprocess.run([warpsan, "run", source], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        return f"status {done.returncode}\n{done.stderr}"
    ours, theirs = done.stdout.splitlines(), expected.splitlines()
    for line, wanted in zip(ours, theirs):
        if not agree(line, wanted):
            return f"printed {line!r} instead of {wanted!r}"
    return None if len(ours) == len(theirs) else f"printed {len(ours)} lines instead of {len(theirs)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsan", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    failed = 0
    for source in arguments.sources:
        problem = problem_with(arguments.warpsan.resolve(), source.resolve())
        failed += problem is not None
        print(f"{source.name}: {problem or 'agrees'}", flush=True)
    print(f"{len(arguments.sources) - failed} agree, {failed} do not")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
