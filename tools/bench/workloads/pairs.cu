// Every thread reads every element of an array of structs.
#include "workload.cuh"

constexpr int kBodies = 4096;

struct alignas(16) Body {
  int x, y, z, mass;
};

BOTH int pull(const Body* bodies, int i) {
  const Body self = bodies[i];
  int sum = 0;
  for (int j = 0; j < kBodies; ++j) {
    const Body other = bodies[j];
    sum += other.mass * (other.x * self.x + other.y * self.y + other.z * self.z);
  }
  return sum;
}

#ifdef __CUDACC__
__global__ void kernel(const Body* bodies, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = pull(bodies, i);
}
void run(const Body* bodies, int* out) { kernel<<<kBodies / 128, 128>>>(bodies, out); }
#else
void run(const Body* bodies, int* out) {
#pragma omp parallel for
  for (int i = 0; i < kBodies; ++i) out[i] = pull(bodies, i);
}
#endif

int main() {
  const auto* bodies = reinterpret_cast<Body*>(filled<int>(4 * kBodies, 10));
  int* out = filled<int>(kBodies, 1);
  measure(out, kBodies, [&] { run(bodies, out); });
}
