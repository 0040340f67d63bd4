// BLAS level 1: routines on vectors. None refuses a size or an increment; a count below 1 is an empty vector.
#include "emu/libraries/blas/entry_points.h"
#include "emu/libraries/blas/parameters.h"

namespace warpsan::libraries::blas {
namespace {

using ReductionKind = algebra::Reduction::Kind;

constexpr Index kModifiedRotationParameters = 5;

// The routines on one vector also take it to be empty if its increment is not positive.
Array sole_vector(Data x, Index n, Index incx) { return vector_of("x", x, incx > 0 ? n : 0, incx); }

// The Ex routines' pointers.
Data floats(const void* pointer, cudaDataType type) {
  const cudaDataType real = real_type(type);
  require_supported(real == CUDA_R_32F || real == CUDA_R_64F || type == CUDA_R_16F || type == CUDA_R_16BF,
                    "a type is not one that this routine takes");
  return {pointer, type};
}

void require_types(bool agree) { require_supported(agree, "the routine does not take this combination of types"); }

// Half and bfloat16 are computed with as floats.
cudaDataType execution_type(cudaDataType type) { return size_of(type) == 2 ? CUDA_R_32F : type; }

namespace routines {

void axpy(const Handle& handle, Index n, Data alpha, Data x, Index incx, Data y, Index incy) {
  if (n <= 0) return;
  const StreamCall call = handle.new_call();
  const Array out = vector_of("y", y, n, incy);
  submit(call, algebra::Sum{call.scalar("alpha", alpha), vector_of("x", x, n, incx), constant(1), out, out});
}

void scal(const Handle& handle, Index n, Data alpha, Data x, Index incx) {
  const Array out = sole_vector(x, n, incx);
  if (out.layout.empty()) return;
  const StreamCall call = handle.new_call();
  submit(call, algebra::Scaling{call.scalar("alpha", alpha), out, out});
}

void copy(const Handle& handle, Index n, Data x, Index incx, Data y, Index incy) {
  StreamCall call = handle.new_call();
  const Array from = vector_of("x", x, n, incx), to = vector_of("y", y, n, incy);
  call.add_output(to);
  call.submit([=](Operands& operands) { operands.copy(from, to); });
}

// Runs `body` in a call that writes both vectors.
void update_both(StreamCall call, const Array& x, const Array& y, Operands::Body body) {
  call.add_output(x);
  call.add_output(y);
  call.submit(std::move(body));
}

void swap(const Handle& handle, Index n, Data x, Index incx, Data y, Index incy) {
  const Array first = vector_of("x", x, n, incx), second = vector_of("y", y, n, incy);
  update_both(handle.new_call(), first, second, [=](Operands& operands) { operands.swap(first, second); });
}

template <Symmetry kSymmetry>
void inner_product(const Handle& handle, Index n, Data x, Index incx, Data y, Index incy, Data result) {
  StreamCall call = handle.new_call();
  const algebra::Product product{constant(1), mirror_image(vector_of("x", x, n, incx), kSymmetry),
                                 vector_of("y", y, n, incy), constant(0), call.result("result", result)};
  call.submit(algebra::body_of(product));
}
constexpr auto dot = inner_product<Symmetry::symmetric>, dotu = dot, dotc = inner_product<Symmetry::hermitian>;

template <ReductionKind kKind>
void reduce(const Handle& handle, Index n, Data x, Index incx, Data result) {
  StreamCall call = handle.new_call();
  const algebra::Reduction reduction{kKind, sole_vector(x, n, incx), call.result("result", result)};
  call.submit(algebra::body_of(reduction));
}
constexpr auto nrm2 = reduce<ReductionKind::norm>, asum = reduce<ReductionKind::sum_of_magnitudes>;
constexpr auto amax = reduce<ReductionKind::index_of_greatest>, amin = reduce<ReductionKind::index_of_least>;

void rot(const Handle& handle, Index n, Data x, Index incx, Data y, Index incy, Data c, Data s) {
  if (n <= 0) return;
  const StreamCall call = handle.new_call();
  const algebra::Rotation rotation{call.scalar("c", c), call.scalar("s", s), vector_of("x", x, n, incx),
                                   vector_of("y", y, n, incy)};
  update_both(call, rotation.x, rotation.y, algebra::body_of(rotation));
}

void rotm(const Handle& handle, Index n, Data x, Index incx, Data y, Index incy, Data param) {
  if (n <= 0) return;
  const StreamCall call = handle.new_call();
  const algebra::ModifiedRotation rotation{call.scalar("param", param, kModifiedRotationParameters),
                                           vector_of("x", x, n, incx), vector_of("y", y, n, incy)};
  update_both(call, rotation.x, rotation.y, algebra::body_of(rotation));
}

void rotg(const Handle& handle, Data a, Data b, Data c, Data s) {
  StreamCall call = handle.new_call();
  const algebra::RotationSetUp set_up{call.updated_scalar("a", a), call.updated_scalar("b", b), call.result("c", c),
                                      call.result("s", s)};
  call.submit(algebra::body_of(set_up));
}

void rotmg(const Handle& handle, Data d1, Data d2, Data x1, Data y1, Data param) {
  StreamCall call = handle.new_call();
  const algebra::ModifiedRotationSetUp set_up{call.updated_scalar("d1", d1), call.updated_scalar("d2", d2),
                                              call.updated_scalar("x1", x1), call.scalar("y1", y1),
                                              call.result("param", param, kModifiedRotationParameters)};
  call.submit(algebra::body_of(set_up));
}

// The Ex forms, whose types are arguments.

using Type = cudaDataType;

void AxpyEx(const Handle& handle, Index n, const void* alpha, Type alpha_type, const void* x, Type x_type, Index incx,
            void* y, Type y_type, Index incy, Type execution) {
  require_types(x_type == y_type && execution == execution_type(x_type) && alpha_type == execution);
  axpy(handle, n, floats(alpha, alpha_type), floats(x, x_type), incx, floats(y, y_type), incy);
}

void ScalEx(const Handle& handle, Index n, const void* alpha, Type alpha_type, void* x, Type x_type, Index incx,
            Type execution) {
  require_types(execution == execution_type(x_type) && (alpha_type == execution || alpha_type == real_type(execution)));
  scal(handle, n, floats(alpha, alpha_type), floats(x, x_type), incx);
}

template <auto kMove>
void move_ex(const Handle& handle, Index n, const void* x, Type x_type, Index incx, void* y, Type y_type, Index incy) {
  require_types(x_type == y_type);
  kMove(handle, n, floats(x, x_type), incx, floats(y, y_type), incy);
}
constexpr auto CopyEx = move_ex<copy>, SwapEx = move_ex<swap>;

void RotEx(const Handle& handle, Index n, void* x, Type x_type, Index incx, void* y, Type y_type, Index incy,
           const void* c, const void* s, Type cs_type, Type execution) {
  require_types(x_type == y_type && execution == execution_type(x_type) &&
                (cs_type == x_type || cs_type == real_type(x_type)));
  rot(handle, n, floats(x, x_type), incx, floats(y, y_type), incy, floats(c, real_type(cs_type)), floats(s, cs_type));
}

template <auto kDot>
void dot_ex(const Handle& handle, Index n, const void* x, Type x_type, Index incx, const void* y, Type y_type,
            Index incy, void* result, Type result_type, Type execution) {
  require_types(x_type == y_type && result_type == x_type && execution == execution_type(x_type));
  kDot(handle, n, floats(x, x_type), incx, floats(y, y_type), incy, floats(result, result_type));
}
constexpr auto DotEx = dot_ex<dot>, DotcEx = dot_ex<dotc>;

template <auto kReduce>
void reduce_ex(const Handle& handle, Index n, const void* x, Type x_type, Index incx, void* result, Type result_type,
               Type execution) {
  require_types(result_type == real_type(x_type) && real_type(execution) == execution_type(result_type));
  kReduce(handle, n, floats(x, x_type), incx, floats(result, result_type));
}
constexpr auto Nrm2Ex = reduce_ex<nrm2>, AsumEx = reduce_ex<asum>;

template <auto kFind>
void find_ex(const Handle& handle, Index n, const void* x, Type x_type, Index incx, Data result) {
  kFind(handle, n, floats(x, x_type), incx, result);
}
constexpr auto IamaxEx = find_ex<amax>, IaminEx = find_ex<amin>;

}  // namespace routines
}  // namespace

extern "C" {
WARPSAN_DEFINE_ROUTINES(WARPSAN_BLAS_LEVEL_1)
WARPSAN_BLAS_ROTATIONS(WARPSAN_DEFINE_ROUTINE)
}

}  // namespace warpsan::libraries::blas
