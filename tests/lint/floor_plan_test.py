"""tools/check-floor-plan, on a small tree of its own."""
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools/check-floor-plan"
TREE = {
    "docs/architecture.md": "## The floor plan\n\n| Folder | Holds |\n| --- | --- |\n| `emu/{low, high}` | `x` |\n"
                            "| `detectors/report`, `detectors/include` | |\n| `detectors/CHECK` | |\n",
    "detectors/report/kinds.def": 'WARPSAN_OPTIONAL_CHECK(nan, "nan", "", "nan", "")\n',
    "detectors/include/warpsan/public.h": "",
    "detectors/nan/nan.cpp": '#include "emu/high/high.h"\n#include <warpsan/public.h>\n',
    "emu/low/low.h": "#include <vector>\n",
    "emu/low/CMakeLists.txt": "add_library(low STATIC low.cpp)\n",
    "emu/high/high.h": '#include "emu/low/low.h"\n',
    "emu/high/CMakeLists.txt": "warpsan_runtime_part(high\n  SOURCES high.cpp\n  USES low)\n",
}


class FloorPlan(unittest.TestCase):
    def faults(self, changes):
        with tempfile.TemporaryDirectory() as root:
            for name, text in (TREE | changes).items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            done = subprocess.run([TOOL, root], stdout=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1 if done.stdout else 0)
        return done.stdout

    def test_includes_that_go_up_pass(self):
        self.assertEqual(self.faults({}), "")

    def test_an_include_that_goes_down_fails_however_it_is_spelled(self):
        for include, file in [('"emu/high/high.h"', "emu/high/high.h"), ('"../high/high.h"', "emu/high/high.h"),
                              ("<warpsan/public.h>", "detectors/include/warpsan/public.h")]:
            self.assertEqual(self.faults({"emu/low/low.h": f"\n#include {include}\n"}),
                             f"emu/low/low.h:2: emu/low may not include {file}\n")

    def test_a_link_that_goes_down_fails(self):
        lists = "add_library(low STATIC low.cpp)\ntarget_link_libraries(low PRIVATE high)\n"
        self.assertIn("low may not link high", self.faults({"emu/low/CMakeLists.txt": lists}))

    def test_the_plan_and_the_tree_must_have_the_same_folders(self):
        self.assertIn("emu/new/new.cpp: its folder is not in", self.faults({"emu/new/new.cpp": ""}))
        self.assertIn("no folder detectors/gone",
                      self.faults({"detectors/report/kinds.def": "WARPSAN_OPTIONAL_CHECK(gone, ...)\n"}))


if __name__ == "__main__":
    unittest.main()
