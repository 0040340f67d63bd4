"""A project's own copy of CUB is held to the contracts, also where the program reaches it by a relative path."""
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
#include "third_party/cub/device/device_adjacent_difference.cuh"
#include <cub/device/device_adjacent_difference.cuh>
int main() {
  int* items;
  cudaMalloc(&items, 4 * sizeof(int));
  cudaMemset(items, 0, 4 * sizeof(int));
  void* storage = nullptr;
  size_t bytes = 0;
  cub::DeviceAdjacentDifference::SubtractLeftCopy(storage, bytes, items, items, 4);
  cudaMalloc(&storage, bytes);
  cub::DeviceAdjacentDifference::SubtractLeftCopy(storage, bytes, items, items, 4);
}
"""

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree("/usr/include/cub", Path(folder, "third_party/cub"))
    Path(folder, "main.cu").write_text(PROGRAM)
    done = subprocess.run([sys.argv[1], "run", "-Ithird_party", "main.cu"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 66, done.stderr
    assert "main.cu:12:3" in done.stderr and "d_input overlaps d_output" in done.stderr, done.stderr
