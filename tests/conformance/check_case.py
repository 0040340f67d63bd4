"""Holds one program to the verdict in its header, under several schedules and numbers of workers.

'// expect: clean' means no error, and the output in NAME.out, which an NVIDIA H200 printed. Any other expectation is a
kind of error, which must name every line marked '// <- here'. Any other error fails the case, unless it names a line
that declares it with '// also: KIND'. After 'warning', a warning of that kind is enough. '// says:' is a pattern that
the finding's words must match. '// flags:' adds nvcc flags, and '// options:' warpsan's own, in which {here} is the
case's folder. '// not in lock step:' says why the findings differ when a warp's lanes run together.
The verdicts are model-labelled from the CUDA and Thrust documents.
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
RUNS_AS_WARPS = ["--mechanism=warps --jobs=1", "--mechanism=warps --jobs=8", "--mechanism=warps --seed=3 --jobs=2"]


def header(case, key):
    found = re.search(rf"^// {key}: *(.*)$", case.read_text(), re.M)
    return found[1].strip() if found else ""


def marks_in(case):
    """The errors that the case declares, each as a kind and a line."""
    marks = set()
    for number, line in enumerate(case.read_text().splitlines(), 1):
        if "// <- here" in line:
            marks.add((header(case, "expect").split()[-1], number))
        marks |= {(kind, number) for kind in re.findall(r"// also: ([a-z-]+)", line)}
    return marks


def words_of(finding):
    notes = [at.get(field) or "" for at in finding["locations"] for field in ("note", "label")]
    return "\n".join([finding["message"], *notes, finding.get("why") or "", f"hint: {finding.get('hint') or ''}"])


def check_run(case, done, findings):
    expected = header(case, "expect")
    errors = [each for each in findings if each["severity"] == "error"]
    if expected == "clean":
        assert done.returncode == 0 and not errors, "a false alarm"
        assert done.stdout == case.with_suffix(".out").read_text(), f"the output differs:\n{done.stdout}"
        return
    if expected.startswith("warning "):
        expected = expected.split()[-1]
        errors += [each for each in findings if each["kind"] == expected]
    else:
        assert done.returncode == 66, f"status {done.returncode}"
    if case.with_suffix(".out").exists():
        assert done.stdout == case.with_suffix(".out").read_text(), f"the output differs:\n{done.stdout}"
    marks = marks_in(case)
    reported = set()
    for error in errors:
        named = {(error["kind"], place["line"]) for at in error["locations"] for place in [at, *at.get("stack", [])]
                 if Path(place["file"]).name == case.name}
        assert named & marks, f"an unrelated error: {error['message']} [{error['kind']}]"
        reported |= named
    assert any(kind == expected for kind, _ in reported), f"no {expected}"
    assert marks <= reported, f"no error for {sorted(marks - reported)}"
    words = "\n".join(words_of(each) for each in errors if each["kind"] == expected)
    assert re.search(header(case, "says"), words, re.I), f"it does not say '{header(case, 'says')}'"


def check(warpsan, case, flags):
    with tempfile.TemporaryDirectory() as folder:
        program, report = Path(folder, "program"), Path(folder, "report.json")
        subprocess.run([warpsan, "cc", *shlex.split(header(case, "flags")), *flags, case, "-o", program], check=True)
        for schedule in RUNS + ([] if header(case, "not in lock step") else RUNS_AS_WARPS):
            options = f"{schedule} {header(case, 'options').format(here=case.parent)}"
            devices = re.search(r"--devices (\d+)", options)  # the command passes this one in a variable of its own
            settings = {"WARPSAN_OPTIONS": f"{options.replace(devices[0], '') if devices else options} --json={report}",
                        "WARPSAN_DEVICES": devices[1] if devices else "1"}
            done = subprocess.run([program], capture_output=True, text=True, errors="replace",
                                  env=os.environ | settings)
            print(f"== {options}\n{done.stderr}")
            check_run(case, done, json.loads(report.read_text())["findings"])
            report.unlink()


if __name__ == "__main__":
    check(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
