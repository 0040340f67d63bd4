"""Headless Chromium and Firefox, driven with real input through their own remote protocols."""
import base64
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import websocket

from programs import SCRATCH

PATIENCE = 300
# A key's name, its code in WebDriver, and its code in Windows.
KEYS = {"ArrowLeft": ("\ue012", 37), "ArrowRight": ("\ue014", 39), "ArrowDown": ("\ue015", 40),
        "PageDown": ("\ue00f", 34), "Enter": ("\ue006", 13), "Tab": ("\ue004", 9)}


class Browser:
    def start(self, names, flags, port_file):
        """Returns what the browser writes into its profile once it listens on the loopback address."""
        program = next(filter(None, map(shutil.which, names)), None)
        assert program, f"cannot find {names[0]}; run 'tools/install-packages develop'"
        self.process = subprocess.Popen([program, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                        start_new_session=True, env=os.environ | {"HOME": str(port_file.parent)})
        self.numbers = itertools.count(1)
        deadline = time.monotonic() + PATIENCE
        while not (port_file.exists() and port_file.read_text().count("\n")):
            assert self.process.poll() is None and time.monotonic() < deadline, f"{program} did not start"
            time.sleep(0.05)
        return port_file.read_text()

    def connect(self, address):
        self.socket = websocket.create_connection(address, timeout=PATIENCE, suppress_origin=True,
                                                  http_no_proxy=["127.0.0.1"])

    def call(self, method, envelope=None, **parameters):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters} | (envelope or {})))
        while (message := json.loads(self.socket.recv())).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def close(self):
        self.socket.close()
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def value(self, expression):
        return json.loads(self.evaluate(f"(async () => JSON.stringify(await ({expression}) ?? null))()"))

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.value(condition):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.02)

    def open(self, page, width=1366, height=680):
        self.resize(width, height)
        self.navigate(page.as_uri())
        self.wait_until(f"location.href === {json.dumps(page.as_uri())} && document.readyState === 'complete' && "
                        "document.getElementById('picture').ariaBusy === 'false'")

    def click(self, x, y):
        self.mouse(("move", x, y), ("down", x, y), ("up", x, y))


class Chromium(Browser):
    def __init__(self):
        profile = Path(tempfile.mkdtemp(dir=SCRATCH))
        port, path = self.start(
            ["chromium-headless-shell", "chromium"],
            [*(["--no-sandbox"] if os.geteuid() == 0 else []), "--headless", "--disable-gpu", "--disable-quic",
             "--no-first-run", "--disable-background-networking", "--disable-sync", "--disable-component-update",
             f"--user-data-dir={profile}", "--remote-debugging-port=0"], profile / "DevToolsActivePort").split()
        self.connect(f"ws://127.0.0.1:{port}{path}")
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.tab = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", self.tab, width=width, height=height, deviceScaleFactor=1,
                  mobile=False)

    def navigate(self, address):
        self.call("Page.navigate", self.tab, url=address)

    def evaluate(self, script):
        result = self.call("Runtime.evaluate", self.tab, expression=script, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"]["value"]

    def mouse(self, *steps):
        is_down = False
        for action, x, y in steps:
            is_down = action == "down" or (is_down and action != "up")
            self.call("Input.dispatchMouseEvent", self.tab, x=x, y=y, buttons=int(is_down), clickCount=1,
                      type={"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}[action],
                      button="left" if is_down or action == "up" else "none")

    def scroll(self, x, y, distance):
        self.call("Input.dispatchMouseEvent", self.tab, type="mouseWheel", x=x, y=y, deltaX=0, deltaY=distance)

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", self.tab, type=kind, key=key,
                      windowsVirtualKeyCode=KEYS.get(key, (key, 0))[1])

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot", self.tab)["data"])


class Firefox(Browser):
    def __init__(self):
        profile = Path(tempfile.mkdtemp(dir=SCRATCH))
        (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
        server = self.start(["firefox-esr", "firefox"],
                            ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"],
                            profile / "WebDriverBiDiServer.json")
        self.connect(f"ws://127.0.0.1:{json.loads(server)['ws_port']}/session")
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def navigate(self, address):
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, script):
        result = self.call("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True)
        assert result["type"] == "success", result
        return result["result"]["value"]

    def act(self, device, actions):
        self.call("input.performActions", context=self.tab,
                  actions=[{"type": device, "id": device, "actions": actions}])

    def mouse(self, *steps):
        self.act("pointer", [{"type": f"pointer{action.title()}", "x": round(x), "y": round(y), "button": 0}
                             for action, x, y in steps])

    def scroll(self, x, y, distance):
        self.act("wheel", [{"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": distance}])

    def press(self, key):
        self.act("key", [{"type": kind, "value": KEYS.get(key, (key,))[0]} for kind in ("keyDown", "keyUp")])

    def screenshot(self):
        return base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.tab)["data"])
