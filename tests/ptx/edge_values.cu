// Runs each PTX instruction on every combination of edge values and prints a hash of its results, to be compared with
// edge_values.out, which a GPU printed. With any argument it prints the results themselves.
#include <cstdio>
#include <cstring>
#include <vector>

using u64 = unsigned long long;
constexpr int kValues = 16, kCombinations = kValues * kValues * kValues;

// Operand sets: none, 32- and 64-bit integers, bit counts, floats, doubles, pairs of 16-bit floats, small angles,
// floats at the ties and limits of 8-bit floats and of tf32.
constexpr char kSetNames[] = "-ilnfdhst";
const u64 kSets[][kValues] = {
    {},
    {0, 1, 2, 7, 0x80, 0xff, 0x7fff, 0x8000, 0x800000, 0x12345678, 0x7fffffff, 0x80000000, 0x80000001, 0x9abcdef0,
     0xffffff85, 0xffffffff},
    {0, 1, 7, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x20000000000001, 0x123456789abcdef0, 0x7fffffffffffffff,
     0x8000000000000000, 0x8000000000000001, 0xfedcba9876543211, 0xffffffff00000000, ~0ULL - 122, ~0ULL},
    {0, 1, 4, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 260, 0xffffffff},
    {0, 0x80000000, 1, 0x807fffff, 0x00800000, 0x3eaaaaab, 0x3f000000, 0x3f800000, 0xbfc00000, 0x40200000, 0x477ff100,
     0xcf000001, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000},
    {0, 0x8000000000000000, 1, 0x3800000000000001, 0x3fd5555555555555, 0x3fe0000000000000, 0x3ff0000000000000,
     0xbff8000000000000, 0x4004000000000000, 0x41e0000000100000, 0xc3e0000000000001, 0x43f0000000000000,
     0x7fefffffffffffff, 0x7ff0000000000000, 0xfff0000000000000, 0x7ff8000000000000},
    {0, 0x3c008000, 0x80010001, 0x040083ff, 0x3f803555, 0xbfc03c00, 0x0001be00, 0x3eab4100, 0x7f7f7bff, 0x7f807c00,
     0xff80fc00, 0x7fc07e00, 0x35557fc0, 0x7c003f80, 0x38007f80, 0xc5004020},
    {0, 0x3e800000, 0x3eaaaaab, 0x3f000000, 0x3f400000, 0x3f800000, 0xbf800000, 0x3fa00000, 0xbfa00000, 0x40000000,
     0xc0000000, 0x40200000, 0xc0200000, 0x7f800000, 0xff800000, 0x7fc00000},
    {0x3f880000, 0x3f980000, 0x3f880001, 0xbf900000, 0x3fb00000, 0x3a800000, 0x3a800001, 0x3b400000, 0xbc700000,
     0x37000000, 0x37c00000, 0x43e80000, 0xc3e80001, 0x47700000, 0x3f801000, 0xbf803000}};

// The operands are a, b, c (32 bits), A, B, C (64) and h, i, j (16); the result goes to d, D or k.
// A signature names the operands' sets, and then the result: exact bits, a float, a double or an approximate float.
#define INTEGER(X, op, tail) \
  X("ii-x", op ".s32 d, a, b" tail) X("ii-x", op ".u32 d, a, b" tail) X("ll-x", op ".s64 D, A, B" tail) \
  X("ll-x", op ".u64 D, A, B" tail) X("ii-x", op ".s16 k, h, i" tail)
#define ROUNDED(X, signature, op, tail) \
  X(signature, op ".rn" tail) X(signature, op ".rz" tail) X(signature, op ".rm" tail) X(signature, op ".rp" tail)
#define TO_INTEGER(X, signature, tail) \
  X(signature, "cvt.rni" tail) X(signature, "cvt.rzi" tail) X(signature, "cvt.rmi" tail) X(signature, "cvt.rpi" tail)
#define COMPARE(X, signature, op) X(signature, "setp." op "; selp.b32 d, 1, 0, p")
#define NARROW(X, type) \
  X("hh-x", "add.rn." type " d, a, b") X("hh-x", "sub.rn." type " d, a, b") X("hh-x", "mul.rn." type " d, a, b") \
  X("hhhx", "fma.rn." type " d, a, b, c") X("hhhx", "fma.rn.relu." type " d, a, b, c") X("hh-x", "min." type " d, a, b") \
  X("hh-x", "max.NaN." type " d, a, b") X("h--x", "neg." type " d, a") X("h--x", "abs." type " d, a")

#define CASES(X) \
  INTEGER(X, "add", "") INTEGER(X, "sub", "") INTEGER(X, "mul.lo", "") INTEGER(X, "mul.hi", "") \
  INTEGER(X, "min", "") INTEGER(X, "max", "") INTEGER(X, "mad.hi", ", 5") \
  X("ii-x", "or.b32 b, b, 2; div.s32 d, a, b") X("ii-x", "or.b32 b, b, 2; rem.s32 d, a, b") \
  X("ii-x", "div.u32 d, a, b") X("ii-x", "rem.u32 d, a, b") X("ll-x", "div.u64 D, A, B") \
  X("ii-x", "add.sat.s32 d, a, b") X("ii-x", "sub.sat.s32 d, a, b") X("ii-x", "mul.wide.s32 D, a, b") \
  X("ii-x", "mul.wide.u16 d, h, i") X("iilx", "mad.wide.u32 D, a, b, C") X("iiix", "mad.lo.s32 d, a, b, c") \
  X("iiix", "mad.hi.sat.s32 d, a, b, c") X("ii-x", "mul24.lo.s32 d, a, b") X("ii-x", "mul24.hi.u32 d, a, b") \
  X("iiix", "mad24.hi.s32 d, a, b, c") X("iiix", "sad.s32 d, a, b, c") X("iiix", "sad.u32 d, a, b, c") \
  X("i--x", "abs.s32 d, a") X("l--x", "neg.s64 D, A") X("ii-x", "max.relu.s32 d, a, b") \
  X("iiix", "add.cc.u32 a, a, b; addc.cc.u32 b, b, c; addc.u32 c, 0, 0; mov.b64 D, {a, b}; mov.b32 d, c") \
  X("iiix", "sub.cc.u32 a, a, b; subc.cc.u32 b, b, c; subc.u32 c, 0, 0; mov.b64 D, {a, b}; mov.b32 d, c") \
  X("lllx", "mad.lo.cc.u64 D, A, B, C; madc.hi.cc.u64 A, A, B, C; addc.u64 D, D, A") \
  X("l--x", "popc.b64 d, A") X("i--x", "clz.b32 d, a") X("l--x", "clz.b64 d, A") X("i--x", "brev.b32 d, a") \
  X("i--x", "bfind.u32 d, a") X("i--x", "bfind.s32 d, a") X("l--x", "bfind.shiftamt.s64 d, A") \
  X("innx", "bfe.u32 d, a, b, c") X("innx", "bfe.s32 d, a, b, c") X("innx", "bfi.b32 d, a, 0x55aa55aa, b, c") \
  X("lnnx", "and.b32 b, b, 255; and.b32 c, c, 255; bfe.s64 D, A, b, c") \
  X("lnnx", "and.b32 b, b, 255; and.b32 c, c, 255; bfi.b64 D, A, 0x55aa55aa55aa55aa, b, c") \
  X("in-x", "szext.clamp.s32 d, a, b") X("in-x", "szext.wrap.u32 d, a, b") X("nn-x", "bmsk.clamp.b32 d, a, b") \
  X("nn-x", "bmsk.wrap.b32 d, a, b") X("iiix", "dp4a.s32.u32 d, a, b, c") X("iiix", "dp2a.hi.u32.s32 d, a, b, c") \
  X("ll-x", "xor.b64 D, A, B") X("i--x", "not.b32 d, a") X("i--x", "cnot.b32 d, a") \
  X("iiix", "lop3.b32 d, a, b, c, (0xf0 & 0xcc) ^ ~0xaa & 0xff") X("iiix", "lop3.b32 d, a, b, c, 0xe8") \
  X("in-x", "shl.b32 d, a, b") X("in-x", "shr.u32 d, a, b") X("in-x", "shr.s32 d, a, b") X("ln-x", "shl.b64 D, A, b") \
  X("ln-x", "shr.s64 D, A, b") X("in-x", "shr.s16 k, h, b") X("iinx", "shf.l.wrap.b32 d, a, b, c") \
  X("iinx", "shf.l.clamp.b32 d, a, b, c") X("iinx", "shf.r.wrap.b32 d, a, b, c") X("iinx", "shf.r.clamp.b32 d, a, b, c") \
  X("iiix", "prmt.b32 d, a, b, c") PERMUTE(X, "f4e") PERMUTE(X, "b4e") PERMUTE(X, "rc8") PERMUTE(X, "ecl") \
  PERMUTE(X, "ecr") PERMUTE(X, "rc16") \
  X("iiix", "vadd.u32.u32.u32.add d, a, b, c") X("ii-x", "vsub.s32.u32.s32.sat d, a.h1, b.b0") \
  X("iiix", "vabsdiff.s32.s32.s32.max d, a, b, c") X("inix", "vshl.u32.u32.u32.clamp.add d, a, b, c") \
  X("inix", "vshr.u32.u32.u32.clamp.add d, a, b, c") X("in-x", "vshr.s32.s32.u32.wrap d, a, b") \
  X("iiix", "vabsdiff4.u32.u32.u32.add d, a, b, c") X("iiix", "vadd4.s32.s32.s32.sat d, a, b, c") \
  X("iiix", "vmin2.u32.u32.u32 d, a, b, c") X("iiix", "vsub2.u32.u32.u32.sat d, a, b, c") \
  COMPARE(X, "ii-x", "lt.s32 p, a, b") COMPARE(X, "ii-x", "hs.u32 p, a, b") COMPARE(X, "ll-x", "ne.b64 p, A, B") \
  COMPARE(X, "ff-x", "ne.f32 p, a, b") COMPARE(X, "ff-x", "geu.f32 p, a, b") COMPARE(X, "ff-x", "eq.ftz.f32 p, a, b") \
  COMPARE(X, "dd-x", "nan.f64 p, A, B") COMPARE(X, "hh-x", "lt.f16 p, h, i") \
  X("iiix", "setp.ne.u32 q, c, 0; setp.le.xor.s32 p|q, a, b, !q; @p add.u32 d, d, 1; @!q add.u32 d, d, 2") \
  X("ff-x", "set.lt.u32.f32 d, a, b") X("ii-x", "set.gt.s32.s32 d, a, b") X("iifx", "slct.b32.f32 d, a, b, c") \
  X("iiix", "slct.b32.s32 d, a, b, c") X("f--x", "testp.subnormal.f32 p, a; selp.b32 d, 1, 0, p") \
  X("d--x", "testp.normal.f64 p, A; selp.b32 d, 1, 0, p") X("f--x", "testp.finite.f32 p, a; selp.b32 d, 1, 0, p") \
  X("n--x", "min.u32 a, a, 40; again: add.u32 d, d, a; sub.u32 a, a, 1; setp.gt.s32 p, a, 0; @p bra again") \
  ROUNDED(X, "ff-f", "add", ".f32 d, a, b") ROUNDED(X, "dd-d", "sub", ".f64 D, A, B") ROUNDED(X, "ff-f", "mul", ".f32 d, a, b") \
  ROUNDED(X, "ffff", "fma", ".f32 d, a, b, c") ROUNDED(X, "dd-d", "div", ".f64 D, A, B") ROUNDED(X, "f--f", "sqrt", ".f32 d, a") \
  ROUNDED(X, "f--f", "rcp", ".f32 d, a") X("dddd", "fma.rn.f64 D, A, B, C") X("ff-f", "add.ftz.f32 d, a, b") \
  X("ff-f", "mul.sat.f32 d, a, b") X("ff-f", "min.f32 d, a, b") X("ff-f", "max.f32 d, a, b") X("dd-d", "max.f64 D, A, B") \
  X("ff-f", "min.NaN.f32 d, a, b") X("f--f", "neg.ftz.f32 d, a") X("d--d", "abs.f64 D, A") X("ff-f", "copysign.f32 d, a, b") \
  X("f--f", "add.f32 d, a, 0f3F800000") X("d--d", "mul.f64 D, A, -1.5e1") \
  X("s--a", "sin.approx.f32 d, a") X("s--a", "cos.approx.f32 d, a") X("f--a", "ex2.approx.ftz.f32 d, a") \
  X("f--a", "lg2.approx.f32 d, a") X("f--a", "rsqrt.approx.f32 d, a") X("f--a", "rcp.approx.ftz.f32 d, a") \
  X("f--a", "sqrt.approx.f32 d, a") X("s--a", "tanh.approx.f32 d, a") X("ss-a", "div.approx.f32 d, a, b") \
  NARROW(X, "f16x2") NARROW(X, "bf16x2") X("hh-x", "add.ftz.sat.f16 k, h, i") \
  TO_INTEGER(X, "f--x", ".s32.f32 d, a") TO_INTEGER(X, "d--x", ".u64.f64 D, A") TO_INTEGER(X, "f--f", ".f32.f32 d, a") \
  X("f--x", "cvt.rzi.u32.f32 d, a") X("f--x", "cvt.rni.s64.f32 D, a") X("d--x", "cvt.rzi.s32.f64 d, A") \
  X("f--x", "cvt.rni.s8.f32 d, a") X("f--x", "cvt.rzi.u16.f32 k, a") X("d--x", "cvt.rzi.s16.f64 k, A") \
  X("h--x", "cvt.rni.s32.f16 d, h") X("f--x", "cvt.rpi.ftz.s32.f32 d, a") X("f--f", "cvt.sat.f32.f32 d, a") \
  ROUNDED(X, "i--f", "cvt", ".f32.s32 d, a") ROUNDED(X, "l--d", "cvt", ".f64.u64 D, A") ROUNDED(X, "d--f", "cvt", ".f32.f64 d, A") \
  ROUNDED(X, "f--x", "cvt", ".f16.f32 k, a") X("f--x", "cvt.rz.bf16.f32 k, a") X("ff-x", "cvt.rn.f16x2.f32 d, a, b") \
  X("ff-x", "cvt.rn.relu.bf16x2.f32 d, a, b") X("f--x", "cvt.rn.satfinite.f16.f32 k, a") X("h--f", "cvt.f32.f16 d, h") \
  X("h--f", "cvt.f32.bf16 d, h") X("f--d", "cvt.f64.f32 D, a") X("i--x", "cvt.rn.f16.s32 k, a") X("f--f", "cvt.rna.tf32.f32 d, a") \
  BYTE_FLOATS(X, "e4m3x2") BYTE_FLOATS(X, "e5m2x2") TF32(X, "rn") TF32(X, "rz") TF32(X, "rn.relu") \
  TF32(X, "rna.satfinite") X("iiix", "cvt.pack.sat.s8.s32.b32 d, a, b, c") \
  X("inix", "cvt.pack.sat.u4.s32.b32 d, a, b, c") X("inix", "cvt.pack.sat.s2.s32.b32 d, a, b, c") \
  X("ii-x", "cvt.pack.sat.u16.s32 d, a, b") X("h--x", "cvt.rni.sat.s8.f16 d, h") X("hh-x", "set.equ.u32.f16 d, h, i") \
  X("i--x", "cvt.s64.s8 D, a") X("l--x", "cvt.sat.u8.s64 d, A") X("l--x", "cvt.sat.s32.u64 d, A") X("i--x", "cvt.s8.u32 d, a") \
  X("i--x", "mov.b32 {h, i}, a; mov.b64 D, {i, j, h, h}") \
  SHUFFLE(X, "up", "0") SHUFFLE(X, "up", "0x1802") SHUFFLE(X, "down", "31") SHUFFLE(X, "down", "0x1009") \
  SHUFFLE(X, "bfly", "0x181f") SHUFFLE(X, "idx", "0x1c1f") SHUFFLE(X, "idx", "12") \
  X("ii-x", "setp.lt.s32 p, a, b; vote.sync.ballot.b32 d, !p, -1") \
  X("ii-x", "setp.le.u32 p, a, b; vote.sync.uni.pred q, p, -1; selp.b32 d, 1, 0, q") \
  X("ll-x", "and.b64 A, A, B; match.any.sync.b64 d, A, -1") \
  X("ii-x", "and.b32 a, a, b; shr.u32 a, a, 31; match.all.sync.b32 d|p, a, -1; @p xor.b32 d, d, 1") \
  X("ii-x", "xor.b32 a, a, b; redux.sync.min.s32 d, a, -1") X("ii-x", "mov.u32 a, %%lanemask_ge; mov.u32 b, %%lanemask_le; sub.u32 d, a, b") \
  MMA(X, "m16n8k32.row.col.s32.s8.u8.s32", "") \
  MMA(X, "m16n8k16.row.col.f32.f16.f16.f32", "lop3.b32 a, a, 0x83008300, 0x3c003c00, 0xea; lop3.b32 b, b, 0x03000300, 0x3c003c00, 0xea; mov.b32 c, 0x3c00bc00;") \
  MMA(X, "m16n8k8.row.col.f32.tf32.tf32.f32", "lop3.b32 a, a, 0x80700000, 0x3f800000, 0xea; lop3.b32 b, b, 0x00700000, 0x3f800000, 0xea; mov.b32 c, 0x40000000;")
#define BYTE_FLOATS(X, type) \
  X("ft-x", "cvt.rn.satfinite." type ".f32 k, a, b") X("ft-x", "cvt.rn.satfinite.relu." type ".f32 k, a, b") \
  X("h--x", "cvt.rn.satfinite." type ".f16x2 k, a") X("ii-x", EVERY_BYTE "cvt.rn.f16x2." type " d, h") \
  X("ii-x", EVERY_BYTE "cvt.rn.relu.f16x2." type " d, h")
#define EVERY_BYTE "mov.u32 a, %%tid.x; mov.u32 b, %%ctaid.x; mad.lo.u32 a, b, 32, a; mul.lo.u32 a, a, 0x301; cvt.u16.u32 h, a;"
#define TF32(X, modes) X("f--f", "cvt." modes ".tf32.f32 d, a") X("t--f", "cvt." modes ".tf32.f32 d, a")
#define PERMUTE(X, mode) X("iiix", "shr.u32 c, c, 4; prmt.b32." mode " d, a, b, c")
#define SHUFFLE(X, mode, clamp) X("inix", "shfl.sync." mode ".b32 d|p, a, b, " clamp ", -1; selp.b64 D, 0x100000000, 0, p")
#define MMA(X, shape, prepare) \
  X("iiix", prepare "{ .reg .b32 r<4>; mma.sync.aligned." shape " {r0, r1, r2, r3}, {a, b, c, a}, {b, a}, {d, d, d, d};" \
            "mad.lo.u32 r0, r0, 3, r1; mad.lo.u32 r2, r2, 5, r3; mov.b64 D, {r0, r2}; } mov.b32 d, 0")

struct Case {
  const char* signature;
  const char* text;
};
#define DESCRIBE(signature, text) {signature, text},
const Case kCases[] = {CASES(DESCRIBE)};

#define EXECUTE(signature, text) \
  case __COUNTER__ - kFirst: \
    asm volatile("{ .reg .b64 A, B, C, D; .reg .b32 a, b, c, d; .reg .b16 h, i, j, k; .reg .pred p, q;" \
                 "mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3; mov.b64 D, 0; mov.b32 d, 0; mov.b16 k, 0;" \
                 "cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C; cvt.u16.u32 h, a; cvt.u16.u32 i, b; cvt.u16.u32 j, c;" \
                 text "; cvt.u64.u32 A, d; cvt.u64.u16 B, k; xor.b64 A, A, B; xor.b64 %0, A, D; }" \
                 : "=l"(result) : "l"(x), "l"(y), "l"(z)); \
    break;

struct Operands {
  u64 x[3][kValues];
};

__global__ void execute(int which, Operands operands, u64* results) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const u64 x = operands.x[0][t % kValues], y = operands.x[1][t / kValues % kValues], z = operands.x[2][t / kValues / kValues];
  constexpr int kFirst = __COUNTER__ + 1;
  u64 result = 0;
  switch (which) { CASES(EXECUTE) }
  results[t] = result;
}

// PTX leaves the bits of a NaN open, and those of an approximation beyond its error.
u64 significant(u64 bits, char kind) {
  if (kind == 'd') return bits << 1 > 0x7ff0000000000000ULL << 1 ? ~0ULL : bits;
  if (kind != 'x' && (bits & 0x7fffffff) > 0x7f800000) return ~0ULL;
  return kind == 'a' ? (bits + 0x8000) >> 16 : bits;
}

int main(int argc, char**) {
  u64* results;
  cudaMalloc(&results, kCombinations * sizeof(u64));
  for (const Case& each : kCases) {
    Operands operands;
    int count = 1;
    for (int i = 0; i < 3; ++i) {
      memcpy(operands.x[i], kSets[strchr(kSetNames, each.signature[i]) - kSetNames], sizeof operands.x[i]);
      if (each.signature[i] != '-') count *= kValues;
    }
    execute<<<(count + 31) / 32, 32>>>(&each - kCases, operands, results);
    std::vector<u64> values(count);
    if (cudaMemcpy(values.data(), results, count * sizeof(u64), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    u64 hash = 0;
    for (u64 value : values) hash = (hash ^ hash >> 29 ^ significant(value, each.signature[3])) * 0x100000001b3 + 1;
    printf("%016llx %s %s", hash, each.signature, each.text);
    for (int i = 0; argc > 1 && i < count; ++i) printf("%c%llx", i == 0 ? '\t' : ' ', values[i]);
    printf("\n");
  }
  cudaFree(results);
}
