// One translation unit, so that CUB's headers and the kernels that the tests share are compiled once. Each part also
// builds alone.
#include <cub/cub.cuh>

#include "cub_calls_test.cu"
#include "cub_collectives_test.cu"
#include "cub_rules_test.cu"
