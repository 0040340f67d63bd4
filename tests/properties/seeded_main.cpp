// Runs each of a subject's properties on the random bytes of a range of seeds.
#include <array>
#include <cstdio>
#include <exception>
#include <random>

#include "tests/properties/property.h"

int main(int argc, char** argv) {
  using namespace warpsan::properties;
  constexpr std::uint64_t kUsualCount = 4000;
  std::uint64_t seed = 0;
  try {
    seed = argc > 2 ? std::stoull(argv[2]) : 0;
    const std::uint64_t end = seed + (argc > 3 ? std::stoull(argv[3]) : kUsualCount);
    const std::vector<Property> properties = start(argc > 1 ? argv[1] : "");
    for (; seed < end; ++seed) {
      std::mt19937_64 generator(seed);
      std::array<std::uint64_t, 256> random{};
      std::ranges::generate(random, std::ref(generator));
      for (const Property property : properties) {
        Choices choices(reinterpret_cast<const std::uint8_t*>(random.data()), sizeof random);
        property(choices);
      }
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "seed %lu: %s\n", seed, error.what());
    return 1;
  }
}
