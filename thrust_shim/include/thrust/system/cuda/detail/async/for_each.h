#pragma once

#include <thrust/for_each.h>
#include <warpsan/thrust/async.h>

THRUST_NAMESPACE_BEGIN
WARPSAN_THRUST_ASYNC_ALGORITHM(for_each)
THRUST_NAMESPACE_END
