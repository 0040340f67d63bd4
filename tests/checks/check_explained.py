"""Holds one CUDA program's findings, and what they say, to its comments.

A line marked '// error: KIND' or '// warning: KIND' must head a finding of that severity and kind, and every finding
must be headed by such a line. The mark may go on with ', says: PATTERN' or ', never says: PATTERN', which is about the
finding's message, explanation, hint and notes. Given the argument 'fixed', the program must have no finding.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MARK = re.compile(r"// (?P<severity>error|warning): (?P<kind>[a-z-]+)(, (?P<never>never )?says: (?P<pattern>.+))?$")

Finding = dict[str, Any]


def run(program: Path, mechanism: str, *arguments: str) -> tuple[subprocess.CompletedProcess[str], list[Finding]]:
    report = program.with_suffix(".json")
    done = subprocess.run([program, *arguments], capture_output=True, text=True,
                          env=os.environ | {"WARPSAN_OPTIONS": f"--mechanism={mechanism} --json={report}"})
    return done, json.loads(report.read_text())["findings"]


def words_of(finding: Finding) -> str:
    notes = [location.get("note", "") for location in finding["locations"]]
    return "\n".join([finding["message"], finding.get("why", ""), finding.get("hint", ""), *notes])


def check(program: Path, source: Path, mechanism: str) -> Iterator[str]:
    marks = {number: mark for number, line in enumerate(source.read_text().splitlines(), 1)
             if (mark := MARK.search(line))}
    done, findings = run(program, mechanism)
    if done.returncode != (66 if any(mark["severity"] == "error" for mark in marks.values()) else 0):
        yield f"status {done.returncode}\n{done.stderr}"
    unreported = set(marks)
    for finding in findings:
        line = finding["locations"][0]["line"]
        mark = marks.get(line)
        if mark is None or (mark["severity"], mark["kind"]) != (finding["severity"], finding["kind"]):
            yield f"unexpected at line {line}: {words_of(finding)}"
            continue
        unreported.discard(line)
        if mark["pattern"] and bool(re.search(mark["pattern"], words_of(finding))) == bool(mark["never"]):
            yield f"line {line} is marked '{mark[0]}', but the finding is: {words_of(finding)}"
    yield from (f"nothing is reported at line {line}" for line in sorted(unreported))

    done, findings = run(program, mechanism, "fixed")
    if done.returncode != 0 or findings:
        yield f"when fixed, status {done.returncode} with {len(findings)} findings\n{done.stdout}{done.stderr}"


def main(warpsan: str, source: str, *flags: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        subprocess.run([warpsan, "cc", "-w", *flags, source, "-o", program], check=True)
        return "\n".join(f"as {mechanism}: {problem}" for mechanism in ("threads", "warps")
                         for problem in check(program, Path(source), mechanism))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) or None)
