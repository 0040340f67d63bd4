"""Runs the command as a user would, in a folder of its own."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

WARPSAN = os.environ["WARPSAN"]

# Two blocks write one word, at line 2.
RACY = """// A race.
__global__ void fill(int* word) { *word = blockIdx.x; }
int main() { int* word; cudaMalloc(&word, 4); fill<<<2, 1>>>(word); cudaDeviceSynchronize(); }
"""

Done = subprocess.CompletedProcess[str]


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {name: value for name, value in os.environ.items() if name != "WARPSAN_OPTIONS"}

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def execute(self, *command: str | Path, status: int = 0, stdin: str = "", **variables: str) -> Done:
        done = subprocess.run(command, cwd=self.folder, env=self.environment | variables, input=stdin,
                              capture_output=True, text=True, errors="replace")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def warpsan(self, *words: str | Path, status: int = 0, stdin: str = "", **variables: str) -> Done:
        return self.execute(WARPSAN, *words, status=status, stdin=stdin, **variables)

    def report(self, name: str = "report.json") -> Any:
        return json.loads((self.folder / name).read_text())
