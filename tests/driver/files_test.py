"""Sources as editors save them get the same verdict, at the same place."""
import unittest
import urllib.parse
from xml.etree import ElementTree

from harness import RACY, CommandTest

COLUMN = RACY.splitlines()[1].index("*word =") + 1

AWKWARD = """// Each kernel has a race, on a line whose text is awkward to take apart.
__global__ void accents(int* a) {
  /* größe, «é» */ a[sizeof("é»") - 3] = blockIdx.x;  // années
}
__global__ void /* clé */ brackets(int* a) {
  a['('] += 1;
}
__global__ void slashes(int* a) {
  /* a//b */ a[2] = blockIdx.x;
}
__global__ void continued(int* a) { /* a comment
  that isn't closed until "here */ (a + 1)[2] = blockIdx.x;
}
int main() {
  int* a;
  cudaMalloc(&a, 256);
  cudaMemset(a, 0, 256);
  for (auto kernel : {accents, brackets, slashes, continued}) kernel<<<2, 1>>>(a);
  cudaDeviceSynchronize();
}
"""
# The fingerprints, lines and columns (in characters) of the first release. Users' baselines hold such fingerprints,
# so these stay even where a better column could be found.
RELEASED = {"72dd1199d9e5d8b2": (3, 20), "a126f351d7a114f3": (6, 6), "a8e1e5a0ff5f9800": (9, 0),
            "1825f8f2945b5bb9": (12, 36)}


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

    def test_released_fingerprints_and_columns_hold_in_either_encoding(self) -> None:
        for encoding, byte_column, quoted in (("utf-8", 25, '"é»"'), ("latin-1", 20, '"\ufffd\ufffd"')):
            with self.subTest(encoding):
                self.write("a.cu", AWKWARD.encode(encoding))
                self.warpsan("run", "--json", "report.json", "a.cu", status=66)
                places = {each["fingerprint"]: each["locations"][0] for each in self.report()["findings"]}
                self.assertEqual({key: (place["line"], place["character"]) for key, place in places.items()}, RELEASED)
                accented = places["72dd1199d9e5d8b2"]
                self.assertEqual((accented["column"], accented["length"]), (byte_column, 19))
                self.assertIn(quoted, accented["source"])

    def test_utf_16_options_are_refused_by_name(self) -> None:
        self.write("a.cu", RACY)
        for option, text in (("--config", "seed = 1"), ("--suppressions", "race"), ("--options-file", "-DN=1")):
            with self.subTest(option):
                self.write("saved.txt", text.encode("utf-16"))
                done = self.warpsan("run", option, "saved.txt", "a.cu", status=64)
                self.assertRegex(done.stderr, "saved.txt.*UTF-16")

    def test_awkward_paths_and_links(self) -> None:
        self.write("mes données/実験 #1 & $x.cu", RACY)
        (self.folder / "it's linked").symlink_to("mes données")
        self.check("it's linked/実験 #1 & $x.cu")

    def test_utf_16_is_refused_by_name(self) -> None:
        self.write("a.cu", RACY.encode("utf-16"))
        self.assertIn("UTF-16", self.warpsan("run", "a.cu", status=65).stderr)


if __name__ == "__main__":
    unittest.main()
