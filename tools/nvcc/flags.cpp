#include "tools/nvcc/flags.h"

#include <fmt/core.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/common/process.h"
#include "tools/nvcc/flag_parser.h"
#include "tools/nvcc/inputs.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

constexpr unsigned kMostOptionFiles = 1000;

// Of several, the one whose code the modelled device would load.
unsigned choose_architecture(const std::set<unsigned>& asked) {
  if (asked.empty()) return kModelledArchitecture;
  const auto newer = asked.upper_bound(kModelledArchitecture);
  return newer == asked.begin() ? *newer : *std::prev(newer);
}

void choose_kernel_timing(Request& request) {
  const bool is_flag = !request.kernel_timing.empty();
  if (!is_flag) request.kernel_timing = variable("WARPSAN_COMPILE_KERNELS");
  if (request.kernel_timing.empty()) request.kernel_timing = "auto";
  if (!is_one_of(request.kernel_timing, {"auto", "build", "launch"})) {
    refuse(fmt::format("{} takes auto, build or launch, not '{}'",
                       is_flag ? "--compile-kernels" : "WARPSAN_COMPILE_KERNELS", request.kernel_timing));
  }
}

// A bare -Werror or -O is g++'s, and what follows it is not its value.
bool lacks_optional_value(const Parser& parser, Value word) {
  const std::string next = parser.pending.empty() ? "-" : parser.pending.front();
  if (word == "-Werror") return next.starts_with('-') || contains(next, ".");
  return word == "-O" && (next.size() != 1 || next == "-");
}

void take_compiler_flag(Parser& parser, Value word) {
  const std::size_t equals = word.find('=');
  if (const Flag* flag = find_flag(std::string_view(word).substr(0, equals))) {
    std::string value;
    if (equals != std::string::npos) {
      if (!flag->takes_value) refuse(fmt::format("'{}' takes no value", word.substr(0, equals)));
      value = word.substr(equals + 1);
    } else if (flag->takes_value && !lacks_optional_value(parser, word)) {
      if (parser.pending.empty()) refuse(fmt::format("'{}' needs a value", word));
      value = std::move(parser.pending.front());
      parser.pending.pop_front();
    }
    flag->apply(parser, value);
    return;
  }
  for (const std::string_view joined : {"-I", "-D", "-U", "-L", "-l", "-O", "-isystem"}) {
    if (word.starts_with(joined)) {
      find_flag(joined)->apply(parser, word.substr(joined.size()));
      return;
    }
  }
  const bool is_thread_count =
      word.size() > 2 && word[1] == 't' && std::isdigit(static_cast<unsigned char>(word[2])) != 0;
  if (!parser.forward_unknown && !is_thread_count &&
      !starts_with_any(word, {"-W", "-fPI", "-fpi", "-fopenmp", "-pthread", "-march="})) {
    refuse(fmt::format("unknown option '{}'; see 'warpsan --help'", word));
  }
  add_host_flag(parser, word);
}

bool names_toolkit_library(const fs::path& file) {
  const std::string name = file.filename();
  const bool is_library =
      name.starts_with("lib") && !name.ends_with(".o") && (contains(name, ".so") || name.ends_with(".a"));
  return is_library && is_toolkit_library(between(name, "lib", "."));
}

void take(Parser& parser, std::string word) {
  if (word.starts_with('@') && !is_present(word)) {
    read_option_files(parser, word.substr(1));
  } else if (word.starts_with('-')) {
    take_compiler_flag(parser, word);
  } else if (!names_toolkit_library(word)) {
    // classify_inputs() finds the real language once every flag has been read, since -x may come after the file.
    parser.request.inputs.push_back({.word = std::move(word), .language = Language::cuda});
  }
}

}  // namespace

Words split_list(std::string_view list) {
  Words items(1);
  bool quoted = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"') quoted = !quoted;
    if (list.substr(i).starts_with("\\,")) {
      items.back() += list[++i];
    } else if (list[i] == ',' && !quoted) {
      items.emplace_back();
    } else {
      items.back() += list[i];
    }
  }
  return items;
}

void add_paths(Words& paths, Value list) { append(paths, is_present(list) ? Words{list} : split_at_any(list, ",")); }

void pass_to_linker(Parser& parser, const Words& words) {
  for (const std::string& word : words) parser.request.inputs.push_back({.word = word});
}

void read_option_files(Parser& parser, Value list) {
  Words files;
  add_paths(files, list);
  Words words;
  for (const std::string& file : files) {
    const auto text = try_read_file(file);
    if (!text) refuse(fmt::format("cannot read the options file '{}': {}", file, std::strerror(errno)));
    if (++parser.option_files > kMostOptionFiles) refuse(fmt::format("the options file '{}' includes itself", file));
    try {
      append(words, split_words(without_byte_order_mark(*text), WordSyntax::shell));
    } catch (const UsageError& error) {
      refuse(fmt::format("the options file '{}': {}", file, error.what()));
    }
  }
  parser.pending.insert(parser.pending.begin(), words.begin(), words.end());
}

void add_host_flag(Parser& parser, Value flag) {
  Request& request = parser.request;
  if (starts_with_any(flag, {"-Wl,", "-static-lib", "-rdynamic", "-no-pie"})) {
    pass_to_linker(parser, {flag});
  } else if (flag.starts_with("-fopenmp") && flag != "-fopenmp-simd") {
    request.openmp = true;
  } else if (flag.starts_with("-Wno-")) {
    request.warning_flags.push_back(flag);
  } else if (starts_with_any(flag, {"-dumpversion", "-dumpfullversion", "-dumpmachine", "--version", "-print-"})) {
    request.host_queries.push_back(flag);
  } else if (flag.starts_with("-g")) {
    request.host_debug = flag != "-g0";
  } else if (starts_with_any(flag,
                             {"-march=", "-mcpu=", "-mavx", "-msse", "-mssse", "-mfma", "-mf16c", "-mbmi", "-mpopcnt",
                              "-mlzcnt", "-maes", "-mpclmul", "-mcx16", "-fvisibility", "-ffp-contract="})) {
    request.host_flags.push_back(flag);
  } else if (starts_with_any(flag, {"-ftemplate-depth", "-fconstexpr-depth", "-fpack-struct", "-fmacro-prefix-map="}) ||
             is_one_of(flag,
                       {"-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti", "-fsigned-char", "-funsigned-char",
                        "-fshort-enums", "-fshort-wchar", "-fwrapv", "-fchar8_t", "-fno-char8_t", "-fms-extensions",
                        "-fno-operator-names", "-fno-access-control", "-fcommon", "-fno-strict-aliasing"})) {
    request.language_flags.push_back(flag);
  }
}

void add_host_flags(Parser& parser, Value list) {
  std::deque<std::string> words;
  for (const std::string& word : split_words(list, WordSyntax::shell)) {
    for (const std::string& item : word.starts_with("-Wl,") ? Words{word} : split_list(word)) words.push_back(item);
  }
  while (!words.empty()) {
    std::string flag = std::move(words.front());
    words.pop_front();
    const bool shared_with_nvcc =
        starts_with_any(flag, {"-D", "-U", "-I", "-L", "-l", "-O", "-std=", "-isystem", "-include"}) ||
        is_one_of(flag, {"-shared", "-w"});
    if (!shared_with_nvcc) {
      add_host_flag(parser, flag);
      continue;
    }
    std::swap(parser.pending, words);  // its value, if it has one, is in this list
    take(parser, std::move(flag));
    std::swap(parser.pending, words);
  }
}

Request parse_request(const Words& arguments, Dialect dialect) {
  Parser parser;
  parser.request.dialect = dialect;
  parser.forward_unknown = dialect == Dialect::gcc;
  parser.pending.assign(arguments.begin(), arguments.end());
  while (!parser.pending.empty()) {
    std::string word = std::move(parser.pending.front());
    parser.pending.pop_front();
    take(parser, std::move(word));
  }
  parser.request.architecture = choose_architecture(parser.architectures);
  parser.request.specific_architecture = parser.specific_architectures.contains(parser.request.architecture);
  // The host compiler answers a query without opening its input, so probes name one that does not exist.
  if (!parser.request.host_queries.empty()) return std::move(parser.request);
  choose_kernel_timing(parser.request);
  classify_inputs(parser.request, parser.language);
  arrange_header_folders(parser.request);
  return std::move(parser.request);
}

}  // namespace warpsan::nvcc
