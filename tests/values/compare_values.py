#!/usr/bin/env python3
"""Checks that generated kernels compute the same with and without -G, which turns the optimiser off."""
import argparse
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from random import Random

from kinds import KINDS

HERE = Path(__file__).resolve().parent
INPUT_COUNT = 256  # as in harness.cuh
EDGES = [0, 1, -1, 2, 31, 32, 46341, 65536, 2**30, -2**30, 2**31 - 1, 2**31 - 2, 2**31 - 6, -2**31, -2**31 + 1]

Input = tuple[int, ...]


@dataclass
class Kernel:
    kind: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.seed}"

    @property
    def body(self) -> str:
        return textwrap.indent(KINDS[self.kind](Random(self.name)), "  ")

    def source(self) -> str:
        return (f"__global__ void {self.name}(const Input* inputs, const int* table, long* results) {{\n"
                "  const int t = threadIdx.x, i = blockIdx.x * kBlockSize + t;\n"
                "  const int a = inputs[i].a, b = inputs[i].b, c = inputs[i].c;\n"
                f"  long r = 0;\n{self.body}\n  results[i] = r;\n}}\n")


def make_inputs(seed: int) -> list[Input]:
    random = Random(seed)

    def number() -> int:
        return random.choice([random.choice(EDGES), random.randrange(-2**31, 2**31), random.randrange(-100, 100)])

    pairs = [(a, b, number()) for a in EDGES[-5:] for b in EDGES]
    return [*pairs, *((number(), number(), number()) for _ in range(INPUT_COUNT - len(pairs)))]


def results_of(warpsan: str, source: Path, flags: list[str], inputs: list[Input]) -> list[list[str]]:
    # An index that is widened wrongly is out of bounds. That shows in the values, so it need not end the run.
    run = subprocess.run([warpsan, "run", "--checks=deadlock", "--jobs=1", "-w", f"-I{HERE}", *flags, str(source)],
                         input="".join(f"{a} {b} {c}\n" for a, b, c in inputs), text=True, capture_output=True)
    if run.returncode != 0:
        sys.exit(f"{run.stderr}the kernels ended with status {run.returncode}, built with {flags}")
    return [line.split() for line in run.stdout.splitlines()]


def find_differences(warpsan: str, kernels: list[Kernel], inputs: list[Input]) -> dict[str, list[str]]:
    """For each kind that differs, a description of each of its kernels that does."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cu")
        names = ", ".join(kernel.name for kernel in kernels)
        source.write_text("\n".join(['#include "harness.cuh"', *(kernel.source() for kernel in kernels),
                                     f"int main() {{ return run_kernels({{{names}}}); }}\n"]))
        debug = results_of(warpsan, source, ["-G"], inputs)
        optimised = {mechanism: results_of(warpsan, source, [f"--mechanism={mechanism}"], inputs)
                     for mechanism in ("threads", "warps")}

    differences: dict[str, list[str]] = {}
    for mechanism, optimised_results in optimised.items():
        for kernel, *results in zip(kernels, optimised_results, debug, strict=True):
            for arguments, one, other in zip(inputs, *results, strict=True):
                if one != other:
                    differences.setdefault(kernel.kind, []).append(
                        f"seed {kernel.seed}: for (a, b, c) = {arguments}, r is {one} as {mechanism}, "
                        f"but {other} with -G\n{kernel.body}")
                    break
    return differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsan")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=6, help="kernels of each kind")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.count)
    kernels = [Kernel(kind, seed) for kind in KINDS for seed in seeds]
    differences = find_differences(options.warpsan, kernels, make_inputs(options.first_seed))

    for kind, examples in differences.items():
        print(f"{kind} differs in {len(examples)} of {options.count} kernels, {examples[0]}")
    print(f"{len(kernels)} kernels of {len(KINDS)} kinds; {len(differences)} kinds differ")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
