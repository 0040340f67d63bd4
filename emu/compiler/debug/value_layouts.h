// The numbers that some bytes consist of.
#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Type.h>

#include <vector>

#include "emu/abi/debug_records.h"

namespace warpsan::compiler {

// Longer values are not described, and a trace does not show them.
constexpr std::uint64_t kLongestLayout = 64;

// By rising offset. Empty if they are not known.
using ValueLayout = std::vector<emu::ValueField>;

// The type of all the numbers if they have one and fill the bytes. Otherwise empty.
emu::ValueType common_type_of(const ValueLayout& layout, std::uint64_t bytes);

// For `__half`, `__nv_bfloat16` and the 8-bit floats, by the name of their struct. Otherwise empty.
emu::ValueType small_float_named(llvm::StringRef name);
emu::ValueType small_float_like(const llvm::Type& type);

// Of the first bytes of an array of `element`. For memory that has no debug information, so integers count as signed.
ValueLayout layout_of(llvm::Type& element, std::uint64_t bytes, const llvm::DataLayout& data);

}  // namespace warpsan::compiler
