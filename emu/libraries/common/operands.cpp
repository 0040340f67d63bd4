#include "emu/libraries/common/operands.h"

#include <algorithm>
#include <cstring>

#include "emu/support/assertion.h"

namespace warpsan::libraries {
namespace {

using InPlace = emu::OperandObserver::InPlace;

// The observer has reported an operand that must not be touched.
struct Rejected {};

void* vector_element(const emu::Operand& vector, Index index) {
  return reinterpret_cast<void*>(vector.address(vector.layout.origin + index * vector.layout.row_step));
}

bool same_elements(const emu::Operand& first, const emu::Operand& second) {
  return first.pointer == second.pointer && first.element_size == second.element_size && first.layout == second.layout;
}

}  // namespace

void Operands::run(emu::OperandObserver& observer, std::optional<Index> batch_index, std::span<const Array> outputs,
                   const Body& body) {
  Operands operands(observer, batch_index);
  const auto attempt = [](const auto& step) {
    try {
      step();
      return true;
    } catch (const Rejected&) {
      return false;
    }
  };
  bool admitted = true;
  for (const Array& array : outputs) {
    admitted &= attempt([&] { operands.outputs_.push_back({&array, operands.admit(array, emu::OperandUse::write)}); });
  }
  if (admitted) attempt([&] { body(operands); });
  for (const Output& output : operands.outputs_) {
    if (output.array->host_copy == nullptr) observer.on_write(output.operand, output.unwritten);
  }
}

emu::Operand Operands::admit(const Array& array, emu::OperandUse use) {
  emu::Operand operand{array.name, array.data.pointer, size_of(array.data.type), array.layout};
  if (array.host_copy != nullptr || array.layout.empty()) return operand;
  if (array.data.is_pointer_array || array.batch_stride != 0 || use == emu::OperandUse::write) {
    operand.batch_index = batch_index_;
  }
  if (array.data.is_pointer_array) operand.pointer = read_pointer(array);
  operand.layout.origin += emu::ElementOffset{batch_index_.value_or(0)} * array.batch_stride;
  if (!observer_.admit(operand, use)) throw Rejected{};
  return operand;
}

const void* Operands::read_pointer(const Array& array) {
  const std::string name = array.name + "array";
  const emu::Operand entry{name, array.data.pointer, sizeof(void*), {.origin = batch_index_.value_or(0)}, batch_index_};
  if (!observer_.admit(entry, emu::OperandUse::read) || !observer_.on_read(entry, InPlace::no)) throw Rejected{};
  const void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), vector_element(entry, 0), sizeof pointer);
  return pointer;
}

InPlace Operands::is_in_place(const Array& array, const emu::Operand& operand) const {
  const auto is_it = [&](const Output& output) {
    return output.array->name == array.name || (array.may_be_output && same_elements(output.operand, operand));
  };
  return std::ranges::any_of(outputs_, is_it) ? InPlace::yes : InPlace::no;
}

emu::Operand Operands::read(const Array& array) {
  const emu::Operand operand = admit(array, emu::OperandUse::read);
  if (array.host_copy == nullptr) observer_.on_read(operand, is_in_place(array, operand));
  return operand;
}

std::size_t Operands::output_index(const Array& array) const {
  const auto found = std::ranges::find_if(outputs_, [&](const Output& each) { return each.array->name == array.name; });
  WARPSAN_CHECK(found != outputs_.end());
  return found - outputs_.begin();
}

const emu::Operand& Operands::output(const Array& array) const { return outputs_[output_index(array)].operand; }

void Operands::reserve(const Array& workspace) {
  if (batch_index_.value_or(0) == 0 && !workspace.layout.empty()) {
    observer_.admit({workspace.name, workspace.data.pointer, 1, workspace.layout}, emu::OperandUse::write);
  }
}

std::vector<std::byte> Operands::gather(const Array& from, const Array& to) {
  const emu::Operand source = admit(from, emu::OperandUse::read);
  outputs_[output_index(to)].unwritten = observer_.on_move_from(source, is_in_place(from, source));
  std::vector<std::byte> elements(source.layout.rows * source.element_size);
  for (Index i = 0; i < source.layout.rows; ++i) {
    std::memcpy(&elements[i * source.element_size], vector_element(source, i), source.element_size);
  }
  return elements;
}

void Operands::scatter(const std::vector<std::byte>& elements, const Array& to) const {
  const emu::Operand& target = output(to);
  WARPSAN_CHECK(elements.size() == target.layout.rows * target.element_size);
  for (Index i = 0; i < target.layout.rows; ++i) {
    std::memcpy(vector_element(target, i), &elements[i * target.element_size], target.element_size);
  }
}

void Operands::copy(const Array& from, const Array& to) { scatter(gather(from, to), to); }

void Operands::swap(const Array& first, const Array& second) {
  const std::vector<std::byte> saved = gather(second, first);
  copy(first, second);
  scatter(saved, first);
}

}  // namespace warpsan::libraries
