// Names a function of each library, and calls only the driver's.
#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nvml.h>
#include <nvrtc.h>

int main(int count, char** arguments) {
  int version = 0;
  if (count > 1) {
    return cufftGetVersion(&version) || cusolverGetVersion(&version) || cusparseGetProperty(MAJOR_VERSION, &version) ||
           nvmlInit() || nvrtcVersion(&version, &version);
  }
  return cuInit(0) || cuDriverGetVersion(&version) || version != CUDA_VERSION;
}
