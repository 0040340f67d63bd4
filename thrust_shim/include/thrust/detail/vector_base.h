// Tells warpsan the size of every Thrust vector, which no algorithm ever sees. Thrust's own class is compiled under
// another name, and the one that vectors derive from wraps each member that changes the size or the storage.
#pragma once

#define vector_base plain_vector_base
#include_next <thrust/detail/vector_base.h>
#undef vector_base

#include <warpsan/contract.h>
#include <warpsan/thrust/runtime.h>

#include <initializer_list>
#include <type_traits>
#include <utility>

THRUST_NAMESPACE_BEGIN
namespace detail {

// Marks the algorithms that run until end_own_calls() as the vector's own. As a first base, it covers construction.
class own_calls {
 public:
  own_calls() { begin_own_calls(); }
  own_calls(const own_calls&) = delete;
  own_calls& operator=(const own_calls&) = delete;
  ~own_calls() { end_own_calls(); }

  void begin_own_calls() {
    __warpsan_container_enter();
    open_ = true;
  }
  void end_own_calls() {
    if (std::exchange(open_, false)) __warpsan_container_leave();
  }

 private:
  bool open_ = false;
};

template <class T, class Alloc>
class vector_base : private own_calls, public plain_vector_base<T, Alloc> {
  using plain = plain_vector_base<T, Alloc>;

 public:
  using typename plain::iterator;
  using typename plain::size_type;

  using plain::plain;
  vector_base() {}
  vector_base(const vector_base& other) : own_calls(), plain(static_cast<const plain&>(other)) {}
  vector_base(vector_base&& other) noexcept(std::is_nothrow_move_constructible<plain>::value)
      : own_calls(), plain(static_cast<plain&&>(other)) {}

  ~vector_base() {
    begin_own_calls();
    withdraw();
  }

  vector_base& operator=(const vector_base& other) { return assign_from(static_cast<const plain&>(other)); }
  vector_base& operator=(vector_base&& other) noexcept(std::is_nothrow_move_assignable<plain>::value) {
    return assign_from(static_cast<plain&&>(other));
  }
  template <class OtherT, class OtherAlloc>
  vector_base& operator=(const plain_vector_base<OtherT, OtherAlloc>& other) {
    return assign_from(other);
  }
  template <class OtherT, class OtherAlloc>
  vector_base& operator=(const std::vector<OtherT, OtherAlloc>& other) {
    return assign_from(other);
  }
#if THRUST_VERSION >= 200100
  vector_base& operator=(std::initializer_list<T> elements) { return assign_from(elements); }
#endif

  void resize(size_type count) { change(*this)->resize(count); }
  void resize(size_type count, const T& value) { change(*this)->resize(count, value); }
#if THRUST_VERSION >= 300100
  void resize(size_type count, default_init_t how) { change(*this)->resize(count, how); }
  void resize(size_type count, no_init_t how) { change(*this)->resize(count, how); }
#endif
  void reserve(size_type count) { change(*this)->reserve(count); }
  void shrink_to_fit() { change(*this)->shrink_to_fit(); }
  void clear() { change(*this)->clear(); }
  void push_back(const T& value) { change(*this)->push_back(value); }
  void pop_back() { change(*this)->pop_back(); }
  iterator erase(iterator position) { return change(*this)->erase(position); }
  iterator erase(iterator first, iterator last) { return change(*this)->erase(first, last); }
  iterator insert(iterator position, const T& value) { return change(*this)->insert(position, value); }
  void insert(iterator position, size_type count, const T& value) { change(*this)->insert(position, count, value); }
  template <class In>
  void insert(iterator position, In first, In last) {
    change(*this)->insert(position, first, last);
  }
  void assign(size_type count, const T& value) { change(*this)->assign(count, value); }
  template <class In>
  void assign(In first, In last) {
    change(*this)->assign(first, last);
  }
  // A size belongs to the storage, but a name to the variable.
  void swap(vector_base& other) noexcept(noexcept(std::declval<plain&>().swap(std::declval<plain&>()))) {
    plain::swap(other);
    publish();
    other.publish();
  }

 private:
  // Lasts for one full expression. Storage that is given up meanwhile keeps no limit, for an allocator may reuse it.
  class change : own_calls {
   public:
    explicit change(vector_base& vector) : vector_(vector) { vector_.withdraw(); }
    ~change() { vector_.publish(); }
    plain* operator->() const { return &vector_; }

   private:
    vector_base& vector_;
  };

  template <class Other>
  vector_base& assign_from(Other&& other) {
    change(*this)->operator=(std::forward<Other>(other));
    return *this;
  }

  void publish() {
    const size_type room = this->capacity() * sizeof(T);
    if (room == 0) return;
    const void* storage = thrust::raw_pointer_cast(this->data());
    __warpsan_container_holds(storage, this->size() * sizeof(T), room);
    ::warpsan::thrust_shim::name_vector(storage, room, constructed_at_);
  }

  void withdraw() {
    const size_type room = this->capacity() * sizeof(T);
    if (room != 0) __warpsan_container_size(thrust::raw_pointer_cast(this->data()), room, room);
  }

  bool finish_construction() {
    publish();
    end_own_calls();
    return true;
  }

  // Initialised after the bases by every constructor, the inherited ones included.
  ::warpsan::thrust_shim::SourcePlace constructed_at_ = ::warpsan::thrust_shim::place_of_call();
  bool constructed_ = finish_construction();
};

template <class T, class Alloc>
void swap(vector_base<T, Alloc>& a, vector_base<T, Alloc>& b) noexcept(noexcept(a.swap(b))) {
  a.swap(b);
}

}  // namespace detail

#if THRUST_VERSION < 200800
using detail::swap;
#endif
THRUST_NAMESPACE_END
