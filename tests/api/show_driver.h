// Printing for the programs that call the driver API.
#pragma once

#include <cuda.h>

#include "show.h"

inline void show(const char* call, CUresult result) {
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  std::printf("%s: %s\n", call, name);
}

// Prints an expression and its value.
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
