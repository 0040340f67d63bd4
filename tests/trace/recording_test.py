"""Filters, the size limit, and traces that are cut short, damaged, old or new."""
import re
import shutil
import signal
import unittest

from programs import ROOT, SCRATCH, build, execute
from recordings import HERE, LINE, ask, query, record


def distinct(options, column):
    return {value for (value,) in query(record("clean", options=options), f"""
        SELECT {column} FROM events JOIN sites ON sites.id = events.site JOIN operations ON operations.id = operation
        LEFT JOIN objects ON objects.id = object WHERE sites.kind IN ('read', 'write', 'atomic')""")}


class Filters(unittest.TestCase):
    def test_each_keeps_only_what_it_names(self):
        self.assertEqual(distinct("trace-kernel=exch*", "operations.name"), {"exchange"})
        self.assertEqual(distinct("trace-block=1", "block"), {1})
        self.assertEqual(distinct("trace-warp=1", "thread"), set(range(32, 64)))
        self.assertEqual(distinct(f"trace-line=scenes.cu:{LINE['drain']}", "line"), {LINE["drain"]})
        self.assertEqual(distinct("trace-variable=tile", "objects.name"), {"tile"})
        self.assertEqual(distinct("trace-variable=out", "operations.name || objects.id"), {"exchange1"})

    def test_every_view_says_that_there_was_one(self):
        for question in ([], ["--warp", 0], ["--element", "tile[0]"], ["--memory"]):
            self.assertIn("only part of the run was recorded: --trace-block 1",
                          ask(record("clean", options="trace-block=1"), *question))

    def test_a_program_built_without_debug_hooks_says_what_is_missing(self):
        text = ask(record("clean", flags=()))
        self.assertIn("0 reads, 0 writes, 0 atomics, 128 barrier arrivals and 28 warp primitives", text)
        self.assertIn("no memory access was recorded in 2 launches: build with -G", text)


class BesideOtherObservers(unittest.TestCase):
    def test_an_optional_check_and_the_recorder_are_on_at_once(self):
        alone, together = record("clean"), record("clean", options="leaks")
        events = "SELECT count(*) FROM events"
        self.assertEqual(query(together, events), query(alone, events))
        self.assertIn("never freed", ask(together))
        self.assertNotIn("never freed", ask(alone))


class Limit(unittest.TestCase):
    def test_what_is_dropped_is_counted(self):
        trace = record("busy", "100", options="trace-limit=200K")
        self.assertLess(trace.stat().st_size, 220 * 1024)
        dropped = re.search(r"dropped ([\d,]+) events and 1 whole operation, starting in launch 1, 'busy'", ask(trace))
        kept = query(trace, "SELECT count(*) FROM events")[0][0]
        self.assertEqual(kept + int(dropped[1].replace(",", "")), 100 * 128 * 5)


class Endings(unittest.TestCase):
    def test_a_crash(self):
        text = ask(record("signal", str(signal.SIGSEGV.value), status=None))
        self.assertIn("384 events", text)
        self.assertIn("did not run to its end", text)

    def test_a_kill_between_launches(self):
        trace = record("signal", str(signal.SIGKILL.value), status=-signal.SIGKILL)
        self.assertIn("the trace was cut short", ask(trace))
        self.assertNotIn("No findings", ask(trace))
        self.assertIn("write tile[3] 103", ask(trace, "--element", "tile[3]"))

    def test_a_kill_in_a_launch(self):
        text = ask(record("killed", status=-signal.SIGXFSZ))
        self.assertRegex(text, r"'?busy'? .* [1-9][\d,]+ events, did not end")
        self.assertIn("the trace was cut short", text)

    def test_a_trap(self):
        self.assertIn("write data[0] 41", ask(record("trap", status=66), "--element", "data[0]"))

    def test_a_file_that_cannot_be_made(self):
        text = execute(build(HERE / "scenes.cu", "-G"), "clean", status=64, WARPSAN_OPTIONS="trace=/dev/null/trace")
        self.assertIn("/dev/null/trace", text)


class Files(unittest.TestCase):
    def copy(self, name):
        return shutil.copyfile(record("clean"), SCRATCH / name)

    def test_one_that_is_missing_or_not_a_trace(self):
        self.assertIn("cannot read 'absent'", ask("absent", status=64))
        for content in (b"", b"text\n" * 100):
            (SCRATCH / "other").write_bytes(content)
            self.assertIn("is not a warpsan trace", ask("other", status=64))

    def test_a_newer_one(self):
        query(self.copy("newer"), "PRAGMA user_version = 3")
        self.assertIn("a version 3 trace, and this warpsan reads versions 1 to 2; use a newer",
                      ask("newer", status=64))

    def test_a_truncated_one(self):
        path = self.copy("truncated")
        path.write_bytes(path.read_bytes()[:path.stat().st_size // 2])
        self.assertIn("damaged", ask(path, status=64))

    def test_one_with_rows_missing(self):
        query(self.copy("hollow"), "DELETE FROM sites")
        self.assertRegex(ask("hollow", "--warp", 0, status=64), r"damaged: site \d+ is missing")

    def test_a_stored_trace_of_version_1(self):
        trace = shutil.copyfile(HERE / "version_1.trace", SCRATCH / "stored")
        self.assertIn("data race on shared variable 'tile[", ask(trace))
        self.assertIn("tile [0] [1]\nvalue 0 1", ask(trace, "--warp", 0, "--lanes", "0-1"))
        self.assertIn("(3,0,0) 0 missing_barrier.cu:8 write tile[3] 3", ask(trace, "--element", "tile[3]"))
        self.assertIn("each block's shared memory", ask(trace, "--memory"))
        self.assertIn("No mbarrier", ask(trace, "--async"))
        ask(trace, "--html", "stored.html", "--perfetto", "stored.json")
        self.assertIn('"pair":true', (SCRATCH / "stored.html").read_text())
        self.assertEqual(trace.read_bytes(), (HERE / "version_1.trace").read_bytes())

    def test_the_manual_names_every_column(self):
        rows = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*)$", (ROOT / "docs/tracing.md").read_text()))
        for table, column in query(record("clean"), """SELECT tables.name, columns.name
                                   FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
                                   WHERE tables.type = 'table' AND columns.name != 'id'"""):
            self.assertIn(f"`{column}`", rows[table], table)
