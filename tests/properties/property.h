// A property is a function that builds an input from a string of bytes, gives it to a parser, and requires something of
// the result. The same functions run on seeded random bytes under ctest, and on libFuzzer's bytes:
//
//   properties ptx [FIRST_SEED [COUNT]]                  a failure names the seed that repeats it
//   SUBJECT=ptx properties_fuzz -max_total_time=60       built with -DWARPSAN_FUZZ=ON -DWARPSAN_SANITIZE=ON
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/words.h"

namespace warpsan::properties {

// The decisions that make up one input. Once the bytes run out, each is the first of its alternatives.
class Choices {
 public:
  Choices(const std::uint8_t* bytes, std::size_t size) : data_(bytes, size) {}

  bool flip() { return data_.ConsumeBool(); }
  std::uint64_t up_to(std::uint64_t most) { return data_.ConsumeIntegralInRange<std::uint64_t>(0, most); }
  std::string one_of(std::initializer_list<std::string_view> texts) {
    return std::string(std::data(texts)[up_to(texts.size() - 1)]);
  }

  // Up to `most` pieces, each from `vocabulary`.
  std::string text_of(std::initializer_list<std::string_view> vocabulary, unsigned most);
  // The same, with arbitrary bytes among the pieces.
  std::string noise_with(std::initializer_list<std::string_view> vocabulary, unsigned most);
  // A word that is hard to quote. It is not empty, and has no zero byte and no line ending.
  std::string awkward_word();
  // One of the ways in which `word` can be quoted in an option or a suppression.
  std::string quoted(const std::string& word);
  // A file as an editor might save it: with any line ending, and perhaps a byte-order mark or no last line ending.
  std::string file_of(const Words& lines);

 private:
  FuzzedDataProvider data_;
};

// Throws, with `input` in the message, unless the property holds.
void require(bool holds, std::string_view claim, std::string_view input);

// The message of the UsageError that `parse` throws, if any. Any other exception goes on, and fails the property.
std::optional<std::string> usage_error_of(const std::function<void()>& parse);

// Requires that `message` starts with "FILE:LINE: ", for a line that `text` has, and goes on to give a cause.
void require_names_line(const std::string& message, const std::string& file, std::string_view text);

// Writes a file in the working directory, and returns its name.
std::string save(const std::string& name, std::string_view content);

using Property = void (*)(Choices&);
std::vector<Property> nvcc_flags_properties();
std::vector<Property> options_properties();
std::vector<Property> ptx_properties();
std::vector<Property> suppressions_properties();
std::vector<Property> text_properties();

// Moves the process into an empty folder with a clean environment, and returns the subject's properties.
std::vector<Property> start(std::string_view subject);

}  // namespace warpsan::properties
