"""How --cccl finds a version. The versions here are one header each, and the installation is a copy without any."""
import shutil
import unittest
from pathlib import Path

from harness import WARPSAN, CommandTest

PRINTS_VERSION = '#include <cstdio>\n#include <thrust/version.h>\nint main() { printf("%d", THRUST_VERSION); }\n'


class Search(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        prefix = Path(WARPSAN).parent.parent
        for part in ["bin", "lib"]:
            shutil.copytree(prefix / part, self.folder / "warpsan" / part, symlinks=True,
                            ignore=shutil.ignore_patterns("cccl"))
        self.command = self.folder / "warpsan/bin/warpsan"
        for name in ["CONDA_PREFIX", "VIRTUAL_ENV", "CUDA_HOME", "CUDA_PATH", "WARPSAN_CCCL"]:
            self.environment.pop(name, None)
        self.write("a.cpp", PRINTS_VERSION)

    def install(self, folder: str, version: int) -> None:
        self.write(f"{folder}/thrust/version.h", f"#define THRUST_VERSION {version}\n")

    def version(self, *words: str, **variables: str) -> int:
        return int(self.execute(self.command, "run", "a.cpp", *words, status=0, stdin="", **variables).stdout)

    def test_each_place_is_searched_and_the_installation_wins(self) -> None:
        self.install("conda [new]/targets/x86_64-linux/include/cccl", 309901)
        self.install("venv/lib/python3.12/site-packages/cuda/cccl/headers/include", 309902)
        conda, venv = str(self.folder / "conda [new]"), str(self.folder / "venv")
        self.assertEqual(self.version("--cccl", "3", CONDA_PREFIX=conda), 309901)
        self.assertEqual(self.version("--cccl=3", VIRTUAL_ENV=venv), 309902)
        self.install("warpsan/lib/warpsan/cccl/3/include", 300003)
        self.assertEqual(self.version(WARPSAN_CCCL="3", CONDA_PREFIX=conda), 300003)
        self.assertLess(self.version(CONDA_PREFIX=conda), 200000)
        self.assertLess(self.version("--cccl=1", WARPSAN_CCCL="3"), 200000)

    def test_a_toolkit_lends_its_cccl_and_nothing_else(self) -> None:
        self.install("cuda/include", 209904)
        for header in ["cuda_runtime.h", "cuda_runtime_api.h", "cuda.h", "crt/host_config.h", "only_here.h"]:
            self.write(f"cuda/include/{header}", "#error the toolkit's own header\n")
        self.write("a.cpp", '#if __has_include(<only_here.h>)\n#error visible\n#endif\n' + PRINTS_VERSION)
        self.assertEqual(self.version("--cccl=2", CUDA_HOME=str(self.folder / "cuda")), 209904)

    def test_env_passes_the_version_on(self) -> None:
        self.install("warpsan/lib/warpsan/cccl/2/include", 209905)
        script = f'eval "$({self.command} env --cccl 2)" && nvcc a.cpp -o 1 && g++ a.cpp -o 2 && ./1 && ./2'
        self.assertEqual(self.execute("sh", "-c", script).stdout, "209905" * 2)

    def test_only_run_moves_to_the_newest_and_it_says_so(self) -> None:
        self.install("warpsan/lib/warpsan/cccl/3/include", 309906)
        self.write("warpsan/lib/warpsan/cccl/3/include/thrust/iterator/strided_iterator.h", "")
        self.write("a.cpp", "#include <thrust/iterator/strided_iterator.h>\n" + PRINTS_VERSION)
        done = self.execute(self.command, "run", "a.cpp")
        self.assertEqual(done.stdout, "309906")
        self.assertIn("this build uses CCCL 3.99.6", done.stderr)
        self.assertIn("pass --cccl 3", self.execute(self.command, "cc", "a.cpp", status=65).stderr)


if __name__ == "__main__":
    unittest.main()
