// Some libraries include this part of NVIDIA's header by name.
#pragma once

#include <cuda_fp16.h>
