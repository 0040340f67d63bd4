#include "emu/core/instructions/printf.h"

#include <cstdio>
#include <cstring>

#include "emu/core/memory/pages.h"

namespace warpsan::emu {
namespace {

class Arguments {
 public:
  explicit Arguments(const std::byte* data) : data_(data) {}

  template <class T>
  T next() {
    T value{};
    offset_ = round_up(offset_, sizeof(T));
    if (data_ != nullptr) std::memcpy(static_cast<void*>(&value), data_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    ++count_;
    return value;
  }
  [[nodiscard]] int count() const { return count_; }

 private:
  const std::byte* data_;
  std::size_t offset_ = 0;
  int count_ = 0;
};

template <class T>
void append(std::string& output, const std::string& specification, T value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  if (length <= 0) return;
  const std::size_t start = output.size();
  output.resize(start + length);
  std::snprintf(&output[start], length + 1, specification.c_str(), value);
}

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

}  // namespace

int append_printf(std::string& output, std::string_view format, const std::byte* arguments,
                  const std::function<std::string_view(const char*)>& read_string) {
  Arguments values(arguments);
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hl", at + 1) : at;
    // The device knows only the sizes h, l and ll, and takes no precision from an argument. It prints the rest as text.
    if (end == at || end == std::string_view::npos ||
        format.substr(at, end - at).find(".*") != std::string_view::npos) {
      output += format[at];
      continue;
    }
    std::string specification;
    std::string narrow;
    bool wide = false;
    for (const char character : format.substr(at, end - at)) {
      if (character == '*') {
        specification += std::to_string(values.next<int>());
      } else if (character == 'h') {
        narrow += character;
      } else if (character == 'l') {
        wide = true;
      } else {
        specification += character;
      }
    }

    const char conversion = format[end];
    if (conversion == '%') {
      output += '%';
    } else if (is_one_of(conversion, "diouxX") && wide) {
      append(output, specification + "ll" + conversion, values.next<long long>());
    } else if (is_one_of(conversion, "diouxXc")) {
      append(output, specification.append(narrow) + conversion, values.next<int>());
    } else if (is_one_of(conversion, "fFeEgGaA")) {
      append(output, specification + conversion, values.next<double>());
    } else if (conversion == 'p') {
      append(output, specification + conversion, values.next<void*>());
    } else if (conversion == 's') {
      const char* text = values.next<const char*>();
      append(output, specification + conversion, text == nullptr ? "(null)" : std::string(read_string(text)).c_str());
    } else {
      output += format.substr(at, end + 1 - at);
    }
    at = end;
  }
  return values.count();
}

}  // namespace warpsan::emu
