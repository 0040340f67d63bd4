#include "emu/compiler/debug/value_layouts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DerivedTypes.h>

namespace warpsan::compiler {

using emu::ValueType;

namespace {

// Returns false if the type has a part that is no number.
bool add_fields(llvm::Type& type, std::uint64_t offset, std::uint64_t end, const llvm::DataLayout& data,
                ValueLayout& layout) {
  if (offset >= end) return true;
  const auto size = static_cast<std::uint8_t>(data.getTypeAllocSize(&type));
  ValueType number = small_float_like(type);
  if (type.isFloatTy() || type.isDoubleTy()) number = {ValueType::Kind::floating, size};
  if (type.isIntegerTy() && size <= sizeof(std::uint64_t)) number = {ValueType::Kind::integer, size};
  if (type.isPointerTy()) number = {ValueType::Kind::pointer, size};
  if (number.size != 0) {
    layout.push_back({static_cast<std::uint8_t>(offset), number});
    return offset + number.size <= end;
  }
  if (type.isArrayTy()) {
    const std::uint64_t step = data.getTypeAllocSize(type.getArrayElementType());
    for (std::uint64_t index = 0; index < type.getArrayNumElements() && offset + index * step < end; ++index) {
      if (!add_fields(*type.getArrayElementType(), offset + index * step, end, data, layout)) return false;
    }
    return true;
  }
  auto* members = llvm::dyn_cast<llvm::StructType>(&type);
  if (members == nullptr || (members->hasName() && members->getName().starts_with("union."))) return false;
  return llvm::all_of(llvm::enumerate(members->elements()), [&](const auto& member) {
    const std::uint64_t start = data.getStructLayout(members)->getElementOffset(member.index());
    return add_fields(*member.value(), offset + start, end, data, layout);
  });
}

}  // namespace

ValueType common_type_of(const ValueLayout& layout, std::uint64_t bytes) {
  if (layout.empty() || layout.size() * layout.front().type.size != bytes) return {};
  const auto is_alike = [&](const emu::ValueField& each) { return each.type == layout.front().type; };
  return llvm::all_of(layout, is_alike) ? layout.front().type : ValueType{};
}

ValueType small_float_named(llvm::StringRef name) {
  if (name == "__half") return {ValueType::Kind::floating, 2};
  if (name == "__nv_bfloat16") return {ValueType::Kind::brain_floating, 2};
  if (name == "__nv_fp8_e4m3") return {ValueType::Kind::e4m3, 1};
  return name == "__nv_fp8_e5m2" ? ValueType{ValueType::Kind::e5m2, 1} : ValueType{};
}

ValueType small_float_like(const llvm::Type& type) {
  const auto* members = llvm::dyn_cast<llvm::StructType>(&type);
  return members != nullptr && members->hasName()
             ? small_float_named(members->getName().split('.').second.split('.').first)
             : ValueType{};
}

ValueLayout layout_of(llvm::Type& element, std::uint64_t bytes, const llvm::DataLayout& data) {
  ValueLayout layout;
  if (bytes > kLongestLayout || !element.isSized() || data.getTypeAllocSize(&element) == 0) return layout;
  return add_fields(*llvm::ArrayType::get(&element, bytes), 0, bytes, data, layout) ? layout : ValueLayout();
}

}  // namespace warpsan::compiler
