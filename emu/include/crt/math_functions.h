// The prelude already gives every .cu file what this header declares.
#pragma once

#include <cuda_runtime.h>
