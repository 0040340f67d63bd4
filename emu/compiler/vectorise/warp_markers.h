// The calls that prepare-warp-forms leaves in a lane's code, each for something that vectorise knows how to do for a
// whole warp. Nothing defines them. Their attributes tell the optimiser no more and no less than is true.
#pragma once

#include <optional>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

enum class WarpMarker : std::uint8_t {
  first_lane,    // () -> Lane*, of the warp
  lane_id,       // () -> i32
  thread_index,  // (i32 which) -> i32
  resolve,       // (ptr address) -> Object*
  read,          // (site, object, address, i64 size) -> {i32 origin, i32 words...}
  volatile_read,
  write,        // (site, object, address, i64 size, i32 origin, i32 words...) -> i1, whether the store was made
  atomic,       // (site, object, address, i64 value, i64 expected, op, order) -> i64
  load_local,   // (i32 offset) -> i32, a word of the interleaved locals
  store_local,  // (i32 offset, i32 word)
  primitive,    // (site, op, i32 members, i64 value, i32 selector, i32 width, i32 origin) -> {i64, i32 origin}
  active_mask,  // (site) -> i32
  // This one is in vectorised code, where it stays a call for as long as the optimiser may move it out of a loop.
  pattern,  // (<32 x i64> offsets, i1 repeats) -> {AddressPattern*, i64 lane 0's offset}
};

// The first arguments of the markers of checked accesses.
enum AccessArgument : std::uint8_t { kAccessSite, kAccessObject, kAccessAddress, kAccessOperands };

llvm::CallInst* emit_marker(Builder& builder, WarpMarker marker, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments = {});
std::optional<WarpMarker> marker_called_by(const llvm::Value* value);

// Whether lanes may stop at the instruction, and some go on without the others.
bool is_wait(const llvm::Instruction& instruction);

// Turns the calls of entry points into markers where there is one, and inlines those that can be.
void mark_or_inline_entry_points(llvm::Function& function);

}  // namespace warpsan::compiler
