#include "emu/libraries/common/stream_call.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "emu/api/capture.h"
#include "emu/api/ordering.h"
#include "emu/core/events/hooks.h"

namespace warpsan::libraries {
namespace {

std::size_t bytes_in(const Array& contiguous) { return contiguous.layout.rows * size_of(contiguous.data.type); }

Array values_at(std::string name, Data data, Index count) {
  if (data.pointer == nullptr) api::fail(cudaErrorInvalidValue, name + " is null");
  return vector_of(std::move(name), data, count);
}

// The same shape in the call's own memory, which starts as zeros.
Array with_host_copy(Array array) {
  const auto bytes = std::make_shared<std::vector<std::byte>>(bytes_in(array));
  array.data.pointer = bytes->data();
  array.host_copy = bytes;
  return array;
}

}  // namespace

void* access_from_host(const Array& array, emu::OperandUse use) {
  const api::HostThread& thread = api::host_thread();
  const emu::Operand operand{array.name, array.data.pointer, size_of(array.data.type), array.layout};
  if (!emu::hooks::on_host_operand(thread.api, operand, use, thread.site)) api::fail_as_reported(cudaErrorInvalidValue);
  const std::size_t bytes = bytes_in(array);
  if (emu::hooks::on_host_range(thread.api, array.data.pointer, bytes, use, thread.site) < bytes)
    api::fail_as_reported(cudaErrorInvalidValue);
  return const_cast<void*>(array.data.pointer);
}

Array StreamCall::scalar(std::string name, Data data, Index count) const {
  Array values = values_at(std::move(name), data, count);
  if (scalars_ == Side::device) return values;
  Array copy = with_host_copy(values);
  std::memcpy(const_cast<void*>(copy.data.pointer), access_from_host(values, emu::OperandUse::read), bytes_in(values));
  return copy;
}

Array StreamCall::result(std::string name, Data data, Index count) {
  const Array values = values_at(std::move(name), data, count);
  if (scalars_ == Side::device) return outputs_.emplace_back(values);
  host_results_.push_back({values, with_host_copy(values)});
  return outputs_.emplace_back(host_results_.back().copy);
}

Array StreamCall::updated_scalar(std::string name, Data data) {
  const Array value = scalar(name, data);
  if (scalars_ == Side::host) host_results_.push_back({vector_of(std::move(name), data, 1), value});
  return outputs_.emplace_back(value);
}

void StreamCall::set_batch_count(Index count) {
  api::require(count >= 0, "batchCount is negative");
  batch_count_ = count;
}

void StreamCall::set_workspace(const void* start, std::size_t bytes) {
  workspace_ = vector_of("workspace", {start, CUDA_R_8U}, start != nullptr ? static_cast<Index>(bytes) : 0);
}

void StreamCall::submit(Operands::Body body) const {
  const auto is_empty = [](const Array& output) { return output.layout.empty(); };
  if (batch_count_ == 0 || std::ranges::all_of(outputs_, is_empty)) return;
  api::Stream& stream = api::stream_of(stream_);
  if (!host_results_.empty()) api::forbid_wait_in_capture(stream);

  auto run = [count = batch_count_, outputs = outputs_, workspace = workspace_,
              body = std::move(body)](emu::OperandObserver& observer) {
    const auto item = [&](Operands& operands) {
      operands.reserve(workspace);
      body(operands);
    };
    try {
      for (Index i = 0; i < count.value_or(1); ++i) {
        Operands::run(observer, count ? std::optional(i) : std::nullopt, outputs, item);
      }
    } catch (const std::bad_alloc&) {
      emu::hooks::on_limit("the host has no memory for a copy of a library call's operands");
    }
    observer.on_end();
  };
  const emu::OperationRef operation = api::enqueue(stream, emu::LibraryCall{std::move(run)});

  if (host_results_.empty()) return;
  api::wait_for(operation);
  for (const auto& [destination, copy] : host_results_) {
    std::memcpy(access_from_host(destination, emu::OperandUse::write), copy.data.pointer, bytes_in(copy));
  }
}

}  // namespace warpsan::libraries
