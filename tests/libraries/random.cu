// cuRAND's host interface must give a GPU's values. random.out is a GPU's output.
#include <cuda_runtime.h>
#include <curand.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Enough for every thread of either generator to take a second turn.
constexpr size_t kMany = 270000;

struct Generator {
  curandGenerator_t handle;
  bool on_host;

  template <class T, class... Parameters>
  std::vector<T> make(curandStatus_t (*generate)(curandGenerator_t, T*, size_t, Parameters...), size_t count,
                      Parameters... parameters) {
    std::vector<T> values(count);
    T* out = values.data();
    if (!on_host) cudaMalloc(&out, count * sizeof(T));
    if (generate(handle, out, count, parameters...) != CURAND_STATUS_SUCCESS) std::abort();
    if (on_host) return values;
    cudaMemcpy(values.data(), out, count * sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(out);
    return values;
  }
};

template <class T>
void print_bits(const char* label, const std::vector<T>& values) {
  unsigned long long hash = 0;
  const T* data = values.data();
  for (size_t i = 0, count = values.size(); i < count; ++i) {
    unsigned long long bits = 0;
    std::memcpy(&bits, data + i, sizeof(T));
    hash = hash * 1099511628211 + bits;
  }
  std::printf("  %zu %s: %016llx\n", values.size(), label, hash);
}

// The last bits of these depend on whose logarithm and sine made them.
template <class T>
void print_roughly(const char* label, const std::vector<T>& values) {
  const size_t count = values.size();
  std::printf("  %zu %s: %.3g %.3g %.3g %.3g\n", count, label, values[0], values[1], values[count / 2],
              values[count - 1]);
}

void expect_poisson(Generator& generator, double mean) {
  constexpr int kCount = 4000;
  double sum = 0, squares = 0;
  for (const unsigned value : generator.make(curandGeneratePoisson, kCount, mean)) {
    sum += value;
    squares += (value - mean) * (value - mean);
  }
  const bool plausible =
      std::fabs(sum / kCount - mean) < 4 * std::sqrt(mean / kCount) && std::fabs(squares / kCount / mean - 1) < 0.15;
  std::printf("  Poisson %g: %s\n", mean, plausible ? "plausible" : "wrong");
}

void exercise(Generator generator) {
  print_bits("words from the default seed", generator.make(curandGenerate, 5));
  curandSetPseudoRandomGeneratorSeed(generator.handle, 1234);
  print_bits("words", generator.make(curandGenerate, kMany + 1));
  print_bits("floats", generator.make(curandGenerateUniform, 7));
  print_bits("doubles", generator.make(curandGenerateUniformDouble, kMany + 2));
  print_roughly("normal floats", generator.make(curandGenerateNormal, 9000, 1.0F, 2.0F));
  print_roughly("normal doubles", generator.make(curandGenerateNormalDouble, 9000, -1.0, 0.5));
  print_roughly("log-normal floats", generator.make(curandGenerateLogNormal, 6, 0.0F, 1.0F));
  print_roughly("log-normal doubles", generator.make(curandGenerateLogNormalDouble, 6, 1.0, 0.25));
  print_bits("words", generator.make(curandGenerate, 5000));
  curandSetPseudoRandomGeneratorSeed(generator.handle, 1ULL << 40);
  print_bits("words from a new seed", generator.make(curandGenerate, 9));
  curandSetGeneratorOffset(generator.handle, (1ULL << 33) + 4093);
  print_bits("words from an offset", generator.make(curandGenerate, 9));
  expect_poisson(generator, 3);
  expect_poisson(generator, 100);
  curandDestroyGenerator(generator.handle);
}

int main() {
  for (const curandRngType_t type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    for (const bool on_host : {false, true}) {
      std::printf("generator %d on the %s\n", type, on_host ? "host" : "device");
      curandGenerator_t handle;
      (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&handle, type);
      exercise({handle, on_host});
    }
  }
}
