// The shapes of host loop that host_loops.cu runs. Each is a template over its pointer, so that one text gives both the
// code that warpsan compiles and the trace that the reference detector judges.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

namespace reference::host_loops {

// A run of ints, by its index from the pointer that the loop was given.
struct Access {
  std::ptrdiff_t index, count;
  bool writes;
};

// Stands in for an int*, and lists the accesses through it.
struct Tracer {
  std::vector<Access>* trace;
  std::ptrdiff_t index = 0;

  Tracer operator+(std::ptrdiff_t step) const { return {trace, index + step}; }
  Tracer& operator+=(std::ptrdiff_t step) { return *this = *this + step; }
  bool operator==(const Tracer&) const = default;
};

inline int load(const int* at) { return *at; }
inline void store(int* at, int value) { *at = value; }
inline void clear(int* at, std::size_t count) { std::memset(at, 0, count * sizeof(int)); }
inline int load(Tracer at) { return at.trace->push_back({at.index, 1, false}), 0; }
inline void store(Tracer at, int /*value*/) { at.trace->push_back({at.index, 1, true}); }
inline void clear(Tracer at, std::ptrdiff_t count) { at.trace->push_back({at.index, count, true}); }

// The loops read these from memory, as they would a vector's members.
template <class Pointer>
struct Operands {
  Pointer data;
  long rows, columns;  // from 0
  long start, stride;  // of either sign
  const unsigned char* bytes;
  const short* indices;  // as many as `columns`, like `bytes`
};

#define LOOP_FORM(name)                                           \
  struct name {                                                   \
    static constexpr const char* kName = #name;                   \
    template <class Pointer>                                      \
    [[gnu::noinline]] static int run(const Operands<Pointer>& o); \
  };                                                              \
  template <class Pointer>                                        \
  int name::run(const Operands<Pointer>& o)

LOOP_FORM(Strided) {
  int sum = 0;
  for (int i = 0; i < o.columns; ++i) sum += load(o.data + (int(o.start) + i * int(o.stride)));
  return sum;
}

LOOP_FORM(Downwards) {
  for (long i = o.columns; i-- > 0;) store(o.data + (o.start + i), 1);
  return 0;
}

LOOP_FORM(MovingPointer) {
  int sum = 0;
  for (Pointer at = o.data + o.start, end = at + o.columns; at != end; at += 1) sum += load(at);
  return sum;
}

LOOP_FORM(Matrix) {
  const int rows = o.rows, columns = o.columns, pitch = o.stride;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) store(o.data + (row * pitch + column), row);
  }
  return 0;
}

LOOP_FORM(Triangle) {
  int sum = 0;
  for (long row = 0; row < o.rows; ++row) {
    for (long column = 0; column < row; ++column) sum += load(o.data + (column * o.stride - row));
  }
  return sum;
}

LOOP_FORM(ProductOfCounters) {
  int sum = 0;
  for (long row = -o.rows; row < 3; ++row) {
    for (long column = 0; column < o.columns; ++column) sum += load(o.data + (row * (column - 5) + o.start));
  }
  return sum;
}

LOOP_FORM(OuterAndInner) {
  for (long row = 0; row < o.rows; ++row) {
    int sum = 0;
    for (long column = 0; column < o.columns; ++column) sum += load(o.data + column);
    store(o.data + (o.start + row * o.stride), sum);
  }
  return 0;
}

LOOP_FORM(Stencil) {
  const int columns = o.columns, stride = o.stride;
  for (int i = 0; i < columns; ++i) store(o.data + i, load(o.data + (i - stride)) + load(o.data + (i + 2 * stride)));
  return 0;
}

LOOP_FORM(SignedWrap) {
  int sum = 0;
  for (long i = 0; i < o.columns; ++i) sum += load(o.data + static_cast<short>(32767 + o.start + i * o.stride));
  return sum;
}

LOOP_FORM(UnsignedWrap) {
  for (long i = 0; i < o.columns; ++i) store(o.data + static_cast<unsigned short>(o.start + i * o.stride), 1);
  return 0;
}

// Its counter is narrower than its limit, and may wrap before it gets there.
LOOP_FORM(WrappingCounter) {
  const long limit = 100 + o.columns;
  const Pointer data = o.data;
  const unsigned char* bytes = o.bytes;
  int sum = 0;
  long steps = 0;
  for (signed char i = 95 + o.rows; i < limit; ++i, ++steps) {
    sum += load(data + steps);
    if (i == -100 - bytes[0] % 4) break;
  }
  return sum;
}

LOOP_FORM(Table) {
  for (long i = 0; i < o.columns; ++i) store(o.data + (o.start + o.bytes[i]), 1);
  return 0;
}

LOOP_FORM(Gather) {
  int sum = 0;
  for (long i = 0; i < o.columns; ++i) sum += load(o.data + (o.indices[i] + i));
  return sum;
}

LOOP_FORM(EarlyExit) {
  int sum = 0;
  const long start = o.start, stride = o.stride;
  const Pointer data = o.data;
  for (long i = 0; i < o.columns; ++i) {
    sum += load(data + (start + i));
    if (o.bytes[i] < 32) break;
    if (o.bytes[i] % 2 == 0) store(data + i * stride, sum);
  }
  return sum;
}

LOOP_FORM(Rows) {
  const long rows = o.rows, stride = o.stride, columns = o.columns;
  const Pointer data = o.data;
  for (long row = 0; row < rows; ++row) clear(data + row * stride, columns);
  return 0;
}

#undef LOOP_FORM

struct Form {
  const char* name;
  int (*run)(const Operands<int*>&);
  int (*trace)(const Operands<Tracer>&);
};

template <class... Forms>
constexpr std::array kFormsOf = {Form{Forms::kName, Forms::template run<int*>, Forms::template run<Tracer>}...};

inline constexpr const auto& kForms =
    kFormsOf<Strided, Downwards, MovingPointer, Matrix, Triangle, ProductOfCounters, OuterAndInner, Stencil, SignedWrap,
             UnsignedWrap, WrappingCounter, Table, Gather, EarlyExit, Rows>;

}  // namespace reference::host_loops
