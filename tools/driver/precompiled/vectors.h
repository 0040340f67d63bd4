// Compiled once for each set of flags, and loaded for sources that begin by including Thrust's device_vector.
#include <warpsan/prelude.h>

#include <thrust/device_vector.h>
