#include "emu/api/clusters.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "emu/api/kernel_attributes.h"

namespace warpsan::api {
namespace {

constexpr unsigned kPortableClusterBlocks = 8;

bool is_set(emu::Dim3 shape) { return shape.x != 0 || shape.y != 0 || shape.z != 0; }

std::string text_of(emu::Dim3 shape) { return fmt::format("({},{},{})", shape.x, shape.y, shape.z); }

emu::Dim3 shape_in_source(const emu::Kernel& kernel) {
  return {kernel.cluster_width, kernel.cluster_height, kernel.cluster_depth};
}

// All zeros if the kernel has none.
emu::Dim3 required_shape(const emu::Kernel& kernel) {
  return is_set(shape_in_source(kernel)) ? shape_in_source(kernel) : kernel_settings(kernel).required_cluster;
}

unsigned most_cluster_blocks(const emu::Kernel& kernel) {
  return kernel_settings(kernel).allows_large_clusters ? emu::kMaxBlocksPerCluster : kPortableClusterBlocks;
}

[[noreturn]] void refuse_cluster(const emu::Kernel& kernel, const std::string& reason) {
  fail(cudaErrorInvalidClusterSize, fmt::format("'{}' did not run: {}", kernel.name, reason));
}

void validate_cluster(const emu::Kernel& kernel, emu::Dim3 grid, emu::Dim3 shape) {
  if (const emu::Dim3 needed = required_shape(kernel); is_set(needed) && needed != shape)
    refuse_cluster(kernel,
                   fmt::format("its cluster is {}, but the kernel requires {}", text_of(shape), text_of(needed)));
  const unsigned most = most_cluster_blocks(kernel);
  if (std::max({shape.x, shape.y, shape.z}) > most || shape.count() == 0 || shape.count() > most) {
    refuse_cluster(kernel, fmt::format("its cluster is {}, but must have from 1 to {} blocks, or up to {} with "
                                       "cudaFuncAttributeNonPortableClusterSizeAllowed",
                                       text_of(shape), kPortableClusterBlocks, emu::kMaxBlocksPerCluster));
  }
  if (grid.x % shape.x != 0 || grid.y % shape.y != 0 || grid.z % shape.z != 0)
    refuse_cluster(kernel, fmt::format("its grid {} is no multiple of its cluster {}", text_of(grid), text_of(shape)));
}

// All zeros if neither the configuration nor the kernel gives one.
emu::Dim3 valid_shape_in(const cudaLaunchConfig_t& config, const emu::Kernel& kernel) {
  require(config.attrs != nullptr || config.numAttrs == 0, "the attributes are null");
  emu::Dim3 shape = required_shape(kernel);
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension)
      shape = {attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
  }
  if (is_set(shape)) validate_cluster(kernel, {config.gridDim.x, config.gridDim.y, config.gridDim.z}, shape);
  return shape;
}

// On the whole device. A cluster of the greatest size has one block on each multiprocessor.
int resident_blocks_of(const cudaLaunchConfig_t& config, const emu::Kernel& kernel) {
  static_assert(emu::kMaxBlocksPerCluster <= emu::kMultiprocessors);
  const std::uint64_t threads = emu::Dim3{config.blockDim.x, config.blockDim.y, config.blockDim.z}.count();
  require(threads != 0, "the block is empty");
  return emu::kMultiprocessors * resident_blocks(kernel, threads, config.dynamicSmemBytes);
}

}  // namespace

void adopt_required_cluster_shape(emu::Launch& launch) { set_cluster_shape(launch, required_shape(*launch.kernel)); }

// A shape of all zeros asks for nothing.
void set_cluster_shape(emu::Launch& launch, emu::Dim3 shape) {
  if (!is_set(shape)) return;
  validate_cluster(*launch.kernel, launch.grid, shape);
  launch.cluster = shape;
  launch.has_explicit_cluster = true;
}

void require_cluster_shape_if_demanded(const emu::Launch& launch) {
  if (launch.kernel->needs_cluster && !launch.has_explicit_cluster)
    refuse_cluster(*launch.kernel, "it is declared with __cluster_dims__(), so its launch must give a cluster's shape");
}

void get_cluster_attributes(const emu::Kernel& kernel, cudaFuncAttributes& attributes) {
  const emu::Dim3 shape = required_shape(kernel);
  attributes.clusterDimMustBeSet = kernel.needs_cluster ? 1 : 0;
  attributes.requiredClusterWidth = static_cast<int>(shape.x);
  attributes.requiredClusterHeight = static_cast<int>(shape.y);
  attributes.requiredClusterDepth = static_cast<int>(shape.z);
  attributes.clusterSchedulingPolicyPreference = kernel_settings(kernel).cluster_scheduling_policy;
  attributes.nonPortableClusterSizeAllowed = kernel_settings(kernel).allows_large_clusters ? 1 : 0;
}

void set_cluster_attribute(const emu::Kernel& kernel, cudaFuncAttribute attribute, int value) {
  KernelSettings& settings = kernel_settings(kernel);
  const auto set_extent = [&](std::uint32_t& extent) {
    require(!is_set(shape_in_source(kernel)), "__cluster_dims__ has fixed the kernel's cluster");
    require(value >= 0, "the extent is negative");
    extent = value;
  };
  switch (attribute) {
    case cudaFuncAttributeRequiredClusterWidth: return set_extent(settings.required_cluster.x);
    case cudaFuncAttributeRequiredClusterHeight: return set_extent(settings.required_cluster.y);
    case cudaFuncAttributeRequiredClusterDepth: return set_extent(settings.required_cluster.z);
    case cudaFuncAttributeNonPortableClusterSizeAllowed: settings.allows_large_clusters = value != 0; return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      require(value >= cudaClusterSchedulingPolicyDefault && value <= cudaClusterSchedulingPolicyLoadBalancing,
              "there is no such scheduling policy");
      settings.cluster_scheduling_policy = value;
      return;
    default: fail(cudaErrorInvalidValue, "there is no such attribute, or it cannot be set");
  }
}

extern "C" {

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t* config) {
  return call(__func__, [&] {
    const emu::Kernel& found = kernel_of(kernel);
    const emu::Dim3 shape = valid_shape_in(required(config), found);
    required(clusters) = is_set(shape) ? resident_blocks_of(*config, found) / static_cast<int>(shape.count()) : 0;
    kernel_settings(found).occupancy_was_asked = true;
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel, const cudaLaunchConfig_t* config) {
  return call(__func__, [&] {
    const emu::Kernel& found = kernel_of(kernel);
    valid_shape_in(required(config), found);
    required(blocks) = resident_blocks_of(*config, found) != 0 ? static_cast<int>(most_cluster_blocks(found)) : 0;
  });
}
}

}  // namespace warpsan::api
