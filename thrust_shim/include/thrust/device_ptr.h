// With NVIDIA's back end this header brings others, so programs use them without asking.
#pragma once

#include_next <thrust/device_ptr.h>

// Only now, since they need the pointer's own headers to be complete.
#include <thrust/distance.h>
#include <thrust/fill.h>
#include <thrust/generate.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/transform.h>
#include <thrust/uninitialized_fill.h>
#include <thrust/zip_function.h>
