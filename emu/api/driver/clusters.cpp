// The occupancy of clusters, through the driver API.
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

CUresult ask_about_clusters(const char* api, cudaError_t (*ask)(int*, const void*, const cudaLaunchConfig_t*),
                            int* answer, CUfunction function, const CUlaunchConfig* config) {
  return through_runtime(api, Needs::initialisation, [&] {
    if (config == nullptr) return refuse("the configuration is null");
    const cudaLaunchConfig_t shape = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                      {config->blockDimX, config->blockDimY, config->blockDimZ},
                                      config->sharedMemBytes,
                                      config->hStream,
                                      as_runtime<cudaLaunchAttribute*>(config->attrs),
                                      config->numAttrs};
    return ask(answer, function, &shape);
  });
}

}  // namespace

extern "C" {

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
  return ask_about_clusters(__func__, cudaOccupancyMaxActiveClusters, clusters, function, config);
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig* config) {
  return ask_about_clusters(__func__, cudaOccupancyMaxPotentialClusterSize, blocks, function, config);
}
}

}  // namespace warpsan::api
