// CCCL decides here which compiler it has, and would take __NVCC__ as a promise of nvcc's built-in functions and
// pragmas.
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
