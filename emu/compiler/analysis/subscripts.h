// What the source's subscripts say about an address, beyond its value.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Value.h>

#include <cstdint>

namespace warpsan::compiler {

// Whether the address adds an unsigned 32-bit index, which cannot be negative, to a pointer.
bool has_unsigned_index(const llvm::Value* address);

// A subscript of an array that is itself an element of an array, such as j in a[i][j].
struct RowSubscript {
  llvm::Value* index;  // an i64
  std::uint64_t extent;
};

// Those that pick the very element at `address`, and are not constants within their rows. Arithmetic on a pointer to
// an element, as in (&a[0][0])[k], is no subscript of a row.
llvm::SmallVector<RowSubscript, 2> row_subscripts_of(llvm::Value* address);

}  // namespace warpsan::compiler
