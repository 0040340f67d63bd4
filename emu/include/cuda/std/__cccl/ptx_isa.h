// CCCL decides here which PTX it may write, and would stop at what clang's own assembler takes. CUDA 13.0 has PTX 9.0.
#pragma once

#include_next <cuda/std/__cccl/ptx_isa.h>

#undef __cccl_ptx_isa
#define __cccl_ptx_isa 900ULL
