// Under __NVCC__, CCCL 2 refuses here to ask a device lambda for its result type. Clang can answer.
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__functional/invoke.h>
#pragma pop_macro("__NVCC__")
