// Programs often include this beside <curand_kernel.h> and use only the device interface. The host library is closed:
// its functions are left undeclared, so that the compiler's complaint names the one that is missing.
#pragma once

#include <cuda_runtime.h>

typedef enum curandStatus { CURAND_STATUS_SUCCESS = 0 } curandStatus_t;
