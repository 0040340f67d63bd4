// Single-precision results that -ftz and -use_fast_math change, and their neighbours that they do not.
#include "record.cuh"

__device__ float operands[] = {0.0f, -0.0f, 1e-40f, -1e-39f, 2e-38f, 0.25f, -2.0f, 3.0f, 1e38f, 1e30f};
constexpr int operand_count = 10;

__device__ float sum_in_ptx(float a, float b) {
  asm("add.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

__global__ void one_operand(Row* row) {
  const float a = operand(operands, 0);
  EXACT(a), EXACT(double(a)), EXACT(a == 0), EXACT(a > 0), EXACT(__float2int_ru(a)), EXACT(floorf(a)), EXACT(ceilf(a));
  EXACT(-a), EXACT(fabsf(a)), EXACT(float(double(a) * 0.001)), EXACT(__frcp_rn(a));
  EXACT(__fsqrt_rn(a)), WITHIN(2, sqrtf(a)), WITHIN(3, rsqrtf(a)), WITHIN(2, 1 / a), WITHIN(8, logf(a));
  WITHIN(200, expf(a - 90)), WITHIN(8, powf(fminf(a, 3), 2)), WITHIN(8, std::pow(fminf(a, 3), 2.f));
}

__global__ void two_operands(Row* row) {
  const float a = operand(operands, 0), b = operand(operands, 1);
  EXACT(a + b), EXACT(a - b), EXACT(__fmul_rn(a, b)), EXACT(a * b + a), EXACT(fmaf(a, b, b)), EXACT(a < b);
  EXACT(fminf(a, b)), EXACT(fmaxf(a, b)), WITHIN(2, a / b), EXACT(__fdiv_rn(a, b)), EXACT(__fadd_ru(a, b));
  EXACT(__fmaf_ieee_rn(a, b, a)), EXACT(__fmaf_ieee_rd(a, b, a)), EXACT(sum_in_ptx(a, b));
}

int main() {
  RUN(one_operand, operand_count);
  RUN(two_operands, operand_count * operand_count);
}
