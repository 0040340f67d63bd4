"""Runs one CUDA program under warpsan and holds it to its own comments, on both mechanisms.

With a NAME.out beside it, which an NVIDIA H100 or H200 printed, it must print that and have no finding.
A line marked '// fault: KIND' must be named by an error of that kind (for api-error, a warning), and every finding
must name such a line.
Given the argument 'fixed', such a program must have no finding.
A line marked '// lacks: TEXT' must end the run with status 69, when the program is given that text.
"""
import argparse
import difflib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MECHANISMS = ["threads", "warps"]


@dataclass
class Finding:
    kind: str
    severity: str
    message: str
    lines: set[int]


@dataclass
class Program:
    warpsan: str
    source: Path
    flags: list[str]

    def marks(self, word: str) -> set[tuple[str, int]]:
        lines = enumerate(self.source.read_text().splitlines(), 1)
        return {(match[1], number) for number, line in lines if (match := re.search(rf"// {word}: (.+)", line))}

    def run(self, *arguments: str) -> tuple[subprocess.CompletedProcess[str], list[Finding]]:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            command = [self.warpsan, "run", "--json", str(report), *self.flags, str(self.source), "--", *arguments]
            done = subprocess.run(command, capture_output=True, text=True)
            found = json.loads(report.read_text())["findings"] if report.exists() else []
        return done, [Finding(each["kind"], each["severity"], each["message"],
                              {at["line"] for at in each["locations"] if Path(at["file"]).name == self.source.name})
                      for each in found]

    def check_clean(self, *arguments: str) -> Iterator[str]:
        done, findings = self.run(*arguments)
        if done.returncode != 0 or findings:
            yield f"status {done.returncode} with {len(findings)} findings\n{done.stdout}{done.stderr}"
        recorded = self.source.with_suffix(".out")
        if recorded.exists():
            yield from difflib.unified_diff(recorded.read_text().splitlines(), done.stdout.splitlines(),
                                            "GPU", "warpsan", n=0, lineterm="")

    def check_faults(self) -> Iterator[str]:
        marked = self.marks("fault")
        done, findings = self.run()
        if done.returncode != 66:
            yield f"status {done.returncode}\n{done.stderr}"
        reported: set[tuple[str, int]] = set()
        for finding in findings:
            named = {(finding.kind, line) for line in finding.lines}
            if finding.severity == "error" or finding.kind == "api-error":
                reported |= named
            if not named & marked:
                yield f"unexpected: {finding.message}, at lines {sorted(finding.lines)}"
        yield from (f"no {kind} names line {line}" for kind, line in sorted(marked - reported))

    def check(self) -> Iterator[str]:
        for text, line in sorted(self.marks("lacks")):
            done, _ = self.run(text)
            if done.returncode != 69 or text not in done.stderr or f"{self.source.name}:{line}:" not in done.stderr:
                yield f"'{text}' at line {line} gave status {done.returncode}\n{done.stderr}"
        if self.marks("fault"):
            yield from self.check_faults()
            yield from self.check_clean("fixed")
        else:
            yield from self.check_clean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsan")
    parser.add_argument("source", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    problems = [f"as {mechanism}: {problem}" for mechanism in (["threads"] if "-G" in options.flags else MECHANISMS)
                for problem in Program(options.warpsan, options.source,
                                       [f"--mechanism={mechanism}", *options.flags]).check()]
    sys.exit("\n".join(problems) or None)
