// One translation unit, so that Thrust's headers and the kernels that the tests share are compiled once. Each part also
// builds alone.
#include <thrust/device_vector.h>

#include "algorithms_test.cu"
#include "disguises_test.cu"
#include "host_test.cu"
#include "long_ranges_test.cu"
#include "policies_test.cu"
#include "preconditions_test.cu"
#include "reports_test.cu"
#include "vector_sizes_test.cu"
