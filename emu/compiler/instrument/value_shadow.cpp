#include "emu/compiler/instrument/value_shadow.h"

#include "emu/abi/origin.h"

namespace warpsan::compiler {

using llvm::Value;
using Part = ValueShadow::Part;

namespace {

// The mask of the bytes from `first` up to `end`, as far as a word has them.
std::uint8_t bytes_between(std::int64_t first, std::int64_t end) {
  const auto below = [](std::int64_t byte) { return (1U << std::clamp<std::int64_t>(byte, 0, kOriginBytes)) - 1; };
  return below(end) & ~below(first);
}

bool stands_for_itself(const Part& part) { return part.spreads || (part.possible & ~part.bytes) == 0; }

Value* if_any(Builder& builder, Value* test, Value* origin) {
  return builder.CreateSelect(builder.CreateIsNull(test), builder.getInt32(0), origin);
}

Value* moved(Builder& builder, Value* mask, int offset) {
  if (offset == 0) return mask;
  return offset > 0 ? builder.CreateShl(mask, offset) : builder.CreateLShr(mask, -offset);
}

}  // namespace

bool is_defined_origin(const Value* origin) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origin);
  return constant != nullptr && constant->isNullValue();
}

Value* merge_origins(Builder& builder, Value* first, Value* second) {
  if (is_defined_origin(first) || first == second) return second;
  return is_defined_origin(second) ? first : builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, second);
}

ValueShadow ValueShadow::exact(Value* origin, unsigned size, bool unread) {
  WARPSAN_CHECK(size <= kOriginBytes);
  ValueShadow shadow;
  const std::uint8_t bytes = bytes_between(0, size);
  if (!is_defined_origin(origin)) shadow.parts.push_back({origin, 0, bytes, bytes, false, false, unread});
  return shadow;
}

ValueShadow ValueShadow::computed_from(Value* origin, unsigned size) {
  ValueShadow shadow;
  if (is_defined_origin(origin)) return shadow;
  for_each_word(size, [&](unsigned offset, unsigned bytes) {
    shadow.parts.push_back({.origin = origin,
                            .offset = static_cast<int>(offset),
                            .bytes = bytes_between(0, bytes),
                            .spreads = true,
                            .computed = true});
  });
  return shadow;
}

ValueShadow ValueShadow::slice(int first, unsigned size, int to) const {
  ValueShadow result;
  for (Part part : parts) {
    part.bytes &= bytes_between(first - part.offset, std::int64_t{first} + size - part.offset);
    part.offset += to - first;
    if (part.bytes != 0) result.parts.push_back(part);
  }
  return result;
}

ValueShadow ValueShadow::moved_to(unsigned offset) const {
  ValueShadow result = *this;
  for (Part& part : result.parts) part.offset += static_cast<int>(offset);
  return result;
}

ValueShadow ValueShadow::without(unsigned first, unsigned size) const {
  ValueShadow result = *this;
  for (Part& part : result.parts)
    part.bytes &= ~bytes_between(std::int64_t{first} - part.offset, std::int64_t{first} + size - part.offset);
  llvm::erase_if(result.parts, [](const Part& part) { return part.bytes == 0; });
  return result;
}

ValueShadow ValueShadow::as_computed() const {
  ValueShadow result = *this;
  for (Part& part : result.parts) part.computed = true;
  return result;
}

ValueShadow& ValueShadow::operator+=(const ValueShadow& other) {
  for (const Part& part : other.parts) {
    // Bytes that were taken apart are often put together again.
    const auto same = llvm::find_if(parts, [&](const Part& each) {
      return each.origin == part.origin && each.offset == part.offset && each.spreads == part.spreads &&
             each.computed == part.computed;
    });
    if (same != parts.end()) {
      same->bytes |= part.bytes;
    } else {
      parts.push_back(part);
    }
  }
  return *this;
}

Value* ValueShadow::any(Builder& builder) const {
  Value* result = builder.getInt32(0);
  llvm::SmallPtrSet<const Value*, 4> merged;
  for (const Part& part : parts) {
    if (!stands_for_itself(part)) {
      result = merge_origins(builder, result, if_any(builder, builder.CreateAnd(part.origin, part.bytes), part.origin));
    } else if (merged.insert(part.origin).second) {
      result = merge_origins(builder, result, part.origin);
    }
  }
  return result;
}

Value* ValueShadow::origin(Builder& builder, unsigned size) const {
  WARPSAN_CHECK(size <= kOriginBytes);
  if (parts.size() == 1 && parts.front().offset == 0) {
    const Part& only = parts.front();
    const emu::Origin added = (only.spreads ? only.bytes : 0) | (only.computed ? emu::kComputed : 0);
    // An origin may name bytes beyond its value, which mean nothing.
    if (only.spreads ? only.bytes == bytes_between(0, size) : stands_for_itself(only))
      return added == 0 ? only.origin : if_any(builder, only.origin, builder.CreateOr(only.origin, added));
  }
  Value* source = builder.getInt32(0);
  Value* mask = builder.getInt32(0);
  for (const Part& part : parts) {
    Value* bytes = part.spreads ? if_any(builder, part.origin, builder.getInt32(part.bytes))
                                : builder.CreateAnd(part.origin, part.bytes);
    Value* rest = builder.CreateOr(builder.CreateAnd(part.origin, ~emu::kAllBytes), part.computed ? emu::kComputed : 0);
    source = merge_origins(builder, source, if_any(builder, bytes, rest));
    mask = builder.CreateOr(moved(builder, bytes, part.offset), mask);
  }
  return builder.CreateOr(source, mask);
}

}  // namespace warpsan::compiler
