#include "emu/compiler/debug/source_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include <array>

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
  if (const ValueType small = small_float_named(type->getName()); small.size != 0) return small;
  if (type->getTag() == dwarf::DW_TAG_enumeration_type)
    return {Kind::integer, static_cast<std::uint8_t>(bytes_of(type))};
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

// Bytes in which no number starts are taken for padding. Empty if there are so many that they must be something else.
ValueLayout layout_at(Spot spot, std::uint64_t bytes) {
  ValueLayout layout;
  std::uint64_t end = 0;
  for (std::uint64_t at = 0; at < bytes && bytes <= kLongestLayout; ++at) {
    const ValueType type = number_type_of(leaf_at({spot.type, spot.offset + static_cast<std::int64_t>(at)}));
    if (type.size == 0) continue;
    if (at + type.size > bytes || at - end >= type.size) return {};
    layout.push_back({static_cast<std::uint8_t>(at), type});
    end = at + type.size;
  }
  return 2 * end > bytes ? layout : ValueLayout();
}

// Null unless the code itself says what the pointer points to.
llvm::Type* element_behind(llvm::Value* pointer) {
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) return step->getResultElementType();
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer->stripPointerCasts());
  if (global == nullptr) return nullptr;
  return global->getValueType()->isArrayTy() ? global->getValueType()->getArrayElementType() : global->getValueType();
}

// An `extern __shared__` array has no debug information, and a buffer of bytes is cast to what it holds.
ValueLayout layout_behind(llvm::Value* pointer, std::uint64_t bytes, const llvm::DataLayout& data) {
  ValueLayout declared = layout_at(spot_of(pointer, data), bytes);
  const ValueType common = common_type_of(declared, bytes);
  if (!declared.empty() && !(common.is_integer() && common.size == 1 && bytes > 1)) return declared;
  llvm::Type* element = element_behind(pointer);
  const bool says_more = element != nullptr && !element->isIntegerTy(8);
  return says_more ? layout_of(*element, bytes, data) : declared;
}

ValueLayout layout_of_copy(const llvm::MemTransferInst& copy) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (length == nullptr) return {};
  const ValueLayout source = layout_behind(copy.getRawSource(), length->getZExtValue(), copy.getDataLayout());
  const ValueLayout destination = layout_behind(copy.getRawDest(), length->getZExtValue(), copy.getDataLayout());
  // A copy through `int4` or the like moves the numbers that its other side is declared to hold.
  const auto has_floats = [](const ValueLayout& layout) {
    return llvm::any_of(layout, [](const emu::ValueField& each) { return !each.type.is_integer(); });
  };
  return source.empty() || (!has_floats(source) && has_floats(destination)) ? destination : source;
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
  if (const ValueType small = small_float_named(type); small.size != 0) return small;
  if (type == "unsigned int") return {Kind::unsigned_integer, 4};
  return type.starts_with("unsigned long") ? ValueType{Kind::unsigned_integer, 8} : ValueType{};
}

ValueType type_of_access(llvm::Instruction& access) {
  const llvm::DataLayout& layout = access.getDataLayout();
  if (initialises_mbarrier(access)) return kMbarrier;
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
  const ValueType type = common_type_of(layout_behind(pointer, bytes, layout), bytes);
  // Anything else has been cast on purpose, to get at its bits.
  const bool is_meant = type.is_integer() || type.size <= 2;
  return type.size == bytes && is_meant ? type : ValueType{};
}

// 0 unless a load or store is known to be aligned to more than its size.
unsigned wide_alignment_of(llvm::Instruction& access) {
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) || access.isVolatile()) return 0;
  const std::uint64_t alignment = llvm::getLoadStoreAlignment(&access).value();
  return alignment > stored_size(*access.getModule(), llvm::getLoadStoreType(&access)) ? alignment : 0;
}

// Wherever it has been inlined.
const llvm::DILocation* place_in_source(const llvm::DILocation& at) {
  return llvm::DILocation::get(at.getContext(), at.getLine(), at.getColumn(), at.getScope());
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
    if (!instruction.getDebugLoc()) continue;
    ValueLayout layout;
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
      layout = layout_of_copy(*copy);
    } else if (const ValueType type = type_of_access(instruction); type.size != 0) {
      layout = {{0, type}};
    }
    const unsigned alignment = wide_alignment_of(instruction);
    if (layout.empty() && alignment == 0) continue;
    const llvm::StringRef bytes(reinterpret_cast<const char*>(layout.data()), layout.size() * sizeof layout.front());
    notes->addOperand(llvm::MDTuple::get(
        context, {instruction.getDebugLoc(), llvm::MDString::get(context, bytes),
                  llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), alignment))}));
  }
}

void drop_access_types(llvm::Module& module) { module.getOrInsertNamedMetadata(kAccessTypes)->eraseFromParent(); }

AccessTypes::AccessTypes(const llvm::Module& module) {
  const llvm::NamedMDNode* notes = module.getNamedMetadata(kAccessTypes);
  if (notes == nullptr) return;
  for (const llvm::MDNode* note : notes->operands()) {
    const llvm::StringRef bytes = llvm::cast<llvm::MDString>(note->getOperand(1))->getString();
    const auto* place = llvm::cast<llvm::DILocation>(note->getOperand(0));
    if (const auto alignment = llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(2))->getZExtValue())
      wide_alignments_[place] = alignment;
    if (bytes.empty()) continue;
    // All the accesses of a macro are at one place.
    const auto [known, added] = layouts_.try_emplace(place, bytes);
    if (known->second != bytes) known->second = {};
  }
}

ValueLayout AccessTypes::layout_at(const llvm::DILocation* location) const {
  if (location == nullptr) return {};
  const llvm::StringRef bytes = layouts_.lookup(place_in_source(*location));
  ValueLayout layout(bytes.size() / sizeof(emu::ValueField));
  llvm::copy(bytes, reinterpret_cast<char*>(layout.data()));
  return layout;
}

unsigned AccessTypes::wide_alignment_at(const llvm::DILocation* location) const {
  return location != nullptr ? wide_alignments_.lookup(place_in_source(*location)) : 0;
}

ValueType AccessTypes::at(const llvm::DILocation* location) const {
  const auto type_at = [&](const llvm::DILocation* at) {
    const ValueLayout layout = layout_at(at);
    return layout.empty() ? ValueType{} : common_type_of(layout, layout.back().offset + layout.back().type.size);
  };
  for (const llvm::DILocation* call = location; call != nullptr; call = call->getInlinedAt()) {
    if (type_at(call) == kMbarrier) return kMbarrier;
  }
  return type_at(location);
}

}  // namespace warpsan::compiler
