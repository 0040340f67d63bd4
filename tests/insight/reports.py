"""Runs a program that is built once, and reads its report."""
import itertools
import json
from pathlib import Path

from programs import SCRATCH, build, execute

HERE = Path(__file__).resolve().parent
numbers = itertools.count()


def run(source, *arguments, options, flags=("-G",), status=0):
    """Returns the JSON report, and all that the program printed."""
    path = SCRATCH / f"{next(numbers)}.json"
    text = execute(build(HERE / source, *flags), *arguments, status=status, WARPSAN_OPTIONS=f"json={path} {options}")
    return json.loads(path.read_text()), text


def line_of(finding):
    return finding["locations"][0]["line"]
