// cub::DeviceHistogram.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

constexpr int kNoBin = -1;

// Bins of one width. Each version of CUB rounds in its own way, which decides where a sample on a boundary goes.
template <class Level>
struct EvenBins {
  int count;
  Level lower, upper;

  void load(Call& /*call*/) {}

  template <class Sample>
  __device__ int of(const Sample& sample) const {
    using Common = std::conditional_t<(CUB_VERSION < 200000), Level, std::common_type_t<Level, Sample>>;
    const auto value = static_cast<Common>(sample), low = static_cast<Common>(lower), high = static_cast<Common>(upper);
    if constexpr (std::is_class<Common>::value) {
      // A type of 16 bits, which rounds after each step.
      const auto rounded = [](float exact) { return static_cast<float>(static_cast<Common>(exact)); };
      const auto x = static_cast<float>(value), from = static_cast<float>(low), to = static_cast<float>(high);
      if (!(x >= from && x < to)) return kNoBin;
      return static_cast<int>(rounded(rounded(x - from) * rounded(rounded(count) / rounded(to - from))));
    } else if (!(value >= low && value < high)) {
      return kNoBin;
    } else if constexpr (std::is_floating_point<Common>::value) {
      const Common scale = CUB_VERSION < 200000 ? 1 / ((high - low) / count) : count / (high - low);
      return static_cast<int>((value - low) * scale);
    } else if constexpr (CUB_VERSION < 200000) {
      return static_cast<int>((value - low) / static_cast<Common>((high - low) / count));
    } else {
      const auto above_low = [&](Common level) {
        return static_cast<unsigned long long>(level) - static_cast<unsigned long long>(low);
      };
      return static_cast<int>(above_low(value) * count / above_low(high));
    }
  }

  // From version 2 on, CUB refuses integers whose bins it cannot compute in 64 bits.
  void check(const Call& call) const {
    if constexpr (CUB_VERSION >= 200000 && std::is_integral<Level>::value) {
      const auto width = static_cast<unsigned long long>(upper) - static_cast<unsigned long long>(lower);
      if (count > 0 && lower < upper && width > ~0ULL / count) call.succeed(cudaErrorInvalidValue);
    }
  }
};

// Bins between given levels.
template <class Level>
struct BinsAtLevels {
  int count;
  const Level* levels;
  Scratch<Level> copy = {};

  void check(const Call& /*call*/) const {}

  void load(Call& call) { copy = checked::load(call, count + 1, Role::second_input, levels); }

  template <class Sample>
  __device__ int of(const Sample& sample) const {
    const auto value = static_cast<Level>(sample);
    int above = 0;  // the first level that is
    for (int end = count + 1; above < end;) {
      const int middle = above + (end - above) / 2;
      if (value < copy[middle]) {
        end = middle;
      } else {
        above = middle + 1;
      }
    }
    return above - 1;
  }
};

template <class Level>
EvenBins<Level> even_bins(int level_count, Level lower, Level upper) {
  return {level_count - 1, lower, upper};
}

template <class Level>
BinsAtLevels<Level> bins_at(int level_count, const Level* levels) {
  return {level_count - 1, levels};
}

// Rows of pixels, each of which has a sample for each channel.
struct Image {
  long long width, height;
  std::size_t stride_bytes;
};

// bins_of(channel) gives that channel's bins.
template <class Samples, class Histograms, class BinsOf>
void histogram(Call& call, int channels, int active_channels, Samples samples, Image image, Histograms histograms,
               const BinsOf& bins_of) {
  const Index width = Call::length(image.width);
  const Index pixels = width * Call::length(image.height);
  const Index stride = image.stride_bytes / sizeof(ValueOf<Samples>);
  Index counters = 0;
  for (int channel = 0; channel < active_channels; ++channel) {
    bins_of(channel).check(call);
    counters += Call::length(bins_of(channel).count);
  }
  call.reserve_positions(counters + 1);
  call.open(pixels);
  if (image.height > 1) runtime::check_row_stride(call.algorithm(), image.stride_bytes, sizeof(ValueOf<Samples>));

  const auto chosen = call.scratch<int>(pixels);
  // Each channel's counters have positions of their own, so channels that share any race.
  Index first_position = 0;
  for (int channel = 0; channel < active_channels; ++channel) {
    auto bins = bins_of(channel);
    if (bins.count <= 0) continue;
    bins.load(call);
    call.each(pixels, [=, source = checked::range(Role::input, samples)] __device__(Index pixel) mutable {
      chosen[pixel] = bins.of(source.read(pixel / width * stride + pixel % width * channels + channel, pixel));
    });
    const auto counts = call.scratch<long long>(bins.count);
    call.settle();
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      const int bin = chosen.data[pixel];
      if (bin >= 0 && bin < bins.count) ++counts.data[bin];
    }
    checked::transfer(call, bins.count, counts, checked::range(Role::output, histograms[channel]), {}, first_position);
    first_position += bins.count;
  }
}

template <class Samples, class Counter, class Bins>
void histogram_of_one(Call& call, Samples samples, Image image, Counter* counters, Bins bins) {
  warpsan_checked::histogram(call, 1, 1, samples, image, &counters, [&](int /*channel*/) { return bins; });
}

template <class Samples, class Histograms, class Counts, class Lowers, class Uppers>
void even_histograms(Call& call, int channels, int active_channels, Samples samples, Image image, Histograms histograms,
                     Counts counts, Lowers lowers, Uppers uppers) {
  warpsan_checked::histogram(call, channels, active_channels, samples, image, histograms, [&](int channel) {
    return warpsan_checked::even_bins(counts[channel], lowers[channel], uppers[channel]);
  });
}

template <class Samples, class Histograms, class Counts, class Levels>
void histograms_at_levels(Call& call, int channels, int active_channels, Samples samples, Image image,
                          Histograms histograms, Counts counts, Levels levels) {
  warpsan_checked::histogram(call, channels, active_channels, samples, image, histograms,
                             [&](int channel) { return warpsan_checked::bins_at(counts[channel], levels[channel]); });
}

// Each has an overload for a row of pixels, and one for an image. What the channels have may be in arrays of either
// kind, so Counter and Level are there only for programs that give them.
#define WARPSAN_CUB_HISTOGRAMS(parameters, names)                                                                      \
  template <class Samples, class Counter, class Level, class Offset>                                                   \
  WARPSAN_CUB_FUNCTION HistogramEven(WARPSAN_CUB_STORAGE, Samples samples, Counter* counters, int level_count,         \
                                     Level lower, Level upper, WARPSAN_CUB_LIST parameters, WARPSAN_CUB_STREAM) {      \
    WARPSAN_CUB_CALL(DeviceHistogram, HistogramEven, plain,                                                            \
                     histogram_of_one(call, samples, image_of names, counters, even_bins(level_count, lower, upper)),  \
                     samples, counters, level_count, lower, upper, WARPSAN_CUB_LIST names);                            \
  }                                                                                                                    \
  template <class Samples, class Counter, class Level, class Offset>                                                   \
  WARPSAN_CUB_FUNCTION HistogramRange(WARPSAN_CUB_STORAGE, Samples samples, Counter* counters, int level_count,        \
                                      Level* levels, WARPSAN_CUB_LIST parameters, WARPSAN_CUB_STREAM) {                \
    WARPSAN_CUB_CALL(DeviceHistogram, HistogramRange, plain,                                                           \
                     histogram_of_one(call, samples, image_of names, counters, bins_at(level_count, levels)), samples, \
                     counters, level_count, levels, WARPSAN_CUB_LIST names);                                           \
  }                                                                                                                    \
  template <int kChannels, int kActive, class Samples, class Counter = void, class Level = void, class Offset,         \
            class Histograms, class Counts, class Lowers, class Uppers>                                                \
  WARPSAN_CUB_FUNCTION MultiHistogramEven(WARPSAN_CUB_STORAGE, Samples samples, Histograms histograms, Counts counts,  \
                                          Lowers lowers, Uppers uppers, WARPSAN_CUB_LIST parameters,                   \
                                          WARPSAN_CUB_STREAM) {                                                        \
    WARPSAN_CUB_CALL_AS(                                                                                               \
        "DeviceHistogram::MultiHistogramEven", (template MultiHistogramEven<kChannels, kActive>), plain,               \
        even_histograms(call, kChannels, kActive, samples, image_of names, histograms, counts, lowers, uppers),        \
        samples, histograms, counts, lowers, uppers, WARPSAN_CUB_LIST names);                                          \
  }                                                                                                                    \
  template <int kChannels, int kActive, class Samples, class Counter = void, class Level = void, class Offset,         \
            class Histograms, class Counts, class Levels>                                                              \
  WARPSAN_CUB_FUNCTION MultiHistogramRange(WARPSAN_CUB_STORAGE, Samples samples, Histograms histograms, Counts counts, \
                                           Levels levels, WARPSAN_CUB_LIST parameters, WARPSAN_CUB_STREAM) {           \
    WARPSAN_CUB_CALL_AS(                                                                                               \
        "DeviceHistogram::MultiHistogramRange", (template MultiHistogramRange<kChannels, kActive>), plain,             \
        histograms_at_levels(call, kChannels, kActive, samples, image_of names, histograms, counts, levels), samples,  \
        histograms, counts, levels, WARPSAN_CUB_LIST names);                                                           \
  }

inline Image image_of(long long width, long long height = 1, std::size_t stride_bytes = 0) {
  return {width, height, stride_bytes};
}

template <class Plain>
struct CheckedDeviceHistogram : Plain {
  WARPSAN_CUB_HISTOGRAMS((Offset width), (width))
  WARPSAN_CUB_HISTOGRAMS((Offset width, Offset height, std::size_t stride_bytes), (width, height, stride_bytes))
};

#undef WARPSAN_CUB_HISTOGRAMS

}  // namespace warpsan_checked
CUB_NAMESPACE_END
