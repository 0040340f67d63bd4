"""Scripted dialogues with gdb. Each command is followed by pieces of the answer that it must get."""
import re
import unittest
from pathlib import Path

from programs import build, converse, named_lines, squeezed

SOURCE = Path(__file__).resolve().with_name("scenes.cu")


class Dialogue(unittest.TestCase):
    def talk(self, scene, *script, options=(), source=SOURCE, flags=()):
        """<name> stands for the number of a named line."""
        lines = named_lines(source)
        steps = [[re.sub(r"<([a-z ]+)>", lambda name: str(lines[name[1]]), text) for text in step] for step in script]
        program = build(source, "-G", "-g", *flags)
        answers = converse([*options, program, "--", scene], [step[0] for step in steps])
        whole = "".join(f"(gdb) {step[0]}\n{answer}" for step, answer in zip(steps, answers))
        for (command, *pieces), answer in zip(steps, answers):
            for piece in pieces:
                if piece not in squeezed(answer) + "\n":
                    self.fail(f"'{command}' did not say {piece!r}:\n{whole}")
        return answers
