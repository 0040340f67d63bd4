// Asynchronous copies through __pipeline_memcpy_async(). The C++ interface is in <cuda/pipeline>.
#pragma once

#include <cuda_pipeline_primitives.h>
