// Seeded choices. The standard distributions differ between libraries, so a seed would not repeat with them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace reference {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  unsigned bits() { return engine_(); }
  unsigned below(unsigned limit) { return engine_() % limit; }
  int between(int lowest, int highest) { return lowest + static_cast<int>(below(highest - lowest + 1)); }
  bool chance(unsigned percent) { return below(100) < percent; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }
  template <class Container>
  const auto& element_of(const Container& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace reference
