// Batches of copies. A batch is one operation of its stream, and each of its copies is nested in that, in a branch of
// its own. So nothing orders the copies among themselves.
#include <algorithm>

#include "emu/api/allocation.h"
#include "emu/api/arrays.h"
#include "emu/api/copies.h"
#include "emu/api/ordering.h"
#include "emu/core/events/nesting_hooks.h"

namespace warpsan::api {
namespace {

struct BatchedCopy {
  emu::Copy copy;
  cudaMemcpySrcAccessOrder order;
};

class Batch final : public emu::Spawner {
 public:
  explicit Batch(std::vector<emu::Copy> copies) : copies_(std::move(copies)) {}

  void queue_more(emu::Operation& batch) override {
    for (emu::Copy& copy : std::exchange(copies_, {})) {
      emu::Stream& branch = batch.stream->take_branch(emu::Stream::Kind::copy_of_batch);
      emu::submit_nested({batch}, branch, std::move(copy), batch.api, {}, batch.site);
    }
  }

 private:
  std::vector<emu::Copy> copies_;
};

bool is_pageable(const emu::Region& region) { return object_at(region.start) == nullptr; }

Stream& stream_for_batch(cudaStream_t handle, std::size_t count) {
  Stream& stream = stream_of(handle);
  require(!stream.is_legacy(), "a batch cannot go to the legacy default stream");
  require(count != 0, "the batch is empty");
  require(stream.capture == nullptr, "a batch cannot be captured", cudaErrorStreamCaptureUnsupported);
  return stream;
}

BatchedCopy batched(emu::Region to, emu::Region from, emu::Extent extent, cudaMemcpySrcAccessOrder order) {
  require(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny,
          "the order of access to a source is not set");
  require(!is_empty(extent), "a copy of the batch is empty");
  return {make_copy(to, from, extent, cudaMemcpyDefault), order};
}

// Memory that has a shadow is read by a copy of its own, so that the read is checked.
void read_source_now(emu::Copy& copy) {
  if (is_pageable(copy.source)) return snapshot_source(copy);
  const auto [width, height, depth] = copy.extent;
  copy.staging = std::make_shared_for_overwrite<std::byte[]>(allocation_size(width, height, depth));
  const emu::Region staged = region_of(copy.staging.get(), width, width * height);
  run_at_once(emu::Copy{staged, std::exchange(copy.source, staged), copy.extent, copy.staging});
}

// As with any other copy, the call waits if a destination is pageable.
void run_batch(std::vector<BatchedCopy> batch, Stream& stream) {
  std::vector<emu::Copy> copies;
  std::vector<emu::Copy> from_pageable;
  bool all_are_sound = true, blocks = false;
  for (auto& [copy, order] : batch) {
    blocks |= is_pageable(copy.destination);
    copy.reads_out_of_order = order == cudaMemcpySrcAccessOrderAny;
    if (!is_sound(copy)) {
      all_are_sound = false;
    } else if (order == cudaMemcpySrcAccessOrderDuringApiCall) {
      read_source_now(copy);
    } else if (is_pageable(copy.source)) {
      from_pageable.push_back(copy);
    }
    copies.push_back(std::move(copy));
  }
  const emu::OperationRef operation = enqueue(stream, emu::Composite{std::make_shared<Batch>(std::move(copies))});
  if (blocks) {
    wait_for(operation);
  } else {
    for (const emu::Copy& copy : from_pageable) emu::hooks::on_pageable_source(operation, copy.source, copy.extent);
  }
  if (!all_are_sound) fail_as_reported(cudaErrorInvalidValue);
}

// In bytes: those of an array's elements if one takes part.
std::size_t element_size_of(const cudaMemcpy3DBatchOp& copy) {
  std::optional<std::size_t> size;
  for (const cudaMemcpy3DOperand* operand : {&copy.src, &copy.dst}) {
    if (operand->type != cudaMemcpyOperandTypeArray) continue;
    const std::size_t own = array_of(operand->op.array.array)->element_bytes;
    require(size.value_or(own) == own, "the two arrays' elements differ in size");
    size = own;
  }
  return size.value_or(1);
}

emu::Region region_of_operand(const cudaMemcpy3DOperand& operand, const emu::Extent& extent, std::size_t element) {
  if (operand.type == cudaMemcpyOperandTypeArray) {
    const cudaOffset3D& offset = operand.op.array.offset;
    return array_of(operand.op.array.array)->region({offset.x * element, offset.y, offset.z}, extent);
  }
  require(operand.type == cudaMemcpyOperandTypePointer, "an operand is neither a pointer nor an array");
  const auto& rows = operand.op.ptr;
  const std::size_t pitch = rows.rowLength != 0 ? rows.rowLength * element : extent.width;
  const std::size_t height = rows.layerHeight != 0 ? rows.layerHeight : extent.height;
  require(pitch >= extent.width && height >= extent.height, "the copy is wider than a row, or higher than a layer");
  return region_of(rows.ptr, pitch, pitch * height);
}

}  // namespace

extern "C" {

// The location hints and the flags of each copy only concern its speed.

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* first_copies, size_t attribute_count,
                                 cudaStream_t stream) {
  return call(__func__, [&] {
    Stream& target = stream_for_batch(stream, count);
    require(to != nullptr && from != nullptr && bytes != nullptr && attributes != nullptr && first_copies != nullptr,
            "a pointer argument is null");
    const std::span firsts(first_copies, attribute_count);
    require(!firsts.empty() && firsts.front() == 0 && firsts.back() < count &&
                std::ranges::adjacent_find(firsts, std::greater_equal()) == firsts.end(),
            "the attributes' first copies must rise from 0, and be copies of the batch");
    std::vector<BatchedCopy> batch;
    for (std::size_t i = 0, group = 0; i < count; ++i) {
      if (group + 1 < firsts.size() && firsts[group + 1] == i) ++group;
      batch.push_back(batched(region_of(to[i]), region_of(from[i]), {bytes[i]}, attributes[group].srcAccessOrder));
    }
    run_batch(std::move(batch), target);
  });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                                   cudaStream_t stream) {
  return call(__func__, [&] {
    Stream& target = stream_for_batch(stream, count);
    require(flags == 0, "the flags must be 0");
    std::vector<BatchedCopy> batch;
    for (const cudaMemcpy3DBatchOp& copy : std::span(&required(copies), count)) {
      const std::size_t element = element_size_of(copy);
      const emu::Extent extent = {copy.extent.width * element, copy.extent.height, copy.extent.depth};
      batch.push_back(batched(region_of_operand(copy.dst, extent, element),
                              region_of_operand(copy.src, extent, element), extent, copy.srcAccessOrder));
    }
    run_batch(std::move(batch), target);
  });
}
}

}  // namespace warpsan::api
