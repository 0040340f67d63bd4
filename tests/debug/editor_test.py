"""gdb as editors drive it: through the machine interface, and through gdb's own debug adapter."""
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import threading
import unittest
from pathlib import Path

from dialogues import SOURCE
from programs import ROOT, WARPSAN, build, named_lines

LINE = named_lines(SOURCE)
PATIENCE = 120


def launch_configuration():
    """The one in the manual, for this build."""
    text = re.search(r"```json\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)[1]
    prefix = Path(WARPSAN).resolve().parents[1]
    return json.loads(text.replace("/usr/lib/warpsan", f"{prefix}/lib/warpsan"))["configurations"][0]


def adapter():
    """tools/install-dap-gdb provides one if the system's gdb is too old."""
    installed = Path(WARPSAN).resolve().parents[1] / "dap-gdb/bin/gdb"
    return installed if installed.exists() else "gdb"


class Client(unittest.TestCase):
    def start(self, *command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL, start_new_session=True)
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        self.addCleanup(self.process.communicate)
        self.addCleanup(os.killpg, self.process.pid, signal.SIGKILL)
        self.addCleanup(watchdog.cancel)
        self.log = []

    def read_line(self):
        line = self.process.stdout.readline().decode(errors="replace")
        self.assertTrue(line, f"gdb has ended; if it has no debug adapter, run tools/install-dap-gdb\n{self.log}")
        return line

    def write(self, text):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()


class MachineInterface(Client):
    def launch(self, scene, line=None):
        configuration = launch_configuration()
        self.start("gdb", "--interpreter=mi", "-nx", *shlex.split(configuration["miDebuggerArgs"]))
        for command in configuration["setupCommands"]:
            self.ask(command["text"])
        self.ask(f"-file-exec-and-symbols {build(SOURCE, '-G', '-g')}")
        self.ask(f"-exec-arguments {scene}")
        if line:
            self.ask(f"-break-insert -f scenes.cu:{LINE[line]}")
        return self.move("-exec-run")

    def read_until(self, start):
        while True:
            self.log.append(self.read_line())
            self.assertNotRegex(self.log[-1], "Python Exception|Traceback", self.log)
            if self.log[-1].startswith(start):
                return self.log[-1]

    def ask(self, command):
        self.write(f"7{command}\n")
        answer = self.read_until("7^")
        self.assertNotIn("^error", answer)
        return answer

    def move(self, command):
        """Returns the one stop record that the command leads to."""
        first = len(self.log)
        self.ask(command)
        if not any(line.startswith("*stopped") for line in self.log[first:]):
            self.read_until("*stopped")
        self.ask("-list-thread-groups")
        stops = [line for line in self.log[first:] if line.startswith("*stopped")]
        self.assertEqual(len(stops), 1, self.log[first:])
        return stops[0]

    def value(self, expression):
        return re.search(r'value="(.*)"', self.ask(f"-data-evaluate-expression {json.dumps(expression)}"))[1]

    def expect(self, stop, reason, line):
        self.assertRegex(stop, rf'reason="{reason}".*frame=\{{.*file="scenes.cu".*line="{LINE[line]}".*thread-id="\d+"')

    def test_each_step_is_one_stop_with_the_whole_warp_there(self):
        self.expect(self.launch("rotate", "pair"), "breakpoint-hit", "pair")
        self.assertIn("{0, 1, 2, 3,", self.value('$warp("index")'))
        self.expect(self.move("-exec-next"), "end-stepping-range", "call")
        self.expect(self.move("-exec-step"), "end-stepping-range", "in twice")
        self.expect(self.move("-exec-next"), "end-stepping-range", "leave twice")
        self.assertIn("{1, 3, 5, 7,", self.value('$warp("doubled + 1")'))
        self.assertIn('name="doubled by lane",value="{0, 2, 4,', self.ask("-stack-list-variables --all-values"))
        self.assertEqual(self.value("threadIdx.x"), "0")

    def test_a_breakpoint_stops_once_for_each_warp(self):
        self.launch("rotate", "fill")
        indices = [self.value("index")]
        while "exited" not in self.move("-exec-continue"):
            indices.append(self.value("index"))
        self.assertEqual(indices, ["0", "32", "64", "96"])
        self.assertIn("result 20 1280", "".join(self.log))

    def test_a_finding(self):
        self.expect(self.launch("overrun"), "breakpoint-hit", "overrun")
        self.assertIn("[out-of-bounds]", "".join(self.log))
        self.assertEqual(self.value("threadIdx.x * 100 + index"), "510")
        self.assertRegex(self.ask("-stack-list-frames"), r'stack=\[frame=\{level="0",[^}]*func="overrun"')
        self.assertIn('line="%d"' % (LINE["overrun"] + 1), self.move("-exec-next"))
        self.assertIn('exit-code="0102"', self.move("-exec-continue"))

    def test_the_extensions_own_commands(self):
        self.launch("rotate", "pair")
        self.expect(self.move('-interpreter-exec console "warp next"'), "breakpoint-hit", "call")
        self.expect(self.move('-interpreter-exec console "cuda lane 7"'), "breakpoint-hit", "call")
        self.assertEqual(self.value("threadIdx.x * 100 + pair[0]"), "707")
        self.ask("-break-delete")
        self.assertIn('line="%d"' % LINE["fill"], self.move("-exec-next"))
        self.assertEqual(self.value("value"), "140")
        self.assertIn("exited-normally", self.move("-exec-continue"))


class DebugAdapter(Client):
    def launch(self, scene, line=None):
        self.numbers = itertools.count(1)
        self.start(adapter(), "-nx", "-i", "dap",
                   *shlex.split(launch_configuration()["miDebuggerArgs"]))
        self.ask("initialize", adapterID="gdb")
        launch = self.send("launch", program=str(build(SOURCE, "-G", "-g")), args=[scene])
        self.ask("setBreakpoints", source={"path": str(SOURCE)}, breakpoints=[{"line": LINE[line]}] if line else [])
        stop = self.move("configurationDone")
        self.assertTrue(self.find(lambda message: message.get("request_seq") == launch)["success"])
        return stop

    def send(self, command, **arguments):
        number = next(self.numbers)
        body = json.dumps({"seq": number, "type": "request", "command": command, "arguments": arguments})
        self.write(f"Content-Length: {len(body)}\r\n\r\n{body}")
        return number

    def find(self, wanted, first=0):
        for index in itertools.count(first):
            if index == len(self.log):
                length = int(self.read_line().split(":")[1])
                self.read_line()
                self.log.append(json.loads(self.process.stdout.read(length)))
                self.assertNotRegex(str(self.log[-1]), "Python Exception|Traceback")
            if wanted(self.log[index]):
                return self.log[index]

    def ask(self, command, **arguments):
        number = self.send(command, **arguments)
        response = self.find(lambda message: message.get("request_seq") == number)
        self.assertTrue(response["success"], response)
        return response.get("body")

    def move(self, command, **arguments):
        """Returns the one event that ends the request, with the top frame if it is a stop."""
        first = len(self.log)
        self.ask(command, **arguments)
        event = self.find(lambda message: message.get("event") in ("stopped", "exited"), first)["body"]
        if "threadId" in event:
            event["frames"] = self.ask("stackTrace", threadId=event["threadId"])["stackFrames"]
            self.assertEqual(sum(message.get("event") == "stopped" for message in self.log[first:]), 1)
        return event

    def expect(self, stop, reason, line):
        self.assertEqual((stop["reason"], stop["frames"][0]["line"]), (reason, LINE[line]), stop)

    def variables(self, stop):
        scopes = self.ask("scopes", frameId=stop["frames"][0]["id"])["scopes"]
        return {variable["name"]: variable for scope in scopes if scope["name"] != "Registers"
                for variable in self.ask("variables", variablesReference=scope["variablesReference"])["variables"]}

    def elements(self, variable):
        children = self.ask("variables", variablesReference=variable["variablesReference"])["variables"]
        return [int(child["value"]) for child in children]

    def test_stepping_with_a_warps_lanes_in_view(self):
        stop = self.launch("rotate", "call")
        self.expect(stop, "breakpoint", "call")
        self.assertEqual([frame["name"] for frame in stop["frames"]], ["rotate"])
        self.assertEqual(self.elements(self.variables(stop)["index by lane"]), list(range(32)))
        stop = self.move("next", threadId=stop["threadId"])
        self.expect(stop, "step", "fill")
        watched = self.ask("evaluate", expression='$warp("value")', context="watch", frameId=stop["frames"][0]["id"])
        self.assertEqual(self.elements(watched), list(range(0, 640, 20)))
        self.ask("setBreakpoints", source={"path": str(SOURCE)}, breakpoints=[{"line": LINE["result"]}])
        self.expect(self.move("continue", threadId=stop["threadId"]), "breakpoint", "result")

    def test_a_finding(self):
        stop = self.launch("race")
        self.expect(stop, "breakpoint", "race read")
        self.assertEqual(self.variables(stop)["round"]["value"], "2")
        self.find(lambda message: "data race on shared variable" in message.get("body", {}).get("output", ""))
