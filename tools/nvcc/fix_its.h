// Fix-its for code that nvcc accepts, and that clang refuses whatever its flags and headers. When a file fails to
// compile, the driver applies these to a copy and compiles that, and repeats until it compiles or no fix-it applies. No
// fix-it adds or removes a line, so reports keep the user's line numbers.
//
//   kernel << <grid, block >> > (...)           a launch's brackets with spaces in them, as some formatters leave them
//   kernel<<<{x, y}, {32, 8}>>>(...)            its dimensions in braces
//   asm("mov.u32 %0, %laneid;" : "=r"(lane))    a register with one percent sign where there are operands
//   #define UNROLL #pragma unroll               a pragma as the body of a macro
//   __shared__ Point tile[32];                  a shared variable with a constructor, which nvcc never runs
//   __shared__ alignas(16) char bytes[64];      alignas among the specifiers
//   __device__ __shared__ int n;                __device__ on a local shared variable
//   void scale(__device__ float* data)          a memory space on a parameter
//   extern __shared__ int tile[32];             extern on a shared variable that has a size, which nvcc drops
//   int Grid::size() { ... }                    a function whose declarations differ in __host__ and __device__
//   __host__ __device__ void log() { ... }      such a function that calls host code, if no kernel reaches it
//   BOTH int twice(int x) { ... }               where BOTH is __host__ __device__ only if __CUDA_ARCH__ is defined
//   template <class T> __global__ void k(...)   whose body compiles only where __CUDA_ARCH__ is defined
//   constexpr int f() { std::vector<int> v; }   a variable that is not literal, in a member of a template
//   constexpr void clear() { impl.clear(s); }   host code, where a __device__ template has the callee's name
//   virtual ~Shape() {}                         an unmarked destructor in a class that device code constructs
//   (unsigned)pointer % 16                      a cast of a pointer to a narrower integer
//   int counts[n] = {0};                        an initialiser for an array whose length is not a constant
//   untyped + 4, end - untyped, ++untyped       arithmetic on void*
//   pointer > 0, pointer == '\0'                a pointer compared with a zero that is no pointer
//   Cast<T>::apply<4>(to, from)                 a member template of a dependent type, without the word `template`
//   return decode(entry);                       a member function of a dependent base, without this->
//   auto made = T::type(1);                     a dependent type, without the word `typename`
//   if constexpr (this->is_wide)                a static member, named through an object in a constant expression
//   decltype(device_function())                 in a host function
//   case 1: int n = 0; break; case 2:           a jump past an initialised variable
//   child<<<1, 1>>>(), cudaMalloc(&p, 4)        in device code, and a kernel's address there
//   main() { ... }                              no return type
//   #pragma unroll                              where no loop follows, or twice
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/nvcc/clang_command.h"
#include "tools/nvcc/diagnostics.h"

namespace warpsan::nvcc {

// `source` is the text that clang last read as `file`, and `errors` are those that it then reported. The first four
// fix-its above need no error: they are found from the tokens alone.
std::string apply_fix_its(std::string_view source, const std::string& file = {},
                          const std::vector<Diagnostic>& errors = {}, Side side = Side::device);

}  // namespace warpsan::nvcc
