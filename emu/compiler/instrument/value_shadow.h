// Which bytes of one value may be undefined, as far as the compiler can say, and the origins that tell at run time.
//
// Packing and unpacking only move bytes about: two halves into a word, four words into a vector, members into a struct.
// A shadow follows that with no code at all. Code is emitted only when an origin is asked for.
#pragma once

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

// An emu::Origin has a bit for each of this many bytes. A longer value has an origin for each such word.
constexpr unsigned kOriginBytes = 8;

class ValueShadow {
 public:
  // Some bytes of the value that share an origin. Masks are numbered as in the origin.
  struct Part {
    llvm::Value* origin = nullptr;
    int offset = 0;             // where in the value the origin's byte 0 lies, or would lie
    std::uint8_t bytes = 0;     // those that are in the value
    std::uint8_t possible = 0;  // unless `spreads`, those that the origin may name
    bool spreads = false;       // all of `bytes` are undefined if the origin is not 0, whichever it names
    bool computed = false;      // as if the origin had emu::kComputed
    bool unread = false;        // the origin may have emu::kUnread
  };

  // Of a value that is certainly defined.
  ValueShadow() = default;
  // Of a word of `size` bytes that `origin` describes exactly.
  static ValueShadow exact(llvm::Value* origin, unsigned size, bool unread = false);
  // Of `size` bytes that were all computed from a value with that origin.
  static ValueShadow computed_from(llvm::Value* origin, unsigned size);

  [[nodiscard]] bool is_defined() const { return parts.empty(); }
  // Bytes [first, first + size), moved to `to`.
  [[nodiscard]] ValueShadow slice(int first, unsigned size, int to = 0) const;
  [[nodiscard]] ValueShadow moved_to(unsigned offset) const;
  // All but those bytes.
  [[nodiscard]] ValueShadow without(unsigned first, unsigned size) const;
  [[nodiscard]] ValueShadow as_computed() const;
  ValueShadow& operator+=(const ValueShadow& other);

  // An origin that is 0 only if every byte is defined. Its bytes and emu::kComputed mean nothing.
  llvm::Value* any(Builder& builder) const;
  // The exact origin of a value of `size` bytes, at most kOriginBytes.
  llvm::Value* origin(Builder& builder, unsigned size) const;

  llvm::SmallVector<Part, 2> parts;
};

// Whether the origin is the constant 0.
bool is_defined_origin(const llvm::Value* origin);
// The origin of a value that is computed from two others: the greater, so that it is 0 only if both are.
llvm::Value* merge_origins(Builder& builder, llvm::Value* first, llvm::Value* second);

// Calls visit(offset, bytes) for each word of a value of `size` bytes.
template <class Visit>
void for_each_word(unsigned size, Visit visit) {
  for (unsigned offset = 0; offset < size; offset += kOriginBytes) visit(offset, std::min(size - offset, kOriginBytes));
}

}  // namespace warpsan::compiler
