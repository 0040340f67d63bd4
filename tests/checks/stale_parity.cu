// A copy ends as soon as it can, so a wait with the last phase's parity never does.
#include <string_view>

#include "hopper.cuh"

__global__ void load_twice(const int4* in, bool fixed) {
  __shared__ int4 tile;
  __shared__ Mbarrier full;
  INIT(&full, 1);
  for (int phase = 0; phase < 2; ++phase) {
    ARRIVE_EXPECTING(&full, sizeof tile);
    BULK_LOAD(own(&tile), in, sizeof tile, own(&full));
    WAIT("", &full, fixed ? phase : 0);  // error: deadlock, says: if phase 1 is the one that it needs, wait with parity 1
  }
}

int main(int argc, char** argv) {
  load_twice<<<1, 1>>>(zeros<int4>(1), argc > 1 && std::string_view(argv[1]) == "fixed");
  cudaDeviceSynchronize();
}
