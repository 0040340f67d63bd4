#include "emu/compiler/debug/source_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include <array>
#include <bit>

#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/mbarrier_init.h"

namespace warpsan::compiler {

namespace dwarf = llvm::dwarf;
using emu::ValueType;
using llvm::DIType;

namespace {

constexpr llvm::StringLiteral kAccessTypes = "warpsan.access_types";

constexpr ValueType kMbarrier = {ValueType::Kind::mbarrier, sizeof(std::uint64_t)};

// A byte offset into an array of `type`. Indices that are not constants are left out, since they skip whole elements.
struct Spot {
  const DIType* type = nullptr;
  std::int64_t offset = 0;
};

// Empty unless `type` is a single number or pointer.
ValueType number_type_of(const DIType* type) {
  using Kind = ValueType::Kind;
  type = without_aliases(type);
  if (type == nullptr) return {};
  if (is_pointer(type) || is_reference(type)) return {Kind::pointer, sizeof(void*)};
  if (type->getName() == "__half") return {Kind::floating, 2};
  if (type->getName() == "__nv_bfloat16") return {Kind::brain_floating, 2};
  const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type);
  const auto size = static_cast<std::uint8_t>(bytes_of(type));
  if (basic == nullptr || size > 8) return {};
  switch (basic->getEncoding()) {
    case dwarf::DW_ATE_float: return {basic->getName() == "__bf16" ? Kind::brain_floating : Kind::floating, size};
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return {Kind::integer, size};
    default: return {Kind::unsigned_integer, size};
  }
}

// The number or pointer that starts at the spot; null if there is none, or if it is in a union.
const DIType* leaf_at(Spot spot) {
  const DIType* type = without_aliases(spot.type);
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (composite != nullptr && type->getTag() == dwarf::DW_TAG_array_type)
    return leaf_at({composite->getBaseType(), spot.offset});
  const auto size = static_cast<std::int64_t>(bytes_of(type));
  if (size == 0) return nullptr;
  const std::int64_t offset = (spot.offset % size + size) % size;
  if (number_type_of(type).size != 0) return offset == 0 ? type : nullptr;
  if (composite == nullptr || type->getTag() == dwarf::DW_TAG_union_type) return nullptr;
  for (const llvm::DINode* element : composite->getElements()) {
    const auto* part = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (part == nullptr || part->isStaticMember() || part->isBitField()) continue;
    if (part->getTag() != dwarf::DW_TAG_member && part->getTag() != dwarf::DW_TAG_inheritance) continue;
    const std::uint64_t inside = offset - part->getOffsetInBits() / 8;
    if (inside >= bytes_of(without_aliases(part->getBaseType()))) continue;
    if (const DIType* leaf = leaf_at({part->getBaseType(), static_cast<std::int64_t>(inside)})) return leaf;
  }
  return nullptr;
}

Spot target_of(const DIType* pointer) {
  pointer = without_aliases(pointer);
  return pointer != nullptr && (is_pointer(pointer) || is_reference(pointer)) ? Spot{pointee_of(pointer)} : Spot{};
}

Spot spot_of(llvm::Value* pointer, const llvm::DataLayout& layout) {
  if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    llvm::MapVector<llvm::Value*, llvm::APInt> indices;
    llvm::APInt offset(64, 0);
    if (!step->collectOffset(layout, 64, indices, offset)) return {};
    const Spot base = spot_of(step->getPointerOperand(), layout);
    return {base.type, base.offset + offset.getSExtValue()};
  }
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer))
    return spot_of(cast->getPointerOperand(), layout);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer))
    return target_of(leaf_at(spot_of(load->getPointerOperand(), layout)));
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(pointer)) {
    const llvm::DISubprogram* callee = call->getCalledFunction() ? call->getCalledFunction()->getSubprogram() : nullptr;
    if (callee == nullptr || callee->getType() == nullptr || callee->getType()->getTypeArray().size() == 0) return {};
    return target_of(callee->getType()->getTypeArray()[0]);
  }
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> known;
    global->getDebugInfo(known);
    return known.empty() ? Spot{} : Spot{known.front()->getVariable()->getType()};
  }
  if (llvm::isa<llvm::Constant>(pointer)) return {};
  const auto declarations = llvm::findDVRDeclares(pointer);
  return declarations.empty() ? Spot{} : Spot{declarations.front()->getVariable()->getType()};
}

// Empty unless all of the bytes are numbers of one type.
ValueType type_of_bytes(Spot spot, std::uint64_t bytes) {
  constexpr std::uint64_t kLongest = 16;
  const ValueType type = number_type_of(leaf_at(spot));
  if (type.size == 0 || bytes > kLongest || bytes % type.size != 0) return {};
  for (std::int64_t at = type.size; at < static_cast<std::int64_t>(bytes); at += type.size) {
    if (number_type_of(leaf_at({spot.type, spot.offset + at})) != type) return {};
  }
  return type;
}

// cuda::barrier's init(), for a barrier that is an mbarrier if it is in shared memory.
bool initialises_barrier(const llvm::Function& callee) {
  return callee.getName().starts_with("_ZN4cuda4initE") && callee.getName().contains("NoCompletion");
}

// The type of the value that a shuffle, match, reduction or atomic is given. CUDA's own functions have no debug
// information, so this reads the demangled signature. The value is the second parameter, after a mask or an address,
// except in the members of cooperative groups, where it is the first.
ValueType type_of_operand(const llvm::Function& callee) {
  using Kind = ValueType::Kind;
  const std::string signature = llvm::demangle(callee.getName().split('.').first);
  const auto [name, parameters] = llvm::StringRef(signature).rsplit('(');
  const auto is_named = [&](llvm::StringRef part) { return name.contains(part); };
  if (is_named("mbarrier_init") || is_named("mbarrier_inval")) return kMbarrier;
  if (llvm::none_of(std::array{"shfl", "__match_", "__reduce_", "atomic"}, is_named)) return {};
  const llvm::StringRef rest = name.contains("::shfl") ? parameters : parameters.split(", ").second;
  const llvm::StringRef type = rest.take_until([](char next) { return next == ',' || next == ')'; });
  if (type == "__half") return {Kind::floating, 2};
  if (type == "__nv_bfloat16") return {Kind::brain_floating, 2};
  if (type == "unsigned int") return {Kind::unsigned_integer, 4};
  return type.starts_with("unsigned long") ? ValueType{Kind::unsigned_integer, 8} : ValueType{};
}

ValueType type_of_access(llvm::Instruction& access) {
  const llvm::DataLayout& layout = access.getDataLayout();
  if (initialises_mbarrier(access)) return kMbarrier;
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&access)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
    if (length == nullptr) return {};
    const ValueType source = type_of_bytes(spot_of(copy->getRawSource(), layout), length->getZExtValue());
    return source.size != 0 ? source : type_of_bytes(spot_of(copy->getRawDest(), layout), length->getZExtValue());
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&access)) {
    const llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && initialises_barrier(*callee)) return kMbarrier;
    if (callee == nullptr || callee->isDeclaration() || callee->getSubprogram() != nullptr) return {};
    return type_of_operand(*callee);
  }
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  if (pointer == nullptr || llvm::isa<llvm::AllocaInst>(pointer->stripPointerCasts())) return {};
  if (!llvm::getLoadStoreType(&access)->isIntegerTy()) return {};
  const std::uint64_t bytes = stored_size(*access.getModule(), llvm::getLoadStoreType(&access));
  const ValueType type = type_of_bytes(spot_of(pointer, layout), bytes);
  // Anything else has been cast on purpose, to get at its bits.
  const bool is_meant = type.is_integer() || type.size == 2;
  return type.size == bytes && is_meant ? type : ValueType{};
}

}  // namespace

const DIType* without_aliases(const DIType* type) {
  while (type != nullptr && llvm::is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                                                dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                                               type->getTag())) {
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  }
  return type;
}

bool is_reference(const DIType* type) {
  return type->getTag() == dwarf::DW_TAG_reference_type || type->getTag() == dwarf::DW_TAG_rvalue_reference_type;
}

bool is_pointer(const DIType* type) { return type->getTag() == dwarf::DW_TAG_pointer_type; }

const DIType* pointee_of(const DIType* type) {
  return without_aliases(llvm::cast<llvm::DIDerivedType>(type)->getBaseType());
}

std::uint64_t bytes_of(const DIType* type) {
  if (type == nullptr) return 0;
  return is_reference(type) ? sizeof(void*) : type->getSizeInBits() / 8;
}

std::vector<const llvm::DIDerivedType*> members_of(const DIType* type) {
  std::vector<const llvm::DIDerivedType*> members;
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (composite == nullptr) return members;
  for (const llvm::DINode* element : composite->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member != nullptr && member->getTag() == dwarf::DW_TAG_member && !member->isStaticMember())
      members.push_back(member);
  }
  return members;
}

void note_access_types(llvm::Function& function) {
  llvm::NamedMDNode* notes = function.getParent()->getOrInsertNamedMetadata(kAccessTypes);
  llvm::LLVMContext& context = function.getContext();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const ValueType type = instruction.getDebugLoc() ? type_of_access(instruction) : ValueType{};
    if (type.size == 0) continue;
    llvm::Constant* code = llvm::ConstantInt::get(llvm::Type::getInt16Ty(context), std::bit_cast<std::uint16_t>(type));
    notes->addOperand(llvm::MDTuple::get(context, {instruction.getDebugLoc(), llvm::ConstantAsMetadata::get(code)}));
  }
}

void drop_access_types(llvm::Module& module) { module.getOrInsertNamedMetadata(kAccessTypes)->eraseFromParent(); }

AccessTypes::AccessTypes(const llvm::Module& module) {
  const llvm::NamedMDNode* notes = module.getNamedMetadata(kAccessTypes);
  if (notes == nullptr) return;
  for (const llvm::MDNode* note : notes->operands()) {
    const auto code = llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(1))->getZExtValue();
    const auto type = std::bit_cast<ValueType>(static_cast<std::uint16_t>(code));
    // All the accesses of a macro are at one place.
    const auto [known, added] = types_.try_emplace(llvm::cast<llvm::DILocation>(note->getOperand(0)), type);
    if (known->second != type) known->second = {};
  }
}

ValueType AccessTypes::at(const llvm::DILocation* location) const {
  const auto noted_at = [&](const llvm::DILocation* at) {
    return types_.lookup(llvm::DILocation::get(at->getContext(), at->getLine(), at->getColumn(), at->getScope()));
  };
  for (const llvm::DILocation* call = location; call != nullptr; call = call->getInlinedAt()) {
    if (noted_at(call) == kMbarrier) return kMbarrier;
  }
  return location != nullptr ? noted_at(location) : ValueType{};
}

}  // namespace warpsan::compiler
