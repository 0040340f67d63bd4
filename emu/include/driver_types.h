// The types of the CUDA runtime API.
#pragma once

// Programs test for this guard.
#define __DRIVER_TYPES_H__

#include <host_defines.h>
#include <limits.h>
#include <warpsan/api/absent_types.h>
#include <warpsan/api/device_types.h>
#include <warpsan/api/graph_types.h>
#include <warpsan/api/launch_types.h>
#include <warpsan/api/memory_types.h>
