// Runs each form of wgmma.mma_async with operands in many layouts, and prints digests of its results, to be compared
// with wgmma.out, which a GPU printed. The values are random, so the sums are rounded and must agree to the bit.
#include "tiles.h"

constexpr int kThreads = 128, kBytesOfA = 10 * 1024, kBytesOfB = 34 * 1024;

// One product: its descriptors, whose addresses count from their operands' starts, and its scale-d.
struct Product {
  uint64_t a, b;
  int accumulates;
};
constexpr int kProducts = 8;
struct Products {
  Product each[kProducts];
};

// The accumulators are operands 7 and up. WORDS_n lists those after the first, where there are n in all.
#define WORDS_4(F) F(8) F(9) F(10)
#define WORDS_8(F) WORDS_4(F) F(11) F(12) F(13) F(14)
#define WORDS_12(F) WORDS_8(F) F(15) F(16) F(17) F(18)
#define WORDS_16(F) WORDS_12(F) F(19) F(20) F(21) F(22)
#define WORDS_20(F) WORDS_16(F) F(23) F(24) F(25) F(26)
#define WORDS_24(F) WORDS_20(F) F(27) F(28) F(29) F(30)
#define WORDS_28(F) WORDS_24(F) F(31) F(32) F(33) F(34)
#define WORDS_32(F) WORDS_28(F) F(35) F(36) F(37) F(38)
#define WORDS_36(F) WORDS_32(F) F(39) F(40) F(41) F(42)
#define WORDS_40(F) WORDS_36(F) F(43) F(44) F(45) F(46)
#define WORDS_44(F) WORDS_40(F) F(47) F(48) F(49) F(50)
#define WORDS_48(F) WORDS_44(F) F(51) F(52) F(53) F(54)
#define WORDS_52(F) WORDS_48(F) F(55) F(56) F(57) F(58)
#define WORDS_56(F) WORDS_52(F) F(59) F(60) F(61) F(62)
#define WORDS_60(F) WORDS_56(F) F(63) F(64) F(65) F(66)
#define WORDS_64(F) WORDS_60(F) F(67) F(68) F(69) F(70)
#define WORDS_68(F) WORDS_64(F) F(71) F(72) F(73) F(74)
#define WORDS_72(F) WORDS_68(F) F(75) F(76) F(77) F(78)
#define WORDS_76(F) WORDS_72(F) F(79) F(80) F(81) F(82)
#define WORDS_80(F) WORDS_76(F) F(83) F(84) F(85) F(86)
#define WORDS_84(F) WORDS_80(F) F(87) F(88) F(89) F(90)
#define WORDS_88(F) WORDS_84(F) F(91) F(92) F(93) F(94)
#define WORDS_92(F) WORDS_88(F) F(95) F(96) F(97) F(98)
#define WORDS_96(F) WORDS_92(F) F(99) F(100) F(101) F(102)
#define WORDS_100(F) WORDS_96(F) F(103) F(104) F(105) F(106)
#define WORDS_104(F) WORDS_100(F) F(107) F(108) F(109) F(110)
#define WORDS_108(F) WORDS_104(F) F(111) F(112) F(113) F(114)
#define WORDS_112(F) WORDS_108(F) F(115) F(116) F(117) F(118)
#define WORDS_116(F) WORDS_112(F) F(119) F(120) F(121) F(122)
#define WORDS_120(F) WORDS_116(F) F(123) F(124) F(125) F(126)
#define WORDS_124(F) WORDS_120(F) F(127) F(128) F(129) F(130)
#define WORDS_128(F) WORDS_124(F) F(131) F(132) F(133) F(134)
#define AS_TEXT(i) ", %" #i
#define AS_OPERAND(i) , "+r"(d[i - 7])
#define A_IN_shared "%4"
#define A_IN_registers "{%0, %1, %2, %3}"

#define BEFORE "{ .reg .pred p; setp.ne.b32 p, %6, 0; wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned."
#define AFTER "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define MULTIPLY(words, form, source_of_a, options)                                                \
  asm volatile(BEFORE form " {%7" WORDS_##words(AS_TEXT) "}, " source_of_a ", %5, p" options AFTER \
               : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3]), "+l"(product.a), "+l"(product.b), \
                 "+r"(product.accumulates), "+r"(d[0])WORDS_##words(AS_OPERAND)::"memory")
#else
#define MULTIPLY(...) __trap()
#endif

// Each product starts from the same accumulators, and has its own place for its results.
template <int kWords, class Multiply>
__global__ void multiply_all(Multiply multiply, Products products, const uint4* operands, const uint32_t* accumulators,
                             uint32_t* results) {
  __shared__ alignas(1024) uint4 shared[(kBytesOfA + kBytesOfB) / 16];
  for (int i = threadIdx.x; i < sizeof shared / 16; i += kThreads) shared[i] = operands[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
#pragma unroll 1
  for (int number = 0; number < kProducts; ++number) {
    Product product = products.each[number];
    product.a += __cvta_generic_to_shared(shared) / 16;
    product.b += __cvta_generic_to_shared(shared + kBytesOfA / 16) / 16;
    const uint4 fragment = operands[threadIdx.x + 32 * number];
    uint32_t a[] = {fragment.x, fragment.y, fragment.z, fragment.w}, d[kWords];
    for (int i = 0; i < kWords; ++i) d[i] = accumulators[i * kThreads + threadIdx.x];
    multiply(product, a, d);
    for (int i = 0; i < kWords; ++i) results[(number * kWords + i) * kThreads + threadIdx.x] = d[i];
  }
}

// `ordinary` values are close enough for every term to count. `tiny` and `huge` ones give sums near the limits of D.
// With `ties`, whether a sum of halves rounds up to the least subnormal depends on its smallest terms.
enum class Values { ordinary, sparse, tiny, huge, ties, special };

constexpr Format f16{16, 10}, bf16{16, 7}, tf32{32, 23}, f32{32, 23}, e4m3{8, 3}, e5m2{8, 2};
constexpr Format s8{8, 0}, u8{8, 0}, b1{8, 0}, s32{32, 0};

uint32_t random_element(Format format, Values values, bool is_factor) {
  const uint32_t sign = random_below(2) << (format.bits - 1);
  if (format.fraction_bits == 0) {
    if (is_factor) return random_below(256);
    return (values == Values::huge ? 0x80000000 : 0) + random_from(-100000, 100000);
  }
  const uint32_t fraction = random_below(1 << format.fraction_bits);
  const int top = (1 << (format.bits - 1 - format.fraction_bits)) - 1, bias = top / 2;
  int exponent = random_from(bias - 4, bias + 2);
  if (values == Values::sparse) {
    if (random_below(3) != 0) return sign;
    exponent = random_below(top);
  } else if (values == Values::tiny) {
    exponent = is_factor ? random_from(bias / 2 > 8 ? bias / 2 - 8 : 0, bias / 2) : random_below(3);
  } else if (values == Values::huge) {
    exponent = (is_factor ? bias + bias / 2 : top - 1) - random_below(3);
  } else if (values == Values::ties) {
    const uint32_t choices[] = {1, 2, 2U << format.fraction_bits, 3U << format.fraction_bits};
    return is_factor && random_below(2) == 0 ? sign | choices[random_below(4)] : 0;
  } else if (values == Values::special && random_below(64) == 0) {
    const uint32_t infinity = top << format.fraction_bits, nan = (1U << (format.bits - 1)) - 1;
    const uint32_t choices[] = {0, infinity, infinity, nan};
    return sign | choices[random_below(4)];
  }
  return sign | exponent << format.fraction_bits | fraction;
}

void append_elements(Bytes& bytes, int count, Format format, Values values, bool is_factor) {
  const size_t first = bytes.size(), size = format.bits / 8;
  bytes.resize(first + count);
  for (size_t offset = first; offset < bytes.size(); offset += size) {
    const uint32_t element = random_element(format, values, is_factor);
    std::memcpy(&bytes[offset], &element, size);
  }
}

// A tidy layout is aligned as real programs' are. Any other has a base offset, and its rows may overlap.
uint64_t random_descriptor(uint64_t swizzle, bool is_tidy) {
  if (is_tidy) return uint64_t{512 / 16} << 16 | uint64_t{1024 / 16} << 32 | swizzle << 62;
  const uint64_t start = random_below(64), leading = random_below(64), stride = random_below(64);
  const uint64_t base_offset = random_below(8);
  return start | leading << 16 | stride << 32 | base_offset << 49 | swizzle << 62;
}

// Narrow forms get a digest for each kind of values, and the others one for ordinary values.
template <int kWords, class Multiply>
void print_form(const char* name, Format a, Format b, Format d, Multiply multiply) {
  std::printf("%s:", name);
  for (int kind = 0; kind <= (kWords <= 8 ? int(Values::special) : 0); ++kind) {
    Bytes operand_bytes, accumulator_bytes;
    append_elements(operand_bytes, kBytesOfA, a, Values(kind), true);
    append_elements(operand_bytes, kBytesOfB, b, Values(kind), true);
    append_elements(accumulator_bytes, kWords * kThreads * 4, d, Values(kind), false);
    Products products;
    for (int i = 0; i < kProducts; ++i)
      products.each[i] = {random_descriptor((i + kind) % 4, i < 4), random_descriptor(i % 4, i < 4), i % 3 != 0};
    const Buffer operands(operand_bytes), accumulators(accumulator_bytes);
    const Buffer results(Bytes(kProducts * accumulator_bytes.size()));
    multiply_all<kWords><<<1, kThreads>>>(multiply, products, operands.data<uint4>(), accumulators.data<uint32_t>(),
                                          results.data<uint32_t>());
    Digest().add(results.read()).print();
  }
  std::printf("\n");
}

#define FORM_WITH(words, shape, d_type, a_type, b_type, suffix, source_of_a, options)                              \
  print_form<words>(#shape "." #d_type "." #a_type "." #b_type suffix ", " #source_of_a options, a_type, b_type,   \
                    d_type, [] __device__(Product product, uint32_t* a, uint32_t* d) {                             \
                      MULTIPLY(words, "m64" #shape "." #d_type "." #a_type "." #b_type suffix, A_IN_##source_of_a, \
                               options);                                                                           \
                    })
// The options are the scales of A and B, and then whether those in shared memory are transposed.
#define FORM(words, shape, d, a, b, source_of_a, options) FORM_WITH(words, shape, d, a, b, "", source_of_a, options)

int main() {
  // Every combination of types.
  FORM(8, n16k16, f32, f16, f16, shared, ", 1, 1, 0, 0");
  FORM(8, n16k16, f32, f16, f16, shared, ", 1, 1, 1, 1");
  FORM(8, n16k16, f32, f16, f16, registers, ", -1, 1, 1");
  FORM(4, n16k16, f16, f16, f16, shared, ", 1, 1, 0, 0");
  FORM(4, n16k16, f16, f16, f16, shared, ", 1, 1, 1, 1");
  FORM(4, n16k16, f16, f16, f16, registers, ", -1, 1, 1");
  FORM(8, n16k16, f32, bf16, bf16, shared, ", 1, 1, 0, 0");
  FORM(8, n16k16, f32, bf16, bf16, shared, ", 1, 1, 1, 1");
  FORM(8, n16k16, f32, bf16, bf16, registers, ", -1, 1, 1");
  FORM(8, n16k8, f32, tf32, tf32, shared, ", 1, 1");
  FORM(8, n16k8, f32, tf32, tf32, registers, ", 1, -1");
  FORM(8, n16k32, f32, e4m3, e4m3, shared, ", 1, 1");
  FORM(8, n16k32, f32, e4m3, e5m2, registers, ", -1, 1");
  FORM(8, n16k32, f32, e5m2, e4m3, shared, ", 1, -1");
  FORM(8, n16k32, f32, e5m2, e5m2, registers, ", 1, 1");
  FORM(4, n16k32, f16, e4m3, e4m3, registers, ", 1, 1");
  FORM(4, n16k32, f16, e4m3, e5m2, shared, ", 1, -1");
  FORM(4, n16k32, f16, e5m2, e4m3, registers, ", -1, 1");
  FORM(4, n16k32, f16, e5m2, e5m2, shared, ", 1, 1");
  FORM(8, n16k32, s32, s8, s8, shared, "");
  FORM(8, n16k32, s32, s8, u8, registers, "");
  FORM(8, n16k32, s32, u8, s8, shared, "");
  FORM(8, n16k32, s32, u8, u8, registers, "");
  FORM_WITH(8, n16k32, s32, s8, s8, ".satfinite", registers, "");
  FORM_WITH(8, n16k32, s32, s8, u8, ".satfinite", shared, "");
  FORM_WITH(8, n16k32, s32, u8, s8, ".satfinite", registers, "");
  FORM_WITH(8, n16k32, s32, u8, u8, ".satfinite", shared, "");
  FORM_WITH(8, n16k256, s32, b1, b1, ".and.popc", shared, "");
  FORM_WITH(8, n16k256, s32, b1, b1, ".and.popc", registers, "");

  // Every other N.
  FORM(4, n8k16, f32, bf16, bf16, shared, ", 1, 1, 0, 0");
  FORM(12, n24k16, f32, f16, f16, shared, ", -1, 1, 0, 1");
  FORM(8, n32k16, f16, f16, f16, registers, ", 1, -1, 0");
  FORM(20, n40k16, f32, bf16, bf16, shared, ", 1, 1, 1, 1");
  FORM(24, n48k32, s32, s8, s8, shared, "");
  FORM(28, n56k16, f32, f16, f16, registers, ", -1, 1, 0");
  FORM(32, n64k16, f32, bf16, bf16, shared, ", 1, 1, 1, 1");
  FORM(36, n72k8, f32, tf32, tf32, shared, ", 1, -1");
  FORM_WITH(40, n80k256, s32, b1, b1, ".and.popc", shared, "");
  FORM(44, n88k16, f32, bf16, bf16, registers, ", -1, -1, 1");
  FORM(24, n96k16, f16, f16, f16, shared, ", 1, 1, 0, 0");
  FORM(52, n104k16, f32, f16, f16, shared, ", 1, 1, 0, 1");
  FORM(28, n112k16, f16, f16, f16, registers, ", 1, 1, 1");
  FORM(60, n120k16, f32, f16, f16, shared, ", -1, 1, 0, 0");
  FORM(64, n128k16, f32, f16, f16, shared, ", 1, -1, 0, 1");
  FORM(68, n136k32, f32, e4m3, e4m3, shared, ", 1, 1");
  FORM(36, n144k16, f16, f16, f16, registers, ", 1, -1, 0");
  FORM(76, n152k16, f32, f16, f16, shared, ", -1, 1, 0, 1");
  FORM(40, n160k16, f16, f16, f16, shared, ", 1, 1, 1, 0");
  FORM(84, n168k16, f32, f16, f16, registers, ", 1, -1, 1");
  FORM(44, n176k16, f16, f16, f16, shared, ", 1, 1, 0, 1");
  FORM(92, n184k16, f32, bf16, bf16, shared, ", -1, -1, 1, 0");
  FORM(48, n192k16, f16, f16, f16, shared, ", 1, 1, 1, 1");
  FORM(100, n200k16, f32, f16, f16, registers, ", 1, 1, 0");
  FORM(52, n208k16, f16, f16, f16, shared, ", 1, 1, 1, 0");
  FORM(108, n216k16, f32, f16, f16, shared, ", -1, 1, 1, 1");
  FORM(112, n224k32, s32, u8, u8, registers, "");
  FORM(116, n232k16, f32, bf16, bf16, shared, ", 1, 1, 0, 1");
  FORM(60, n240k16, f16, f16, f16, shared, ", 1, -1, 1, 1");
  FORM(124, n248k16, f32, f16, f16, shared, ", -1, 1, 0, 0");
  FORM(128, n256k16, f32, bf16, bf16, registers, ", 1, 1, 1");
}
