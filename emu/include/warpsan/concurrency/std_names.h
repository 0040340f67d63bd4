// The cuda::std names that libcu++'s synchronisation headers bring with them, and that programs rely on.
#pragma once

#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
