// Builds a constant that has the layout of one of the runtime's structs.
//
// A field is named by a pointer to its member, which gives its offset and its type. So the layout is stated only in the
// struct, and reordering or widening a field needs no change in the compiler. A field that is not set is zero.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <cstddef>
#include <map>
#include <type_traits>
#include <utility>

#include "emu/support/assertion.h"

namespace warpsan::compiler {

// A struct of `size` bytes with each value at its offset, and zeros between them.
llvm::Constant* lay_out(const llvm::Module& module, const std::map<std::size_t, llvm::Constant*>& fields,
                        std::size_t size);

template <class Record>
class RecordBuilder {
 public:
  static_assert(std::is_standard_layout_v<Record> && std::is_trivially_copyable_v<Record>);

  explicit RecordBuilder(const llvm::Module& module) : module_(module) {}

  // `target` may be null.
  template <class Target>
  RecordBuilder& set(Target* Record::* field, llvm::Constant* target) {
    auto* pointer = llvm::PointerType::get(module_.getContext(), 0);
    WARPSAN_CHECK(target == nullptr || target->getType() == pointer);
    return place(field, target != nullptr ? target : llvm::ConstantPointerNull::get(pointer));
  }

  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  RecordBuilder& set(Number Record::* field, std::type_identity_t<Number> value) {
    auto* type = llvm::IntegerType::get(module_.getContext(), 8 * sizeof(Number));
    return place(field, llvm::ConstantInt::get(type, static_cast<std::uint64_t>(value)));
  }

  template <class Number, std::size_t kCount>
  RecordBuilder& set(Number (Record::*field)[kCount], llvm::ArrayRef<std::type_identity_t<Number>> values) {
    WARPSAN_CHECK(values.size() == kCount);
    return place(field, llvm::ConstantDataArray::get(module_.getContext(), values));
  }

  // `value` is what a RecordBuilder<Part> built.
  template <class Part>
  RecordBuilder& nest(Part Record::* field, llvm::Constant* value) {
    WARPSAN_CHECK(module_.getDataLayout().getTypeAllocSize(value->getType()) == sizeof(Part));
    return place(field, value);
  }

  [[nodiscard]] llvm::Constant* build() const { return lay_out(module_, fields_, sizeof(Record)); }

 private:
  template <class Field>
  RecordBuilder& place(Field Record::* field, llvm::Constant* value) {
    const Record sample{};
    const std::size_t offset =
        reinterpret_cast<const std::byte*>(&(sample.*field)) - reinterpret_cast<const std::byte*>(&sample);
    const bool is_first_value = fields_.emplace(offset, value).second;
    WARPSAN_CHECK(is_first_value);
    return *this;
  }

  const llvm::Module& module_;
  std::map<std::size_t, llvm::Constant*> fields_;
};

}  // namespace warpsan::compiler
