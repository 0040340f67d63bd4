// The only way in which a running call reaches memory, so that what is checked is exactly what is touched.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "emu/libraries/common/arrays.h"

namespace warpsan::libraries {

// Serves one item of a batch. A call that is not batched is one item.
class Operands {
 public:
  using Body = std::function<void(Operands&)>;

  // Runs `body`, and leaves it at the first operand that the observer rejects. The outputs that were admitted count as
  // written even then, so that one fault gives one report.
  static void run(emu::OperandObserver& observer, std::optional<Index> batch_index, std::span<const Array> outputs,
                  const Body& body);

  // Announces that the call computes with the array's values, and says where they are.
  emu::Operand read(const Array& array);
  // Where one of the outputs is.
  [[nodiscard]] const emu::Operand& output(const Array& array) const;
  // The call may use any of this memory, or none, so it only has to exist.
  void reserve(const Array& workspace);

  // These move the elements of vectors of one length and type. What was never written stays so at its destination.
  void copy(const Array& from, const Array& to);
  void swap(const Array& first, const Array& second);

 private:
  struct Output {
    const Array* array;
    emu::Operand operand;
    emu::OperandObserver::Unwritten unwritten;
  };

  Operands(emu::OperandObserver& observer, std::optional<Index> batch_index)
      : observer_(observer), batch_index_(batch_index) {}

  emu::Operand admit(const Array& array, emu::OperandUse use);
  const void* read_pointer(const Array& array);
  [[nodiscard]] emu::OperandObserver::InPlace is_in_place(const Array& array, const emu::Operand& operand) const;
  [[nodiscard]] std::size_t output_index(const Array& array) const;
  std::vector<std::byte> gather(const Array& from, const Array& to);
  void scatter(const std::vector<std::byte>& elements, const Array& to) const;

  emu::OperandObserver& observer_;
  std::optional<Index> batch_index_;
  std::vector<Output> outputs_;
};

}  // namespace warpsan::libraries
