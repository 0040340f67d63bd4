// The state of an mbarrier, which is all in its eight bytes (<warpsan/operations.h>).
#pragma once

#include <warpsan/operations.h>

#include <cstdint>
#include <cstring>

namespace warpsan::emu {

// A phase ends when it has had all its arrivals and all its bytes. Too many of either make a count negative.
struct Mbarrier {
  std::int32_t pending_arrivals, expected_arrivals, pending_bytes;
  unsigned parity;  // of the open phase

  static Mbarrier at(const void* address) {
    std::uint64_t word = 0;
    std::memcpy(&word, address, sizeof word);
    const std::uint64_t bytes =
        field(word, kMbarrierCountBits, kLowBytesBits) | field(word, kHighBytesShift, kHighBytesBits) << kLowBytesBits;
    const auto expected = static_cast<std::int32_t>(field(word, kExpectedArrivalsShift, kMbarrierCountBits));
    const auto pending = static_cast<std::int32_t>(field(word, 0, kMbarrierCountBits));
    return {pending <= expected || pending < kCounts / 2 ? pending : pending - kCounts, expected,
            sign_extended(bytes, kLowBytesBits + kHighBytesBits), static_cast<unsigned>(word >> kParityShift)};
  }

  [[nodiscard]] std::uint64_t word() const {
    return field(pending_arrivals, 0, kMbarrierCountBits) |
           field(pending_bytes, 0, kLowBytesBits) << kMbarrierCountBits |
           field(expected_arrivals, 0, kMbarrierCountBits) << kExpectedArrivalsShift |
           field(pending_bytes, kLowBytesBits, kHighBytesBits) << kHighBytesShift |
           std::uint64_t{parity} << kParityShift;
  }

  // Begins the next phase if this one is complete.
  void store_at(void* address) {
    if (pending_arrivals == 0 && pending_bytes == 0) {
      pending_arrivals = expected_arrivals;
      parity ^= 1;
    }
    const std::uint64_t bits = word();
    std::memcpy(address, &bits, sizeof bits);
  }

 private:
  static constexpr std::int32_t kCounts = 1 << kMbarrierCountBits;
  // The bytes take what each count leaves of its half.
  static constexpr unsigned kLowBytesBits = kExpectedArrivalsShift - kMbarrierCountBits;
  static constexpr unsigned kHighBytesShift = kExpectedArrivalsShift + kMbarrierCountBits;
  static constexpr unsigned kHighBytesBits = kParityShift - kHighBytesShift;

  static constexpr std::uint64_t field(std::uint64_t bits, unsigned first, unsigned count) {
    return (bits >> first) % (std::uint64_t{1} << count);
  }
  static constexpr std::int32_t sign_extended(std::uint64_t bits, unsigned count) {
    return static_cast<std::int32_t>(bits << (32 - count)) >> (32 - count);
  }
};

}  // namespace warpsan::emu
