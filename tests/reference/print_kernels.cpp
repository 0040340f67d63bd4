// Writes a CUDA file of random kernels, which is a family of programs for compare.cu.
//
//   print_kernels FIRST_SEED COUNT FILE
#include <fstream>
#include <iostream>

#include "tests/reference/kernel.h"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: print_kernels FIRST_SEED COUNT FILE\n";
    return 2;
  }
  const std::uint64_t first = std::stoull(argv[1]), end = first + std::stoull(argv[2]);
  std::ofstream file(argv[3]);
  file << "#include \"tests/reference/compiled.cuh\"\n\n";
  for (std::uint64_t seed = first; seed < end; ++seed) file << source_of(reference::generate_kernel(seed)) << '\n';
  file << "std::map<std::uint64_t, const void*> reference::compiled_kernels() {\n  return {\n";
  for (std::uint64_t seed = first; seed < end; ++seed) file << "    {" << seed << ", (void*)kernel_" << seed << "},\n";
  file << "  };\n}\n";
  if (file.flush()) return 0;
  std::cerr << "print_kernels: cannot write " << argv[3] << '\n';
  return 1;
}
