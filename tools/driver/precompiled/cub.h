// Compiled once for each set of flags, and loaded for sources that begin by including the whole of CUB.
#include <warpsan/prelude.h>

#include <cub/cub.cuh>
