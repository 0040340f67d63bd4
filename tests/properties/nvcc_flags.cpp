// Properties of nvcc's command line.
#include "tests/properties/property.h"
#include "tools/common/failure.h"
#include "tools/nvcc/flags.h"

namespace warpsan::properties {
namespace {

// A command line with its flags in any of nvcc's spellings, and the request that it should give.
class CommandLine {
 public:
  explicit CommandLine(Choices& choices) : choices_(choices) {
    for (auto count = choices.up_to(8); count > 0; --count) {
      if (count == 3) words.emplace_back("a.cu");
      add_flag();
    }
    if (std::ranges::count(words, "a.cu") == 0) words.emplace_back("a.cu");
  }

  [[nodiscard]] bool gives(const nvcc::Request& request) const {
    return request.include_folders == expected_.include_folders && request.macros == expected_.macros &&
           request.output == expected_.output && request.host_optimization == expected_.host_optimization &&
           request.relocatable == expected_.relocatable && request.device_debug == expected_.device_debug &&
           request.inputs.size() == 1 && request.inputs[0].language == nvcc::Language::cuda;
  }

  Words words;

 private:
  void add_flag() {
    const std::string word = choices_.awkward_word();
    switch (choices_.up_to(7)) {
      case 0: add_shared("I", "include-path", expected_.include_folders.emplace_back(word)); break;
      case 1: add_shared("D", "define-macro", expected_.macros.emplace_back("-DA=" + word).substr(2)); break;
      case 2:
        expected_.host_optimization = choices_.up_to(3);
        add_shared("O", "optimize", std::to_string(expected_.host_optimization));
        break;
      case 3:
        append(expected_.macros, {"-DB=1,2", "-DC"});
        add("D", "define-macro", choices_.one_of({"B=1,2,C", "B=1\\,2,C"}));
        break;
      case 4: add("o", "output-file", expected_.output = word); break;
      case 5:
        expected_.relocatable = choices_.flip();
        add("rdc", "relocatable-device-code", expected_.relocatable ? "true" : "false");
        break;
      case 6: add("Xptxas", "ptxas-options", choices_.one_of({"-v", "-O3", "-G", word})); break;
      default: expected_.device_debug = true; words.push_back(choices_.one_of({"-G", "--device-debug"}));
    }
  }

  void add(const std::string& short_name, const std::string& long_name, const std::string& value) {
    const std::string flag = choices_.flip() ? "-" + short_name : "--" + long_name;
    append(words, choices_.flip() ? Words{flag, value} : Words{flag + "=" + value});
  }

  // For a flag that g++ has too. Its value may touch it, and it may be passed through -Xcompiler.
  void add_shared(const std::string& short_name, const std::string& long_name, const std::string& value) {
    switch (choices_.up_to(2)) {
      case 0: add(short_name, long_name, value); break;
      case 1: words.push_back("-" + short_name + value); break;
      default: add("Xcompiler", "compiler-options", "-Wall " + choices_.quoted("-" + short_name + value));
    }
  }

  Choices& choices_;
  nvcc::Request expected_;
};

void flags_take_every_spelling(Choices& choices) {
  const CommandLine line(choices);
  require(line.gives(nvcc::parse_request(line.words)), "spelling does not change the request",
          join_for_shell(line.words));
}

void an_options_file_stands_for_its_words(Choices& choices) {
  const CommandLine line(choices);
  Words lines(1);
  for (const std::string& word : line.words) {
    if (choices.flip()) lines.emplace_back();
    lines.back() += choices.one_of({" ", "\t", " \\\n", " \\\r\n  "});
    lines.back() += choices.quoted(word);
  }
  const std::string text = choices.file_of(lines);
  const std::string flag = choices.one_of({"@", "-optf=", "--options-file="}) + save("flags.rsp", text);
  require(line.gives(nvcc::parse_request({flag})), "an options file gives the same request", text);
}

void any_words_give_a_request_or_a_usage_error(Choices& choices) {
  Words words = {"a.cu"};
  for (auto count = choices.up_to(4); count > 0; --count) {
    std::string word = choices.one_of({"",           "-",        "--",      "@",     "-D",     "-U",       "-I",
                                       "-O",         "-l",       "-x",      "-t",    "-arch",  "-gencode", "-rdc",
                                       "-Xcompiler", "-Xlinker", "-Werror", "-optf", "--cccl", "-ptx",     "-dc"});
    word += choices.noise_with({"=", ",", " ", "\"", "\\", "-D", "-O", "-I", "sm_", "90", "99999999999", "cu", "a.cu",
                                "lib", ".so", "flags.rsp", "."},
                               4);
    // No path may lead out of the test's folder, and no argument of a process can hold a zero byte.
    std::erase_if(word, [](char next) { return next == '/' || next == '\0'; });
    words.push_back(word);
  }
  const std::string line = join_for_shell(words);
  save("flags.rsp", line);
  try {
    const nvcc::Request request = nvcc::parse_request(words, choices.flip() ? nvcc::Dialect::gcc : nvcc::Dialect::nvcc);
    // A bare -D would take the next word of clang's command line for its value.
    require(std::ranges::count(request.macros, "-D") + std::ranges::count(request.macros, "-U") == 0,
            "each macro has a name", line);
    require(request.architecture >= 35 && request.host_optimization <= 3, "numbers are ones that clang takes", line);
  } catch (const Failure& failure) {
    require(failure.status() == exit_status::kUsage || failure.status() == exit_status::kUnsupported,
            "the status blames the command line", line);
    require(*failure.what() != '\0', "an error has a message", line);
  }
}

}  // namespace

std::vector<Property> nvcc_flags_properties() {
  save("a.cu", "");
  return {flags_take_every_spelling, an_options_file_stands_for_its_words, any_words_give_a_request_or_a_usage_error};
}

}  // namespace warpsan::properties
