"""The HTML page, used as a person would in headless Chromium and Firefox."""
import functools
import json
import re
import shutil
import unittest

from browsers import Chromium, Firefox
from programs import ROOT, SCRATCH, WARPSAN, execute, named_lines
from recordings import HERE, LINE, ask, query, record

# What the picture marks, as the page itself holds it.
MARKS = """picture.marks.map((mark) => ({
  line: mark.block.siteOf(mark.index).line, kind: mark.block.siteOf(mark.index).kind, object: mark.object,
  offset: mark.offset, exact: mark.exact, others: mark.others.length, inView: picture.dotOf(mark).isInView,
  index: mark.index, text: mark.block.describe(mark.index), title: mark.block.title}))"""
COLORS = """(() => {
  const {canvas} = picture;
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const drawn = new Set(new Uint32Array(pixels.buffer));
  return ["read", "write", "atomic", "warp", "barrier", "race", "step", "flight"].filter(
      (name) => drawn.has(parseInt("ff" + themeColor(name).match(/\\w\\w/g).reverse().join(""), 16)));
})()"""
CALLS = """(() => {
  const [pen, calls] = [picture.canvas.getContext("2d"), []];
  pen.%s = (first) => calls.push(first);
  picture.redraw();
  delete pen.%s;
  return calls;
})()"""


@functools.cache
def page_of(trace):
    ask(trace, "--html", trace.with_suffix(".html"))
    return trace.with_suffix(".html")


@functools.cache
def sample(name, *options):
    source, trace = ROOT / "samples" / name, SCRATCH / f"{name.replace('/', '-')}.trace"
    flags = " ".join(re.findall(r"(?m)^// flags: (.*)$", source.read_text())).split()
    execute(WARPSAN, "run", "--trace", trace, *options, *flags, source, status=None)
    return trace


def findings_in(trace):
    return json.loads(query(trace, "SELECT value FROM run WHERE key = 'report'")[0][0])["findings"]


class PageTest(unittest.TestCase):
    make_browser = Chromium

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.make_browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, trace, **size):
        self.browser.open(page_of(trace), **size)

    def text(self, name):
        return self.browser.value(f"byId('{name}').textContent")

    def texts(self, selector):
        return self.browser.value(f"[...document.querySelectorAll('{selector}')].map((each) => each.textContent)")

    def lines(self, kind):
        return self.browser.value(f"[...document.querySelectorAll('#source .{kind}')].map((e) => +e.dataset.line)")

    def written(self):
        return self.browser.value(CALLS % ("fillText", "fillText"))

    def press_button(self, selector):
        self.browser.click(*self.browser.value(f"""(() => {{
          const button = document.querySelector('{selector}');
          button.scrollIntoView({{block: "nearest"}});
          const box = button.getBoundingClientRect();
          return [box.left + 12, box.top + box.height / 2];
        }})()"""))
        self.browser.wait_until("picture.canvas.ariaBusy === 'false'")

    def choose_finding(self, index):
        self.press_button(f"#findings button:nth-child({index + 1})")
        return self.browser.value(MARKS)

    def on_screen(self, point):
        return self.browser.value(f"""(([x, y], box) => [box.left + x, box.top + y])(
            {point}, picture.canvas.getBoundingClientRect())""")


class Findings(PageTest):
    def check_mark(self, trace, finding, location, mark):
        self.assertEqual((mark["line"], mark["exact"], mark["inView"]), (location["line"], True, True))
        words = location["label"] or location["note"]
        for actor in re.findall(r"block \(\S+\), thread \([\d,]+\)|the \w+ range at position \d+", words):
            self.assertIn(actor, re.sub(r" \(rank.*?\)\)", "", mark["text"]))
        if "object_bytes" not in finding["details"]:
            return
        (name, size, line), = query(trace, f"""SELECT name, size, line FROM objects JOIN sites ON sites.id = site
                                               WHERE objects.id = {mark['object']}""")
        made = next(each for each in finding["locations"] if each["role"] in ("allocation", "declaration"))
        self.assertEqual((name, str(size), line),
                         (finding["details"].get("variable"), finding["details"]["object_bytes"], made["line"]))
        self.assertEqual(str(mark["offset"]), finding["details"].get("offset", str(mark["offset"])))

    def test_the_marks_agree_with_the_report_of_every_sample(self):
        sources = [each for each in (ROOT / "samples/faults").glob("*.cu") if not each.stem.endswith("_fixed")]
        self.assertGreater(len(sources), 6)
        for source in sources:
            trace = sample(f"faults/{source.name}")
            self.open(trace)
            self.assertTrue(findings_in(trace), source.name)
            for index, finding in enumerate(findings_in(trace)):
                with self.subTest(sample=source.name, finding=finding["message"]):
                    guilty = [each for each in finding["locations"]
                              if each["role"] in ("read", "write", "atomic", "barrier")]
                    marks = self.choose_finding(index)
                    for location, mark in zip(guilty, marks, strict=True):
                        self.check_mark(trace, finding, location, mark)
                    if finding["kind"] == "race" and marks[0]["title"] == marks[1]["title"]:
                        self.assertLess(marks[1]["index"], marks[0]["index"], "it conflicts with an earlier access")
                    self.assertEqual("races with" in self.text("status"), finding["kind"] == "race")

    def test_a_stored_trace_of_version_1(self):
        self.open(shutil.copyfile(HERE / "version_1.trace", SCRATCH / "old.trace"))
        self.assertEqual([(mark["kind"], mark["offset"]) for mark in self.browser.value(MARKS)],
                         [("write", 128), ("read", 128)])

    def test_without_sightings_the_allocation_still_decides(self):
        trace = shutil.copyfile(sample("faults/argsort.cu"), SCRATCH / "unsighted.trace")
        query(trace, "DELETE FROM sightings")
        query(trace, "UPDATE sites SET role = NULL")
        self.open(trace)
        (order,), = query(trace, "SELECT objects.id FROM objects JOIN sites ON sites.id = site WHERE line = 13")
        self.assertEqual([mark["object"] for mark in self.browser.value(MARKS)], [order, order])

    def test_other_kinds_and_copies(self):
        line, trace = named_lines(HERE / "findings.cu"), record(source="findings.cu", status=66)
        self.open(trace)
        marks = {finding["locations"][0]["line"]: self.choose_finding(index)
                 for index, finding in enumerate(findings_in(trace))}
        self.assertRegex(marks[line["unwritten"]][0]["text"], r"read table\[13\].*\nby block \(1,0,0\)")
        self.assertIn("write cells[4]", marks[line["local"]][0]["text"])
        self.assertEqual(marks[line["long copy"]][0]["title"], "cudaMemcpy, stream default")
        copy, kernel = marks[line["racing copy"]]
        self.assertRegex(copy["text"], r"read bytes 0 to 15 of #2 .*\nby cudaMemcpyAsync, stream \d")
        self.assertEqual(kernel["line"], line["kernel write"])
        self.assertIn("#4", self.texts("#memory b"), "only a copy touches it")

    def test_a_divergent_barrier_has_all_its_lanes_marked(self):
        self.open(sample("faults/divergent_barrier.cu"))
        self.assertEqual([mark["others"] for mark in self.browser.value(MARKS)], [32, 32])

    def test_each_launch_has_its_own_heading(self):
        self.open(sample("faults/unordered_streams.cu"))
        headings = [text for text in self.written() if text and not text.startswith("warp")]
        self.assertEqual(headings[:7], ["launch 1, 'produce', stream 1, block (0,0,0)", "line", "5",
                                        "launch 2, 'consume', stream 2, block (0,0,0)", "line", "9", "9"])

    def test_a_nan_and_a_wait_that_never_passes(self):
        self.open(sample("debugging/attention.cu", "--nan"))
        self.assertIn("thread (3,0,0)", self.browser.value(MARKS)[0]["text"])
        self.open(record("starved", source="hopper.cu", flags=("-G", "-arch=sm_90a"), status=66))
        self.assertIn("full[0], phase 0: never passed; 16 bytes pending", self.browser.value(MARKS)[1]["text"])

    def test_access_patterns_are_beside_the_source(self):
        self.open(sample("debugging/transpose.cu", "--access-patterns"))
        self.assertEqual(self.texts("#source .guilty .wasteful"),
                         ["shared read: 32-way bank conflict, 1,024 wavefronts (32 needed), 32 lanes"])
        self.assertEqual(self.browser.value(MARKS)[0]["others"], 32)

    def test_flights_and_ranks(self):
        self.open(record("pipeline", source="hopper.cu", flags=("-G", "-arch=sm_90a")))
        self.assertLessEqual({"step", "flight"}, set(self.browser.value(COLORS)))
        self.assertEqual(self.browser.value("[...picture.flightLines()].map(({ends: [a, b]}) => a[0] < b[0])"),
                         [True] * 4)
        self.open(record("cluster", source="hopper.cu", flags=("-G", "-arch=sm_90a")))
        self.assertIn("block (3,0,0) (rank 1 of cluster (1,0,0))", self.texts("#block option"))

    def test_a_million_events(self):
        self.open(record("busy", "1600"))
        self.assertIn("1,024,000 events", self.text("status"))
        self.assertEqual(self.browser.value(COLORS), ["read", "write", "barrier"])
        self.assertEqual(self.text("steps"), "Steps 1 to 60 of 8,000.")
        self.press_button("#fit")
        self.assertEqual(self.text("steps"), "")
        self.assertLess(len(self.browser.value(CALLS % ("fillRect", "fillRect"))), 100_000)

    def test_it_needs_nothing_outside_itself(self):
        self.assertNotRegex(page_of(record("clean")).read_text(), r"https?://|\bsrc=|\bhref=|@import")


class UseInChromium(PageTest):
    def setUp(self):
        self.open(record("race", status=66))

    def view(self):
        return self.browser.value("picture.view")

    def test_a_race_in_a_block(self):
        self.assertIn("data race on shared variable 'cells[", self.text("findings"))
        self.assertRegex(self.text("marks"), r"(cells\[\d\]\[\d+\]) .*\1 ")
        self.assertEqual(self.lines("guilty"), [LINE["race write"], LINE["race read"]])
        self.assertIn("</script><!-- line: race write", self.text("source"))
        self.assertEqual(self.browser.value(COLORS), ["read", "write", "race"])
        self.assertEqual(self.texts("#memory b"), ["cells", "data"])

    def test_a_small_screen_shows_the_whole_report_and_a_warps_values(self):
        self.assertTrue(self.browser.value("""(({scrollWidth, clientWidth, scrollHeight, clientHeight}) =>
            scrollWidth <= clientWidth && scrollHeight <= clientHeight)(byId("report"))"""))
        self.assertLess(self.browser.value("byId('report').getBoundingClientRect().bottom"), 680)
        self.assertGreaterEqual(sum(text.startswith("cells[") for text in self.written()), 64)

    def test_the_keyboard_moves_and_reads_the_picture(self):
        for _ in range(20):
            if self.browser.value("document.activeElement.id") != "picture":
                self.browser.press("Tab")
        self.assertRegex(self.text("cursor"), rf"write cells.* at line {LINE['race write']} .* warp 1, lane 0")
        self.browser.press("ArrowDown")
        self.browser.press("ArrowRight")
        self.assertRegex(self.text("cursor"), rf"read cells.* at line {LINE['race read']} .* warp 1, lane 1$")
        self.browser.press("Enter")
        self.assertEqual(self.lines("picked"), [LINE["race read"]])
        self.browser.press("PageDown")
        self.assertIn("warp 1, lane 31", self.text("cursor"))
        self.assertEqual(self.view()["row"] + self.view()["rows"], 64)
        self.browser.press("m")
        self.assertIn("warp 1, lane 0", self.text("cursor"))
        self.browser.press("0")
        self.assertEqual(self.view()["rows"], 64)

    def test_a_dot_is_easy_to_point_at(self):
        self.press_button("#fit")
        x, y = self.on_screen("picture.dotOf(picture.marks[1]).at")
        self.browser.mouse(("move", x + 5, y - 8))
        self.browser.wait_until("!byId('tip').hidden")
        self.assertEqual(self.text("tip"), self.browser.value(MARKS)[1]["text"])
        self.browser.click(x + 5, y - 8)
        self.assertEqual(self.lines("picked"), [LINE["race read"]])

    def test_zooming_keeps_the_race(self):
        self.press_button("#fit")
        for _ in range(3):
            self.press_button("#zoom-in")
        self.assertEqual(self.view()["rows"], 12)
        self.assertEqual([mark["inView"] for mark in self.browser.value(MARKS)], [True, False])
        x, y = self.on_screen("picture.dotOf(picture.marks[1]).at")
        self.browser.click(x, y + 4)
        self.assertTrue(self.browser.value(MARKS)[1]["inView"], "the dot at the edge leads to the other access")

    def test_a_drag_is_no_click(self):
        before, (x, y) = self.view(), self.on_screen("[300, 300]")
        self.browser.mouse(("move", x, y), ("down", x, y), ("move", x, y - 30), ("move", x, y - 60), ("up", x, y - 60))
        self.assertGreater(self.view()["row"], before["row"])
        self.assertEqual(self.lines("picked"), [])

    def test_the_wheel_zooms_unless_the_page_scrolls(self):
        self.browser.scroll(*self.on_screen("[300, 200]"), -120)
        self.browser.wait_until("picture.view.rows < 32")
        self.open(record("race", status=66), width=600)
        start = self.browser.value("(picture.canvas.scrollIntoView(), scrollY)")
        before = self.view()
        self.browser.scroll(*self.on_screen("[300, 200]"), -120)
        self.browser.wait_until(f"scrollY < {start}")
        self.assertEqual(self.view(), before)

    def test_the_dark_theme(self):
        paper = "getComputedStyle(byId('lanes')).backgroundColor"
        self.assertEqual(self.browser.value(paper), "rgb(255, 255, 255)")
        self.press_button("#theme")
        self.assertEqual(self.browser.value(paper), "rgb(28, 34, 41)")
        self.assertEqual(self.browser.value(COLORS), ["read", "write", "race"])


class UseInFirefox(UseInChromium):
    make_browser = Firefox
