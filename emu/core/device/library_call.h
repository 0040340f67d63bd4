// Work that a library such as cuBLAS does in one step. It runs as plain host code, so no access of it is instrumented.
// Instead it tells an observer of each operand that it touches. Nothing here knows a particular library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace warpsan::emu {

// A distance in elements. It is wide enough that no product of a program's sizes and strides wraps.
using ElementOffset = __int128;

// Which elements of a matrix are stored, and where. A vector is a matrix of one column.
struct Layout {
  // A packed triangle has no gaps: each column starts where the one before it ends.
  enum class Packing : std::uint8_t { none, lower, upper };
  // The stored part of a column.
  struct Column {
    std::int64_t first_row, count;
    ElementOffset offset;  // of the first row's element
  };
  static constexpr std::int64_t kAllDiagonals = INT64_MAX;

  std::int64_t rows = 1, columns = 1;
  std::int64_t row_step = 1, column_step = 0;
  ElementOffset origin = 0;  // of element (0, 0), from the operand's pointer
  // How many diagonals are stored on each side of the main one. With -1 the main one is not stored either.
  std::int64_t below = kAllDiagonals, above = kAllDiagonals;
  Packing packing = Packing::none;

  bool operator==(const Layout&) const = default;

  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0; }

  [[nodiscard]] Column column(std::int64_t index) const {
    const ElementOffset j = index;
    const ElementOffset first = std::clamp<ElementOffset>(j - above, 0, rows);
    const ElementOffset end = std::clamp<ElementOffset>(j + below + 1, first, rows);
    ElementOffset start = j * column_step;
    if (packing == Packing::lower) start = j * (2 * ElementOffset{rows} - j - 1) / 2;
    if (packing == Packing::upper) start = j * (j + 1) / 2;
    return {static_cast<std::int64_t>(first), static_cast<std::int64_t>(end - first),
            origin + start + first * row_step};
  }
};

// The elements that a call reaches through one of its parameters.
struct Operand {
  std::string_view name;          // as the library's manual spells it
  const void* pointer = nullptr;  // as the program passed it, which decides the object that it belongs to
  std::size_t element_size = 1;
  Layout layout;
  std::optional<std::int64_t> batch_index;

  [[nodiscard]] std::uintptr_t address(ElementOffset offset) const {
    return reinterpret_cast<std::uintptr_t>(pointer) + static_cast<std::uintptr_t>(offset) * element_size;
  }
};

enum class OperandUse : std::uint8_t { read, write };

// Watches one call. Only an operand that has been admitted may be touched, or passed to the other functions.
class OperandObserver {
 public:
  // An operand is used in place if the call writes the very same elements, and its manual allows that.
  enum class InPlace : std::uint8_t { no, yes };
  // One entry for each element of a vector, or none at all if every element has been written.
  using Unwritten = std::vector<bool>;

  virtual ~OperandObserver() = default;

  virtual bool admit(const Operand& operand, OperandUse use) = 0;
  // The call computes with the values. Returns false if some were never written.
  virtual bool on_read(const Operand& operand, InPlace in_place) = 0;
  // The call only moves a vector's elements, so they need not have been written.
  virtual Unwritten on_move_from(const Operand& operand, InPlace in_place) = 0;
  virtual void on_write(const Operand& operand, const Unwritten& unwritten) = 0;
  virtual void on_end() = 0;
};

// A graph may run it many times.
struct LibraryCall {
  std::function<void(OperandObserver&)> run;
};

}  // namespace warpsan::emu
