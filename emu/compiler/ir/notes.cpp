#include "emu/compiler/ir/notes.h"

#include <llvm/IR/Dominators.h>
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

bool is_note_of_one_value(const llvm::Value* value) {
  const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value);
  return cast != nullptr && cast->hasMetadata(kNote);
}

llvm::Value* without_notes(llvm::Value* value) {
  while (is_note_of_one_value(value)) value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  return value;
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

bool Note::is_reading(const llvm::Instruction& instruction) {
  const llvm::MDNode* data = instruction.getMetadata(kNote);
  return data != nullptr && kind_in(*data) == Kind::reading;
}

HiddenNotes::HiddenNotes(llvm::Function& function, llvm::function_ref<bool(const llvm::Use&)> stays)
    : function_(function) {
  std::vector<llvm::BitCastInst*> notes = instructions_of<llvm::BitCastInst>(function);
  llvm::erase_if(notes, std::not_fn(is_note_of_one_value));
  // Uses go first, those by other notes included. After that, no value is reached only by way of a note.
  for (llvm::BitCastInst* note : notes) {
    for (llvm::Use& use : llvm::make_early_inc_range(note->uses())) {
      if (stays && stays(use)) continue;
      bypassed_.push_back({use.getUser(), note, use.getOperandNo()});
      use.set(without_notes(note));
    }
  }
  for (llvm::BitCastInst* note : notes) {
    // A note that nothing uses lets go of its value, so that it counts as no use of it. It keeps a constant, because
    // passes replace those use by use, which a value handle would not follow.
    if (!note->use_empty() || llvm::isa<llvm::Constant>(note->getOperand(0))) continue;
    detached_.push_back({note, note->getOperand(0)});
    note->setOperand(0, llvm::PoisonValue::get(note->getType()));
  }
}

// A use that has since been moved, or given another value, stays bypassed. All that it loses is `set variable`.
HiddenNotes::~HiddenNotes() {
  for (const auto& [note, value] : detached_) {
    if (note != nullptr && value != nullptr) llvm::cast<llvm::Instruction>(note)->setOperand(0, value);
  }
  if (bypassed_.empty()) return;
  const llvm::DominatorTree dominators(function_);
  for (const BypassedUse& each : bypassed_) {
    auto* user = llvm::cast_or_null<llvm::Instruction>(each.user);
    if (user == nullptr || each.reading == nullptr || each.operand >= user->getNumOperands()) continue;
    llvm::Use& use = user->getOperandUse(each.operand);
    if (use == without_notes(each.reading) && dominators.dominates(each.reading, use)) use.set(each.reading);
  }
}

}  // namespace warpsan::compiler
