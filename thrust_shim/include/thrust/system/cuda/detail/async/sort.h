#pragma once

#include <thrust/sort.h>
#include <thrust/system/cuda/detail/async/copy.h>
#include <warpsan/thrust/async.h>

THRUST_NAMESPACE_BEGIN
// Thrust's front end turns async::sort into this.
WARPSAN_THRUST_ASYNC_ALGORITHM(stable_sort)
THRUST_NAMESPACE_END
