"""The HTML page, in headless Chromium."""
import html
import json
import os
import re
import shutil
import tempfile
import unittest

from programs import SCRATCH, execute, named_lines
from recordings import HERE, LINE, ask, record


def explore(trace):
    """Runs page_user.js in the trace's page, and returns what it saw."""
    ask(trace, "--html", "page.html")
    page = SCRATCH / "page.html"
    page.write_text(page.read_text().replace("</body>", f"<script>{(HERE / 'page_user.js').read_text()}</script>"))
    browser = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert browser, "cannot find Chromium; run 'tools/install-packages develop'"
    document = execute(browser, *(["--no-sandbox"] if os.geteuid() == 0 else []), "--headless", "--disable-gpu",
                       "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
                       "--disable-component-update", f"--user-data-dir={tempfile.mkdtemp(dir=SCRATCH)}",
                       "--window-size=1280,720", "--virtual-time-budget=600000", "--dump-dom", page.as_uri())
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*)</pre>', document)[1]))


class Page(unittest.TestCase):
    def test_a_race_in_a_block(self):
        seen = explore(record("race", status=66))
        self.assertIn("data race on shared variable 'cells[", seen["findings"])
        self.assertRegex(seen["status"], r"192 events.* (cells\[\d\]\[\d+\]) .* races with the \w+ \1 ")
        self.assertEqual(seen["guilty"], [LINE["race write"], LINE["race read"]])
        self.assertIn("</script><!-- line: race write", seen["source"])
        self.assertEqual(seen["colors"], ["read", "write", "race"])
        self.assertEqual(seen["objects"], ["cells", "data"])
        self.assertIn(f"write cells[0][0] = 0 at line {LINE['race write']}", seen["tip"])
        self.assertEqual(seen["picked"], LINE["race write"])

    def test_a_race_between_blocks_shows_both(self):
        self.assertIn("block (1,0,0) and block (0,0,0)", explore(record("blocks", status=66))["status"])

    def test_a_race_in_a_thrust_call(self):
        seen = explore(record("aliased", source="functor.cu", status=66))
        self.assertRegex(seen["status"], r"first\[0\] .* races with .*first\[0\]")
        self.assertIn(named_lines(HERE / "functor.cu")["read first"], seen["guilty"])

    def test_flights_and_split_barriers(self):
        seen = explore(record("pipeline", source="hopper.cu", flags=("-G", "-arch=sm_90a")))
        self.assertEqual(seen["colors"], ["read", "write", "barrier", "step", "flight"])
        self.assertIn("mbarrier init full[0]: 1 arrival in each phase", seen["tip"])

    def test_a_million_events(self):
        seen = explore(record("busy", "1600"))
        self.assertIn("1,024,000 events", seen["status"])
        self.assertEqual(seen["colors"], ["read", "write", "barrier"])
        self.assertEqual(seen["steps"], ["Steps 1 to 60 of 8,000.", "", "Steps 2,001 to 6,000 of 8,000."])
        self.assertLess(seen["drawn when fitted"], 100_000)

    def test_it_needs_nothing_outside_itself(self):
        ask(record("clean"), "--html", "alone.html")
        self.assertNotRegex((SCRATCH / "alone.html").read_text(), r"https?://|\bsrc=|\bhref=|@import")
