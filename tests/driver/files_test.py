"""Sources as editors save them get the same verdict, at the same place."""
import unittest
import urllib.parse
from xml.etree import ElementTree

from harness import RACY, CommandTest

COLUMN = RACY.splitlines()[1].index("*word =") + 1


class Files(CommandTest):
    def check(self, name: str, shift: int = 0) -> None:
        done = self.warpsan("run", "--json", "report.json", "--sarif", "report.sarif", "--junit", "report.xml", name,
                            status=66)
        [finding] = self.report()["findings"]
        place = finding["locations"][0]
        self.assertEqual((finding["kind"], place["line"], place["column"]), ("race", 2, COLUMN + shift))
        self.assertTrue((self.folder / place["file"]).samefile(self.folder / name))
        self.assertIn("*word = blockIdx.x;", done.stderr)
        [result] = self.report("report.sarif")["runs"][0]["results"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertTrue((self.folder / urllib.parse.unquote(uri)).samefile(self.folder / name))
        self.assertEqual(len(ElementTree.parse(self.folder / "report.xml").findall(".//failure")), 1)

    def test_windows_line_ends_and_byte_order_mark(self) -> None:
        self.write("a.cu", b"\xef\xbb\xbf" + RACY.replace("\n", "\r\n").encode())
        self.check("a.cu")

    def test_latin_1_and_tabs(self) -> None:
        before = "\t/* größe <&> */\t"
        self.write("a.cu", RACY.replace("__global__", before + "__global__").encode("latin-1"))
        self.check("a.cu", shift=len(before))

    def test_awkward_paths_and_links(self) -> None:
        self.write("mes données/実験 #1 & $x.cu", RACY)
        (self.folder / "it's linked").symlink_to("mes données")
        self.check("it's linked/実験 #1 & $x.cu")

    def test_utf_16_is_refused_by_name(self) -> None:
        self.write("a.cu", RACY.encode("utf-16"))
        self.assertIn("UTF-16", self.warpsan("run", "a.cu", status=65).stderr)


if __name__ == "__main__":
    unittest.main()
