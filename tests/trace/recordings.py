"""Traces of the scenes, each recorded once."""
import contextlib
import functools
import itertools
import sqlite3
from pathlib import Path

from programs import SCRATCH, WARPSAN, build, execute, named_lines, squeezed

HERE = Path(__file__).resolve().parent
LINE = named_lines(HERE / "scenes.cu")
numbers = itertools.count()


@functools.cache
def record(*scene, options="", status=0, source="scenes.cu", flags=("-G",)):
    path = SCRATCH / f"{next(numbers)}.trace"
    execute(build(HERE / source, *flags), *scene, status=status, WARPSAN_OPTIONS=f"trace={path} {options}")
    return path


def ask(path, *question, status=0):
    return squeezed(execute(WARPSAN, "trace", path, *map(str, question), status=status))


def query(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()
