// What the programs that test tiles share: repeatable data, and digests to compare with a GPU's.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using Bytes = std::vector<unsigned char>;

// Draw only one number in each expression, since compilers evaluate operands in different orders.
inline uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 32) * limit >> 32;
}
inline int random_from(int lowest, int highest) { return lowest + random_below(highest - lowest + 1); }

inline Bytes random_bytes(size_t count) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) byte = random_below(256);
  return bytes;
}

// An integer has no fraction bits.
struct Format {
  int bits, fraction_bits;
};

// 32 * 32 elements. Those of the two sides make every pair of 32 values at the edges of the format.
inline Bytes edge_values(Format format, int side) {
  const int fraction_bits = format.fraction_bits != 0 ? format.fraction_bits : format.bits / 2;
  const uint64_t sign = uint64_t{1} << (format.bits - 1), normal = uint64_t{1} << fraction_bits;
  const uint64_t infinity = sign - normal, one = sign / 2 - normal, quiet = normal / 2;
  const uint64_t tie = fraction_bits == 23 ? 0x1000 : 2;  // between two values of tf32
  const uint64_t magnitudes[] = {0,
                                 1,
                                 quiet + tie,
                                 normal - 1,
                                 normal,
                                 normal + 1,
                                 one,
                                 one + 1,
                                 one + tie,
                                 one + 3 * tie,
                                 infinity - 1,
                                 infinity,
                                 infinity + 1,
                                 infinity + quiet,
                                 infinity + quiet + 5,
                                 sign - 1};
  const int size = format.bits / 8;
  Bytes bytes(32 * 32 * size);
  for (int i = 0; i < 32 * 32; ++i) {
    const int choice = side == 0 ? i % 32 : i / 32;
    const uint64_t value = magnitudes[choice / 2] | choice % 2 * sign;
    std::memcpy(&bytes[i * size], &value, size);
  }
  return bytes;
}

inline void require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::printf("%s failed\n", what);
  std::exit(1);
}

// Device memory for the length of a scope.
class Buffer {
 public:
  explicit Buffer(const Bytes& bytes) : size_(bytes.size()) {
    cudaMalloc(&data_, size_);
    cudaMemcpy(data_, bytes.data(), size_, cudaMemcpyHostToDevice);
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  template <class T = unsigned char>
  T* data() const {
    return static_cast<T*>(data_);
  }
  Bytes read() const {
    Bytes bytes(size_);
    require(cudaMemcpy(bytes.data(), data_, size_, cudaMemcpyDeviceToHost) == cudaSuccess, "a kernel");
    return bytes;
  }

 private:
  void* data_;
  size_t size_;
};

// FNV-1a.
struct Digest {
  uint32_t value = 2166136261;

  Digest& add(const Bytes& bytes) {
    for (const unsigned char byte : bytes) value = (value ^ byte) * 16777619;
    return *this;
  }
  void print() const { std::printf(" %08x", value); }
};
