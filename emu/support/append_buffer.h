// A list of trivial elements whose owner makes room before it appends. Unlike with std::vector, appending then has no
// call in it, so a function that appends need save no registers.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "emu/support/assertion.h"

namespace warpsan {

template <class T, class Allocator = std::allocator<T>>
class AppendBuffer {
 public:
  AppendBuffer() = default;
  AppendBuffer(const AppendBuffer&) = delete;
  AppendBuffer& operator=(const AppendBuffer&) = delete;
  ~AppendBuffer() { release(); }

  [[nodiscard]] T* begin() const { return begin_; }
  [[nodiscard]] T* end() const { return end_; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] std::size_t capacity() const { return limit_ - begin_; }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] bool is_full() const { return end_ == limit_; }

  // The new element is left for the caller to fill in.
  [[gnu::always_inline]] T& append() {
    WARPSAN_DCHECK(!is_full());
    return *end_++;
  }
  void truncate(T* new_end) { end_ = new_end; }
  void clear() { end_ = begin_; }

  // It moves the elements.
  [[gnu::noinline]] void reserve(std::size_t count) {
    WARPSAN_CHECK(count >= size());
    T* moved = Allocator().allocate(count);
    T* moved_end = std::copy(begin_, end_, moved);
    release();
    begin_ = moved;
    end_ = moved_end;
    limit_ = moved + count;
  }
  void grow_if_full() {
    if (is_full()) reserve(std::max<std::size_t>(2, 4 * size()));
  }

 private:
  void release() {
    if (begin_ != nullptr) Allocator().deallocate(begin_, capacity());
  }

  T *begin_ = nullptr, *end_ = nullptr, *limit_ = nullptr;
};

}  // namespace warpsan
