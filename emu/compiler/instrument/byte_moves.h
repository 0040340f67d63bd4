// Tells the instructions that only move bytes about from those that compute.
//
// SROA, inline PTX and programs themselves pack small values into wider ones with shifts, masks and ors. An undefined
// byte that goes through those is still a copy, and leaves its neighbours defined.
#pragma once

#include <llvm/IR/Instruction.h>

namespace warpsan::compiler {

// Whether some bytes of the result may be an operand's bytes, unchanged.
bool moves_bytes(const llvm::Instruction& instruction);

// Whether the result's bytes may differ in being defined, even if those of each operand do not.
bool combines_values(const llvm::Instruction& instruction);

// The word in `word & ~(ones << position)`, which makes room for a field. Null for any other instruction.
llvm::Value* word_cleared_by(const llvm::Instruction& instruction);

bool has_whole_byte_elements(const llvm::Type* type);

}  // namespace warpsan::compiler
