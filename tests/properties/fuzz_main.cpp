// libFuzzer's entry point. The environment variable SUBJECT names the parser, and an input's first choice the property.
// The process works in a temporary folder, so give absolute paths for a corpus and for -artifact_prefix.
#include <cstdlib>

#include "tests/properties/property.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {  // NOLINT(*-identifier-naming)
  using namespace warpsan::properties;
  static const char* const subject = std::getenv("SUBJECT");
  static const std::vector<Property> properties = start(subject == nullptr ? "" : subject);
  Choices choices(bytes, size);
  properties[choices.up_to(properties.size() - 1)](choices);
  return 0;
}
