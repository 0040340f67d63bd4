// cuRAND's host interface.
#include <curand.h>

#include <variant>

#include "emu/libraries/common/library.h"
#include "emu/libraries/common/stream_call.h"
#include "emu/libraries/random/sequences.h"

namespace warpsan::libraries::random {
namespace {

using Xorwow = Subsequences<curandStateXORWOW>;
using Philox = Subsequences<curandStatePhilox4_32_10>;

constexpr Version kVersion{CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
constexpr double kGreatestPoissonMean = 400000;

struct Generator {
  static constexpr const char* kNoun = "generator";
  static constexpr cudaError_t kBadHandle = kBadLibraryHandle;

  bool is_philox = false;
  Side side = Side::device;
  cudaStream_t stream = nullptr;
  std::uint64_t seed = 0;
  Position position = 0;
  // Where a new seed starts: cuRAND adds 1 to the offset for each group that is finished, however many values it has.
  Position offset = 0;
  // Made at the first call after the seed or the offset changes. Queued calls share it, and advance it as they run.
  std::shared_ptr<std::variant<Xorwow, Philox>> subsequences;
};
using Generators = api::Registry<curandGenerator_t, Generator>;

const char* name_of_status(int status) {
  switch (status) {
#define WARPSAN_NAME_CASE(name, value) \
  case value: return #name;
    WARPSAN_CURAND_STATUSES(WARPSAN_NAME_CASE)
#undef WARPSAN_NAME_CASE
    default: return "an unknown status";
  }
}

curandStatus_t call(const char* name, const std::function<void()>& body) {
  static constexpr Library kRandom{CURAND_STATUS_NOT_INITIALIZED, CURAND_STATUS_OUT_OF_RANGE,
                                   CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_LAUNCH_FAILURE, name_of_status};
  return static_cast<curandStatus_t>(run_call(kRandom, name, body));
}

curandStatus_t with_generator(const char* name, curandGenerator_t handle, const std::function<void(Generator&)>& body) {
  return call(name, [&] { body(*api::global<Generators>().at(handle)); });
}

bool names_philox(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW: return false;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10: return true;
    case CURAND_RNG_PSEUDO_MRG32K3A: api::unsupported("cuRAND's MRG32k3a generator");
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937: api::unsupported("cuRAND's Mersenne Twister generators");
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64: api::unsupported("cuRAND's Sobol generators");
    default: refuse(CURAND_STATUS_TYPE_ERROR, "the type is not a curandRngType_t");
  }
}

curandStatus_t create(const char* name, curandGenerator_t* handle, curandRngType_t type, Side side) {
  return call(name, [&] {
    if (handle == nullptr) refuse(CURAND_STATUS_NOT_INITIALIZED, "the pointer to the generator is null");
    *handle = api::global<Generators>().add(std::make_shared<Generator>(Generator{names_philox(type), side}));
  });
}

void restart(Generator& generator, Position offset) {
  generator.position = generator.offset = offset;
  generator.subsequences = nullptr;
}

void prepare(Generator& generator) {
  if (generator.subsequences != nullptr) return;
  using Either = std::variant<Xorwow, Philox>;
  generator.subsequences = generator.is_philox ? std::make_shared<Either>(Philox(generator.seed, generator.position))
                                               : std::make_shared<Either>(Xorwow(generator.seed, generator.position));
}

// `draw` makes `kWidth` values from a device generator's state.
template <std::size_t kWidth, class T, class Draw>
void generate(Generator& generator, T* output, std::size_t count, Draw draw) {
  if (!generator.is_philox && count % kWidth != 0) {
    refuse(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "normal values are made in pairs, so n must be even");
  }
  if (count == 0) return;
  prepare(generator);
  const auto fill = [subsequences = generator.subsequences, start = generator.position, output, count, draw] {
    std::visit([&](auto& each) { each.fill(start, output, count, draw); }, *subsequences);
  };
  const Position per_group = generator.is_philox ? Philox::kPositionsPerGroup : Xorwow::kPositionsPerGroup;
  const Position length = generator.is_philox ? count : count / kWidth;
  generator.offset += (generator.position % per_group + length) / per_group;
  generator.position += length;

  const Array out = vector_of("outputPtr", output, static_cast<Index>(std::min<std::size_t>(count, INT64_MAX)));
  if (generator.side == Side::host) {
    access_from_host(out, emu::OperandUse::write);
    fill();
  } else {
    StreamCall queued(generator.stream, Side::device);
    queued.add_output(out);
    queued.submit([fill](Operands& /*operands*/) { fill(); });
  }
}

// `make` makes one value from a device generator's state.
template <class T, class Make>
curandStatus_t generate_singly(const char* name, curandGenerator_t handle, T* output, std::size_t count, Make make) {
  return with_generator(name, handle, [&](Generator& generator) {
    generate<1>(generator, output, count, [make](auto* state) { return std::array<T, 1>{make(state)}; });
  });
}

enum class Distribution : std::uint8_t { normal, log_normal };

template <class T>
curandStatus_t generate_normal(const char* name, curandGenerator_t handle, T* output, std::size_t count, T mean,
                               T deviation, Distribution distribution) {
  const auto shaped = [=](T standard) {
    const T normal = std::fma(standard, deviation, mean);
    return distribution == Distribution::log_normal ? std::exp(normal) : normal;
  };
  const auto draw = [shaped](auto* state) {
    if constexpr (std::is_same_v<T, float>) {
      const float2 pair = curand_normal2(state);
      return std::array{shaped(pair.x), shaped(pair.y)};
    } else {
      const double2 pair = curand_normal2_double(state);
      return std::array{shaped(pair.x), shaped(pair.y)};
    }
  };
  return with_generator(name, handle, [&](Generator& generator) { generate<2>(generator, output, count, draw); });
}

}  // namespace

extern "C" {

curandStatus_t curandGetVersion(int* version) {
  return call(__func__, [&] { api::required(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType property, int* value) {
  return call(__func__, [&] { api::required(value) = property_of(kVersion, property); });
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(__func__, generator, type, Side::device);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(__func__, generator, type, Side::host);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return call(__func__, [&] { api::global<Generators>().take(generator); });
}

curandStatus_t curandSetStream(curandGenerator_t handle, cudaStream_t stream) {
  return with_generator(__func__, handle, [&](Generator& generator) { generator.stream = stream; });
}

// As in cuRAND, this does not go back to the start. To repeat a series, a program sets the offset too.
curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t handle, unsigned long long seed) {
  return with_generator(__func__, handle, [&](Generator& generator) {
    if (std::exchange(generator.seed, seed) != seed) restart(generator, generator.offset);
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t handle, unsigned long long offset) {
  return with_generator(__func__, handle, [&](Generator& generator) { restart(generator, offset); });
}

// The orderings that remain are all the same one. A dynamic ordering may be any.
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t handle, curandOrdering_t order) {
  return with_generator(__func__, handle, [&](Generator& generator) {
    const bool seeded = order == CURAND_ORDERING_PSEUDO_SEEDED;
    if (seeded && !generator.is_philox) api::unsupported("CURAND_ORDERING_PSEUDO_SEEDED");
    const auto last = generator.side == Side::host ? CURAND_ORDERING_PSEUDO_LEGACY : CURAND_ORDERING_PSEUDO_DYNAMIC;
    api::require(order >= CURAND_ORDERING_PSEUDO_BEST && order <= last && !seeded,
                 "the ordering is not one of this generator's");
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t handle, unsigned /*dimensions*/) {
  return with_generator(__func__, handle, [](Generator& /*generator*/) {
    refuse(CURAND_STATUS_TYPE_ERROR, "the generator is not a quasirandom one");
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t handle) { return with_generator(__func__, handle, prepare); }

curandStatus_t curandGenerate(curandGenerator_t handle, unsigned* output, size_t n) {
  return generate_singly(__func__, handle, output, n, [](auto* state) { return curand(state); });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t handle, unsigned long long* /*output*/, size_t /*n*/) {
  return with_generator(__func__, handle, [](Generator& /*generator*/) {
    refuse(CURAND_STATUS_TYPE_ERROR, "only the 64-bit Sobol generators make 64-bit values");
  });
}

curandStatus_t curandGenerateUniform(curandGenerator_t handle, float* output, size_t n) {
  return generate_singly(__func__, handle, output, n, [](auto* state) { return curand_uniform(state); });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t handle, double* output, size_t n) {
  return generate_singly(__func__, handle, output, n,
                         [](auto* state) { return warpsan::random::uniform_of_two_words(state); });
}

curandStatus_t curandGeneratePoisson(curandGenerator_t handle, unsigned* output, size_t n, double lambda) {
  return with_generator(__func__, handle, [&](Generator& generator) {
    api::require(lambda > 0 && lambda <= kGreatestPoissonMean, "lambda is not in (0, 400000]");
    generate<1>(generator, output, n, [lambda](auto* state) { return std::array{curand_poisson(state, lambda)}; });
  });
}

curandStatus_t curandGenerateNormal(curandGenerator_t handle, float* output, size_t n, float mean, float deviation) {
  return generate_normal(__func__, handle, output, n, mean, deviation, Distribution::normal);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t handle, double* output, size_t n, double mean,
                                          double deviation) {
  return generate_normal(__func__, handle, output, n, mean, deviation, Distribution::normal);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t handle, float* output, size_t n, float mean, float deviation) {
  return generate_normal(__func__, handle, output, n, mean, deviation, Distribution::log_normal);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t handle, double* output, size_t n, double mean,
                                             double deviation) {
  return generate_normal(__func__, handle, output, n, mean, deviation, Distribution::log_normal);
}

#define WARPSAN_STOP_RANDOM(name, ...) \
  curandStatus_t name(__VA_ARGS__) { stop_as_unsupported(#name); }
WARPSAN_CURAND_MISSING(WARPSAN_STOP_RANDOM)
}

}  // namespace warpsan::libraries::random
