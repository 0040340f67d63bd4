// CUB reaches this header through Thrust, and uses nothing in it. The stand-alone occupancy calculator (cudaOcc*) is
// left undeclared, so that a program that calls it is told that warpsan lacks it.
#pragma once

#include <cuda_runtime.h>
