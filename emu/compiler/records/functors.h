// The pass find-functors. A library's kernel, such as the one behind Kokkos::parallel_for, has the same name whatever
// it runs. What the user knows it by is the functor or lambda among its template arguments.
#pragma once

#include "emu/compiler/analysis/reach.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Where the functor's call operator is defined. Empty unless that is in another file than the kernel.
Declaration find_functor(llvm::Function& kernel, Reach& reach);

}  // namespace warpsan::compiler
