// Batches of copies: their results, and the arguments that they refuse.
#include <cuda.h>

#include <numeric>

#include "show.h"

namespace {

cudaStream_t stream;

int* on_device(int count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  int* data = nullptr;
  cudaMalloc(&data, count * sizeof(int));
  cudaMemcpy(data, values.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  return data;
}

cudaMemcpyAttributes reading(cudaMemcpySrcAccessOrder order) {
  cudaMemcpyAttributes attributes = {};
  attributes.srcAccessOrder = order;
  return attributes;
}

void each_order() {
  int *out = on_device(12), *source = on_device(2, 100), *pinned = nullptr;
  cudaMallocHost(&pinned, 4 * sizeof(int));
  std::iota(pinned, pinned + 4, 200);
  int lasting[4] = {300, 301, 302, 303}, passing[2] = {400, 401};
  void* to[] = {out, out + 2, out + 4, out + 6, out + 8, out + 10};
  const void* from[] = {source, lasting, pinned, passing, pinned + 2, lasting + 2};
  size_t bytes[] = {8, 8, 8, 8, 8, 8}, first_copies[] = {0, 2, 4};
  cudaMemcpyAttributes attributes[] = {reading(cudaMemcpySrcAccessOrderStream),
                                       reading(cudaMemcpySrcAccessOrderDuringApiCall),
                                       reading(cudaMemcpySrcAccessOrderAny)};
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 6, attributes, first_copies, 3, stream));
  pinned[0] = passing[0] = -1;
  cudaStreamSynchronize(stream);
  print("each order", out, 12);

  int back[2] = {};
  to[0] = back;
  from[0] = out + 2;
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 1, attributes, first_copies, 1, stream));
  cudaStreamSynchronize(stream);
  print("to pageable memory", back, 2);
}

void refusals() {
  int *out = on_device(4), *source = on_device(4, 100);
  void* to[] = {out, out + 2};
  const void* from[] = {source, source + 2};
  size_t bytes[] = {8, 8}, first_copies[] = {0, 1}, late[] = {1}, twice[] = {0, 0}, beyond[] = {0, 2};
  cudaMemcpyAttributes attributes[] = {reading(cudaMemcpySrcAccessOrderStream),
                                       reading(cudaMemcpySrcAccessOrderStream)};
  cudaMemcpyAttributes unset[] = {attributes[0], {}};
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, first_copies, 1, nullptr));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 0, attributes, first_copies, 1, stream));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, first_copies, 0, stream));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 1, attributes, first_copies, 2, stream));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, late, 1, stream));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, beyond, 2, stream));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, unset, first_copies, 2, stream));
  cudaStreamSynchronize(stream);
  print("after the refusals", out, 4);
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, twice, 2, stream));
  bytes[0] = 0;
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, first_copies, 1, stream));
  bytes[0] = 8;
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, first_copies, 1, cudaStreamPerThread));
  cudaDeviceSynchronize();

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, first_copies, 1, stream));
  SHOW(cudaStreamEndCapture(stream, &graph));
}

cudaMemcpy3DOperand rows(void* start, size_t row_length = 0, size_t layer_height = 0) {
  cudaMemcpy3DOperand operand = {};
  operand.type = cudaMemcpyOperandTypePointer;
  operand.op.ptr.ptr = start;
  operand.op.ptr.rowLength = row_length;
  operand.op.ptr.layerHeight = layer_height;
  return operand;
}

cudaMemcpy3DOperand part_of(cudaArray_t array, size_t x, size_t y) {
  cudaMemcpy3DOperand operand = {};
  operand.type = cudaMemcpyOperandTypeArray;
  operand.op.array.array = array;
  operand.op.array.offset = {x, y, 0};
  return operand;
}

cudaError_t copy_box(cudaMemcpy3DOperand to, cudaMemcpy3DOperand from, cudaExtent extent,
                     cudaMemcpySrcAccessOrder order = cudaMemcpySrcAccessOrderStream) {
  cudaMemcpy3DBatchOp copy = {from, to, extent, order, 0};
  return cudaMemcpy3DBatchAsync(1, &copy, 0, stream);
}

void boxes() {
  int *out = on_device(12), *source = on_device(24, 100);
  int host[4] = {200, 201, 202, 203};
  cudaMemcpy3DBatchOp copies[] = {{rows(source, 16, 3), rows(out), {8, 2, 2}, cudaMemcpySrcAccessOrderStream, 0},
                                  {rows(host), rows(out + 8), {8, 2, 1}, cudaMemcpySrcAccessOrderDuringApiCall, 0}};
  SHOW(cudaMemcpy3DBatchAsync(2, copies, 0, stream));
  cudaStreamSynchronize(stream);
  print("boxes", out, 12);

  // Where an array takes part, widths and row lengths count its elements.
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaMallocArray(&array, &format, 4, 4);
  SHOW(copy_box(part_of(array, 0, 0), rows(source, 5), {4, 4, 1}));
  SHOW(copy_box(rows(out, 3), part_of(array, 1, 2), {2, 2, 1}));
  cudaStreamSynchronize(stream);
  print("through an array", out, 6);

  SHOW(cudaMemcpy3DBatchAsync(2, copies, 0, nullptr));
  SHOW(cudaMemcpy3DBatchAsync(2, copies, 1, stream));
  SHOW(cudaMemcpy3DBatchAsync(0, copies, 0, stream));
  SHOW(copy_box(rows(out), rows(source), {0, 1, 1}));
  SHOW(copy_box(rows(out, 4), rows(source), {8, 2, 1}));
  SHOW(copy_box(rows(out, 8, 1), rows(source), {8, 2, 2}));
  SHOW(copy_box(rows(out), part_of(array, 3, 0), {2, 1, 1}));
  SHOW(copy_box(rows(out), {}, {8, 1, 1}));
  SHOW(copy_box(rows(out), rows(source), {8, 1, 1}, cudaMemcpySrcAccessOrderInvalid));
  cudaStreamSynchronize(stream);
}

void through_the_driver() {
  int *out = on_device(4), *source = on_device(4, 100);
  CUdeviceptr to = reinterpret_cast<CUdeviceptr>(out), from = reinterpret_cast<CUdeviceptr>(source);
  size_t bytes = 4, first_copy = 0;
  CUmemcpyAttributes attributes = {};
  attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  std::printf("cuMemcpyBatchAsync: %d\n", cuMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first_copy, 1, stream));
  CUDA_MEMCPY3D_BATCH_OP copy = {};
  copy.src.type = copy.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
  copy.src.op.ptr.ptr = from + 4;
  copy.src.op.ptr.rowLength = 8;
  copy.dst.op.ptr.ptr = to + 4;
  copy.extent = {4, 2, 1};
  copy.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  std::printf("cuMemcpy3DBatchAsync: %d\n", cuMemcpy3DBatchAsync(1, &copy, 0, stream));
  cudaStreamSynchronize(stream);
  print("through the driver", out, 4);
}

}  // namespace

int main() {
  cudaStreamCreate(&stream);
  each_order();
  refusals();
  boxes();
  through_the_driver();
}
