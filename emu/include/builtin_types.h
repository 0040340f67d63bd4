// The types that the CUDA compiler builds in.
#pragma once

#include <driver_types.h>
#include <surface_types.h>
#include <texture_types.h>
#include <vector_types.h>
