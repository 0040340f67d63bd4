// A functor whose variables live in three kinds of memory. With an argument, one that reads its own output.
#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <array>
#include <cstdio>

struct Polynomial {
  std::array<float, 2> weights;

  explicit Polynomial(std::array<float, 2> weights) : weights(weights) {}

  __device__ float operator()(const float& x) const {
    std::array<float, 2> powers = {1, x};
    float sum = 0;
    for (int i = 0; i < 2; ++i) sum += weights[i] * powers[i];  // line: weigh
    return sum;
  }
};

struct AddFirst {
  const float* first;

  __device__ float operator()(float x) const { return x + *first; }  // line: read first
};

int main(int argc, char**) {
  thrust::device_vector<float> in(8, 3), out(8);
  thrust::transform(in.begin(), in.end(), out.begin(), Polynomial({1, 2}));  // line: transform
  if (argc > 1) thrust::transform(in.begin(), in.end(), out.begin(), AddFirst{out.data().get() + 5});  // line: aliased
  std::printf("%g\n", static_cast<float>(out[0]));
}
