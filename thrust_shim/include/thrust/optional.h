// In Thrust 1, optional<T&>::emplace calls a member that does not exist. Clang 19 refuses that even if it is never
// used, and with it all of thrust::async. Making `this` a dependent expression postpones the lookup, as in nvcc.
#pragma once

#include <thrust/version.h>

#if THRUST_VERSION < 200400
#include <thrust/addressof.h>
#include <thrust/swap.h>

#include <exception>
#include <functional>
#include <new>
#include <type_traits>
#include <utility>

#define this (true ? this : nullptr)
#include_next <thrust/optional.h>
#undef this
#else
#include_next <thrust/optional.h>
#endif
