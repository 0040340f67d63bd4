#include "emu/compiler/vectorise/warp_frame.h"

#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/wide_values.h"

namespace warpsan::compiler {

using emu::WarpHeader;
using llvm::Value;

WarpFrame::WarpFrame(Builder& builder, Value* header)
    : builder_(builder),
      header_(header),
      first_lane_(field(builder.getPtrTy(), offsetof(WarpHeader, lanes))),
      interleaved_locals_(field(builder.getPtrTy(), offsetof(WarpHeader, interleaved_locals))),
      operands_(field(builder.getPtrTy(), offsetof(WarpHeader, operands))) {}

Value* WarpFrame::field(llvm::Type* type, std::size_t offset) {
  llvm::LoadInst* value =
      builder_.CreateAlignedLoad(type, builder_.CreatePtrAdd(header_, builder_.getInt64(offset)), llvm::Align(8));
  value->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder_.getContext(), {}));
  return value;
}

Value* WarpFrame::thread_index(unsigned which) {
  return field(WideValues::wide_type(builder_.getInt32Ty()),
               offsetof(WarpHeader, thread_index) + which * sizeof(emu::Row));
}

// A read may return rows that lie in the program's own memory, with any alignment.
Value* WarpFrame::load(llvm::Type* scalar, Value* address) {
  return builder_.CreateAlignedLoad(WideValues::wide_type(scalar), address, llvm::Align(1));
}

// The runtime may look at inactive lanes, so they must hold some value and not poison.
void WarpFrame::store(Value* vector, Value* address) {
  builder_.CreateAlignedStore(llvm::isa<llvm::Constant>(vector) ? vector : builder_.CreateFreeze(vector), address,
                              llvm::Align(alignof(emu::WarpOperands)));
}

Value* WarpFrame::load_rows(llvm::Type* scalar, Value* first) {
  llvm::Type* type = WideValues::wide_type(scalar);
  BitString bits(builder_);
  for (unsigned word = 0; 32 * word < type->getScalarSizeInBits(); ++word) {
    Value* row = builder_.CreatePtrAdd(first, builder_.getInt64(word * sizeof(emu::Row)));
    bits.add(load(builder_.getInt32Ty(), row), 32 * word);
  }
  return bits.extract(type, 0);
}

void WarpFrame::store_rows(Value* vector, Value* first) {
  BitString bits(builder_);
  bits.add(vector, 0);
  for (unsigned word = 0; 32 * word < vector->getType()->getScalarSizeInBits(); ++word) {
    store(bits.extract(WideValues::wide_type(builder_.getInt32Ty()), 32 * word),
          builder_.CreatePtrAdd(first, builder_.getInt64(word * sizeof(emu::Row))));
  }
}

llvm::Value* WarpFrame::matrix_register(std::size_t rows, llvm::Value* index) {
  llvm::LoadInst* registers =
      builder_.CreateLoad(builder_.getPtrTy(),
                          builder_.CreatePtrAdd(first_lane_, builder_.getInt64(offsetof(emu::Lane, matrix_registers))));
  registers->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder_.getContext(), {}));
  llvm::Value* offset = builder_.CreateMul(index, builder_.getInt32(sizeof(emu::Row)));
  return builder_.CreatePtrAdd(builder_.CreatePtrAdd(registers, builder_.getInt64(rows)), offset);
}

}  // namespace warpsan::compiler
