#include "emu/compiler/debug/notes.h"

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kNote = "warpsan.note";

Note::Kind kind_in(const llvm::MDNode& note) {
  return static_cast<Note::Kind>(llvm::mdconst::extract<llvm::ConstantInt>(note.getOperand(0))->getZExtValue());
}

// A pin that returns its argument.
llvm::FunctionCallee identity_for(llvm::Module& module, llvm::Type* type) {
  std::string name = "warpsan.pin.";
  llvm::raw_string_ostream(name) << *type;
  return module.getOrInsertFunction(name, type, type);
}

}  // namespace

llvm::Instruction* Note::emit(llvm::IRBuilderBase& builder) const {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = kind == Kind::reading
                             ? builder.CreateCall(identity_for(module, values.front()->getType()), values)
                             : builder.CreateCall(&declare(module, Marker::pin), values);
  llvm::Metadata* number = llvm::ConstantAsMetadata::get(builder.getInt8(static_cast<std::uint8_t>(kind)));
  call->setMetadata(kNote, llvm::MDNode::get(builder.getContext(), {number, variable}));
  return call;
}

// One value becomes a cast to its own type, and several a struct that nothing uses.
void Note::unpin(llvm::CallInst& call) {
  llvm::MDNode* note = call.getMetadata(kNote);
  if (note == nullptr) return;
  llvm::Instruction* inert = nullptr;
  if (call.arg_size() == 1) {
    inert = new llvm::BitCastInst(call.getArgOperand(0), call.getArgOperand(0)->getType(), "", call.getIterator());
  } else {
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* value : call.args()) types.push_back(value->getType());
    llvm::Value* whole = llvm::PoisonValue::get(llvm::StructType::get(call.getContext(), types));
    for (const llvm::Use& value : call.args())
      whole = inert = llvm::InsertValueInst::Create(whole, value, value.getOperandNo(), "", call.getIterator());
  }
  WARPSAN_CHECK(inert != nullptr);
  inert->setMetadata(kNote, note);
  inert->setDebugLoc(call.getDebugLoc());
  replace(call, inert);
}

std::optional<Note> Note::from(const llvm::Instruction& instruction) {
  const llvm::MDNode* data = instruction.getMetadata(kNote);
  if (data == nullptr) return std::nullopt;
  Note note{.kind = kind_in(*data), .variable = llvm::cast_or_null<llvm::DILocalVariable>(data->getOperand(1))};
  if (llvm::isa<llvm::BitCastInst>(instruction)) note.values = {instruction.getOperand(0)};
  for (const auto* part = llvm::dyn_cast<llvm::InsertValueInst>(&instruction); part != nullptr;
       part = llvm::dyn_cast<llvm::InsertValueInst>(part->getAggregateOperand())) {
    note.values.insert(note.values.begin(), part->getOperand(1));
  }
  return note;
}

}  // namespace warpsan::compiler
