// Makes a library call into one operation in a stream.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>
#include <vector>

#include "emu/libraries/common/operands.h"

namespace warpsan::libraries {

// Where scalars such as alpha live. The host's are read during the call, and the device's in the stream's order.
enum class Side : std::uint8_t { host, device };

class StreamCall {
 public:
  StreamCall(cudaStream_t stream, Side scalars) : stream_(stream), scalars_(scalars) {}

  // `count` values that the call reads.
  [[nodiscard]] Array scalar(std::string name, Data data, Index count = 1) const;
  // `count` values that the call writes. If they are the host's, submit() waits for them.
  Array result(std::string name, Data data, Index count = 1);
  // A scalar that the call reads and then replaces.
  Array updated_scalar(std::string name, Data data);

  // Names a vector or matrix that the call writes.
  void add_output(const Array& output) { outputs_.push_back(output); }
  // Makes the call a batch, whose body runs once for each item.
  void set_batch_count(Index count);
  void set_workspace(const void* start, std::size_t bytes);

  // Queues nothing if there is nothing to write.
  void submit(Operands::Body body) const;

 private:
  struct HostResult {
    Array destination, copy;
  };

  cudaStream_t stream_;
  Side scalars_;
  std::optional<Index> batch_count_;
  Array workspace_ = vector_of("workspace", {}, 0);
  std::vector<Array> outputs_;
  std::vector<HostResult> host_results_;
};

// Announces the calling host thread's access to a contiguous array. Fails, with a finding, if it must not happen.
void* access_from_host(const Array& array, emu::OperandUse use);

}  // namespace warpsan::libraries
