// Two spellings that nvcc accepts, and that clang refuses before any flag or header could help:
//
//   kernel << <grid, block >> > (...)          a launch's brackets with spaces in them, as some formatters leave them
//   asm("mov.u32 %0, %laneid;" : "=r"(lane))   a register with one percent sign where there are operands
//
// A file that fails to compile is tried again as a copy with these mended. Lines stay where they were.
#pragma once

#include <string>

namespace warpsan::driver {

std::string respell_for_clang(std::string source);

}  // namespace warpsan::driver
