// cuBLAS, in the form that takes a handle.
#pragma once

// Programs test for this guard.
#define CUBLAS_V2_H_

#include <cublas_api.h>
