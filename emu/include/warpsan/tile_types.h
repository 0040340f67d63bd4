// What the compiler tells the runtime about an instruction that works on a whole tile: a bulk copy or a wgmma.
#pragma once

namespace warpsan {

enum class ElementType : unsigned char {
  u8,
  s8,
  u16,
  u32,
  s32,
  u64,
  s64,
  f16,
  bf16,
  tf32,
  f32,
  f64,
  e4m3,
  e5m2,
  b1,
  // Only tensor maps have these two. A reduction flushes their subnormal operands and results to zero.
  f32_ftz,
  tf32_ftz,
};

// What a bulk copy does to the elements of its destination. With `none` it replaces them.
enum class Reduction : unsigned char { none, add, min, max, increment, decrement, bit_and, bit_or, bit_xor };

// The form of a dense wgmma.mma_async.m64nNk*, which computes D = A * B + D. K is as many elements as fill 32 bytes.
struct MatrixProduct {
  unsigned char columns_by_8;  // N / 8
  ElementType a, b, d;
  bool a_in_registers : 1;
  // A transposed operand is MN-major in shared memory, and any other K-major. Only 16-bit elements can be transposed.
  bool transposes_a : 1, transposes_b : 1;
  bool negates_a : 1, negates_b : 1;
  bool saturates : 1;
};
static_assert(sizeof(MatrixProduct) <= 8, "generated code passes one in a register");

}  // namespace warpsan
