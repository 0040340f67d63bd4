// Updates some fields of an array of structs in place.
#include "workload.cuh"

struct Particle {
  float position[3], velocity[3], mass, charge;
};
constexpr int kParticles = 1 << 20, kFloats = kParticles * (sizeof(Particle) / sizeof(float));

BOTH inline void advance(Particle& particle) {
  for (int axis = 0; axis < 3; ++axis) particle.position[axis] += 2 * particle.velocity[axis];
}

#ifdef __CUDACC__
__global__ void kernel(Particle* particles) { advance(particles[blockIdx.x * blockDim.x + threadIdx.x]); }
void run(Particle* particles) { kernel<<<kParticles / 256, 256>>>(particles); }
#else
void run(Particle* particles) {
#pragma omp parallel for
  for (int i = 0; i < kParticles; ++i) advance(particles[i]);
}
#endif

int main() {
  float* floats = filled<float>(kFloats, 1000);
  measure(floats, kFloats, [&] { run(reinterpret_cast<Particle*>(floats)); });
}
