#pragma once

#include <thrust/scan.h>
#include <warpsan/thrust/async.h>

THRUST_NAMESPACE_BEGIN
WARPSAN_THRUST_ASYNC_ALGORITHM(exclusive_scan)
THRUST_NAMESPACE_END
