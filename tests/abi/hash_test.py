"""The hash of the ABI follows what generated code and the runtime share, and nothing else."""
import os
import shutil
import unittest
from pathlib import Path

from harness import RACY, WARPSAN, CommandTest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(WARPSAN).parents[1]
BUILT_HASH = (BUILD / "lib/warpsan/abi_hash").read_text()


class Hash(CommandTest):
    def hash_of(self, checkout: Path) -> str:
        self.execute(os.environ["CMAKE"], f"-DROOT={checkout}", "-DCLANG=clang++-19", "-DCXX_OUTPUT=hash.cpp",
                     "-DTEXT_OUTPUT=hash", "-P", ROOT / "tools/abi_hash/compute.cmake")
        return (self.folder / "hash").read_text()

    def test_changes_with_each_shared_part_only(self) -> None:
        copy = self.folder / "another place"
        for folder in ("emu", "detectors", "thrust_shim"):
            shutil.copytree(ROOT / folder, copy / folder)

        def hash_after_editing(*names: str) -> str:
            for name in names:
                (copy / name).write_text((copy / name).read_text() + "\n")
            return self.hash_of(copy)

        hashes = [hash_after_editing("detectors/session/run.cpp", "emu/api/streams.cpp")]
        self.assertEqual(hashes, [BUILT_HASH])
        for name in ("emu/abi/records.h", "detectors/access/inlined.cpp", "detectors/shadow/cell.h",
                     "emu/include/vector_types.h", "thrust_shim/include/warpsan/thrust/runtime.h"):
            hashes.append(hash_after_editing(name))
        self.assertEqual(len(set(hashes)), len(hashes))

    def test_the_cache_keeps_no_object_across_versions(self) -> None:
        """Packages with fixed timestamps can replace a file by one of the same size and time."""
        parts = self.folder / "lib/warpsan"
        parts.mkdir(parents=True)
        for part in (BUILD / "lib/warpsan").iterdir():
            if part.name != "abi_hash":
                (parts / part.name).symlink_to(part)
        (self.folder / "bin").mkdir()
        command = shutil.copy(WARPSAN, self.folder / "bin")
        self.write("racy.cu", RACY)

        def lowers_with(abi_hash: str) -> bool:
            os.utime(self.write("lib/warpsan/abi_hash", abi_hash), (0, 0))
            done = self.execute(command, "cc", "-v", "-c", "racy.cu", WARPSAN_CACHE_DIR=str(self.folder / "cache"))
            return "warpsan-lower" in done.stderr

        self.assertEqual([lowers_with(digit * 16) for digit in "001"], [True, False, True])


if __name__ == "__main__":
    unittest.main()
