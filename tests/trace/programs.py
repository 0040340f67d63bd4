"""What the tests of tracing and of debugging share: programs that are built once, and the names of their lines."""
import atexit
import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

WARPSAN = os.environ["WARPSAN"]
ROOT = Path(__file__).resolve().parents[2]
SCRATCH = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SCRATCH)
os.environ.pop("WARPSAN_OPTIONS", None)


def execute(*command, status=0, folder=SCRATCH, **variables):
    """Returns all that the command printed."""
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", timeout=600)
    assert status in (None, done.returncode), f"{command} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


@functools.cache
def build(source, *flags):
    program = SCRATCH / (source.stem + "".join(flags))
    execute(WARPSAN, "cc", *flags, source.name, "-o", program, folder=source.parent)
    return program


def named_lines(source):
    """The numbers of the lines that end with 'line: NAME'."""
    return {match[1]: number for number, line in enumerate(source.read_text().splitlines(), 1)
            if (match := re.search(r" line: (.*)$", line))}


def squeezed(text):
    """Without the padding of tables."""
    return "\n".join(" ".join(line.split()) for line in text.splitlines())


def converse(arguments, commands, folder=SCRATCH):
    """Gives `warpsan debug` the commands, and returns its answer to each."""
    script = [word for command in commands for word in ("-ex", r"echo @@\n", "-ex", command)]
    output = execute(WARPSAN, "debug", *arguments, "--gdb-args", "-nx", "-batch", *script, status=None, folder=folder)
    assert "Python Exception" not in output and "Traceback" not in output, output
    # Whether gdb speaks of threads depends on the machine's C library.
    output = re.sub(r"(?m)^.*libthread_db.*\n|^Thread \d+ \S+ hit ", "", output)
    greeting, *answers = output.split("@@\n")
    assert greeting == "" and len(answers) == len(commands), output
    return answers


def transcripts(page):
    """For each 'console' block of a page of the manual, its commands as (prompt, command, output)."""
    for block in re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        parts = re.split(r"(?m)^(\$|\(gdb\)) (.*)\n", block)[1:]
        yield from zip(parts[0::3], parts[1::3], parts[2::3])


def check_page(test, page):
    """Replays the page from the project's root. Its debugger blocks continue the latest `warpsan debug`."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    shutil.copytree(ROOT / "samples", folder / "samples")
    sessions = []
    for prompt, command, output in transcripts(page):
        if prompt == "$":
            sessions.append((shlex.split(command), output, []))
        else:
            sessions[-1][2].append((command, output))
    test.assertTrue(sessions)

    def compare(command, actual, expected):
        """Addresses may differ, and a line of three dots stands for any lines."""
        actual, expected = (re.sub(r"0x(\w{4,5}|\w{12,})\b", "0x", text).strip() for text in (actual, expected))
        if not re.fullmatch("\n.*\n".join(map(re.escape, expected.split("\n...\n"))), actual, re.DOTALL):
            test.assertEqual(actual, expected, command)

    for words, output, dialogue in sessions:
        test.assertEqual(words[0], "warpsan")
        if dialogue:
            for (command, expected), answer in zip(dialogue, converse(words[2:], [c for c, _ in dialogue], folder)):
                compare(command, answer, expected)
        else:
            compare(words, execute(WARPSAN, *words[1:], status=None, folder=folder), output)
