"""Holds one program to the verdict in its header, under several schedules and numbers of workers.

'// expect: clean' means no error, and the output in NAME.out, which an NVIDIA H200 printed. Any other expectation is a
kind of error, which must name every line marked '// <- here'. Any other error fails the case, unless it names a line
that declares it with '// also: KIND'. '// flags:' adds nvcc flags. The verdicts are model-labelled from the CUDA and
Thrust documents.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = ["--seed=0 --jobs=1", "--seed=0 --jobs=8", "--seed=1 --jobs=2", "--seed=2 --jobs=1"]


def header(case, key):
    found = re.search(rf"^// {key}: *(.*)$", case.read_text(), re.M)
    return found[1].strip() if found else ""


def marks_in(case):
    """The errors that the case declares, each as a kind and a line."""
    marks = set()
    for number, line in enumerate(case.read_text().splitlines(), 1):
        if "// <- here" in line:
            marks.add((header(case, "expect"), number))
        marks |= {(kind, number) for kind in re.findall(r"// also: ([a-z-]+)", line)}
    return marks


def check_run(case, done, findings):
    expected = header(case, "expect")
    errors = [each for each in findings if each["severity"] == "error"]
    if expected == "clean":
        assert done.returncode == 0 and not errors, "a false alarm"
        assert done.stdout == case.with_suffix(".out").read_text(), f"the output differs:\n{done.stdout}"
        return
    assert done.returncode == 66, f"status {done.returncode}"
    marks = marks_in(case)
    reported = set()
    for error in errors:
        named = {(error["kind"], place["line"]) for at in error["locations"] for place in [at, *at.get("stack", [])]
                 if Path(place["file"]).name == case.name}
        assert named & marks, f"an unrelated error: {error['message']} [{error['kind']}]"
        reported |= named
    assert any(kind == expected for kind, _ in reported), f"no {expected}"
    assert marks <= reported, f"no error for {sorted(marks - reported)}"


def check(warpsan, case, flags):
    with tempfile.TemporaryDirectory() as folder:
        program, report = Path(folder, "program"), Path(folder, "report.json")
        subprocess.run([warpsan, "cc", *shlex.split(header(case, "flags")), *flags, case, "-o", program], check=True)
        for options in RUNS:
            done = subprocess.run([program], capture_output=True, text=True, errors="replace",
                                  env=os.environ | {"WARPSAN_OPTIONS": f"{options} --json={report}"})
            print(f"== {options}\n{done.stderr}")
            check_run(case, done, json.loads(report.read_text())["findings"])
            report.unlink()


if __name__ == "__main__":
    check(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
