// The driver API's cuProfilerStart and cuProfilerStop, which are declared with the rest of it.
#pragma once

#include <cuda.h>
