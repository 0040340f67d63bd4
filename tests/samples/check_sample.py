"""Runs one sample, and holds it to its own '// flags:', '// fault:' and '// prints:' comments."""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def problems_with(warpsan: str, sample: Path) -> list[str]:
    text = sample.read_text()
    faults = {(match[1], number) for number, line in enumerate(text.splitlines(), 1)
              if (match := re.search(r"// fault: (\S+)", line))}
    prints = re.findall(r"^// prints: (.*)$", text, re.MULTILINE)
    flags = " ".join(re.findall(r"^// flags: (.*)$", text, re.MULTILINE)).split()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        done = subprocess.run([warpsan, "run", "--json", report, *flags, sample], stdout=subprocess.PIPE, text=True)
        findings = json.loads(report.read_text())["findings"]
    named = {(finding["kind"], place["line"]) for finding in findings for place in finding["locations"]
             if Path(place["file"]).name == sample.name}

    problems = [f"no {kind} names line {line}" for kind, line in sorted(faults - named)]
    unexpected = {finding["kind"] for finding in findings} - {kind for kind, _ in faults}
    problems += [f"unexpected {kind}" for kind in sorted(unexpected)]
    if done.returncode != (66 if faults else 0):
        problems.append(f"status {done.returncode}")
    if faults and not sample.with_stem(sample.stem + "_fixed").exists():
        problems.append("it has no repaired twin")
    if not faults and (not prints or done.stdout.splitlines() != prints):
        problems.append(f"printed {done.stdout!r} instead of {prints}")
    return problems


if __name__ == "__main__":
    sys.exit("\n".join(problems_with(sys.argv[1], Path(sys.argv[2]))) or None)
