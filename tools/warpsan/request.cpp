#include "tools/warpsan/request.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "tools/warpsan/failure.h"
#include "tools/warpsan/process.h"
#include "tools/warpsan/toolkit.h"

namespace warpsan::driver {
namespace {

constexpr unsigned kModelledArchitecture = 90;
constexpr unsigned kOldestArchitecture = 35;
constexpr unsigned kMostOptionFiles = 1000;

[[noreturn]] void refuse(const std::string& message) { throw Failure(exit_status::kUsage, message); }

struct Parser {
  Request request;
  std::deque<std::string> pending;
  std::set<unsigned> architectures;
  std::optional<Language> language;
  bool forward_unknown = false;
  unsigned option_files = 0;
};

using Value = const std::string&;

// nvcc's lists are separated by commas, except in quotes or after a backslash.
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

bool starts_macro(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

void define_macros(Parser& parser, Value list) {
  bool first = true;
  for (const std::string& item : parser.request.dialect == Dialect::gcc ? Words{list} : split_list(list)) {
    if (std::exchange(first, false) || starts_macro(item)) {
      parser.request.macros.push_back("-D" + item);
    } else {
      parser.request.macros.back() += "," + item;  // -DSIZES=1,2,3 can only mean one macro
    }
  }
}

void add_paths(Words& paths, Value list) { append(paths, is_present(list) ? Words{list} : split(list, ",")); }

void pass_to_linker(Parser& parser, const Words& words) {
  for (const std::string& word : words) parser.request.inputs.push_back({.word = word});
}

void add_libraries(Parser& parser, Value list) {
  for (const std::string& name : split(list, ",")) {
    if (!is_toolkit_library(name)) pass_to_linker(parser, {"-l" + name});
  }
}

void add_architectures(Parser& parser, Value value) {
  for (const std::string& name : split(value, ",[]\"= ")) {
    if (is_one_of(name, {"arch", "code"})) continue;
    unsigned number = kModelledArchitecture;
    if (!is_one_of(name, {"native", "all", "all-major"})) {
      const char* end = name.data() + name.size();
      number = 0;
      if (starts_with_any(name, {"sm_", "compute_", "lto_"})) {
        const char* suffix = std::from_chars(name.data() + name.find('_') + 1, end, number).ptr;
        if (!is_one_of({suffix, end}, {"", "a", "f"})) number = 0;
      }
    }
    if (number < kOldestArchitecture) refuse(fmt::format("unsupported GPU architecture '{}'; try -arch=sm_90", name));
    parser.architectures.insert(number);
    return;  // in "arch=compute_80,code=sm_86" the first one gives __CUDA_ARCH__
  }
  refuse(fmt::format("'{}' names no GPU architecture", value));
}

// Of several, the one whose code the modelled device would load.
unsigned choose_architecture(const std::set<unsigned>& asked) {
  if (asked.empty()) return kModelledArchitecture;
  const auto newer = asked.upper_bound(kModelledArchitecture);
  return newer == asked.begin() ? *newer : *std::prev(newer);
}

void set_optimization(Parser& parser, Value level) {
  if (level.size() == 1 && std::isdigit(static_cast<unsigned char>(level[0])) != 0) {
    parser.request.host_optimization = std::min(level[0] - '0', 3);
  } else if (is_one_of(level, {"", "g", "s", "z", "fast"})) {
    parser.request.host_optimization = level.empty() || level == "g" ? 1 : 2;
  } else {
    refuse(fmt::format("'{}' is not an optimisation level", level));
  }
}

bool truth_of(Value value) {
  if (!is_one_of(value, {"true", "false"})) refuse(fmt::format("expected true or false, not '{}'", value));
  return value == "true";
}

void set_language(Parser& parser, Value name) {
  if (!is_one_of(name, {"cu", "c++", "c"})) refuse(fmt::format("-x takes cu, c++ or c, not '{}'", name));
  parser.language = Language::cuda;
  if (name != "cu") parser.language = name == "c" ? Language::c : Language::cxx;
}

void set_default_stream(Parser& parser, Value kind) {
  if (!is_one_of(kind, {"legacy", "null", "per-thread"})) {
    refuse(fmt::format("--default-stream takes legacy or per-thread, not '{}'", kind));
  }
  if (kind == "per-thread") parser.request.macros.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

void read_option_files(Parser& parser, Value list) {
  Words files;
  add_paths(files, list);
  Words words;
  for (const std::string& file : files) {
    const auto text = try_read(file);
    if (!text) refuse(fmt::format("cannot read the options file '{}': {}", file, std::strerror(errno)));
    if (++parser.option_files > kMostOptionFiles) refuse(fmt::format("the options file '{}' includes itself", file));
    append(words, split_like_shell(text->starts_with("\xEF\xBB\xBF") ? text->substr(3) : *text));
  }
  parser.pending.insert(parser.pending.begin(), words.begin(), words.end());
}

// Takes a flag of g++. Those that change what a program means are kept. Tuning, sanitizers and warnings are the real
// build's concern, and clang would refuse or misjudge some of them.
void add_host_flag(Parser& parser, Value flag) {
  Request& request = parser.request;
  if (starts_with_any(flag, {"-Wl,", "-static-lib", "-rdynamic", "-no-pie"})) {
    pass_to_linker(parser, {flag});
  } else if (flag.starts_with("-fopenmp") && flag != "-fopenmp-simd") {
    request.openmp = true;
  } else if (flag.starts_with("-Wno-")) {
    request.warning_flags.push_back(flag);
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

void take(Parser& parser, std::string word);

void add_host_flags(Parser& parser, Value list) {
  std::deque<std::string> words;
  for (const std::string& word : split_like_shell(list)) {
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

void add_linker_flags(Parser& parser, Value list) {
  for (const std::string& item : is_present(list) ? Words{list} : split(list, ", ")) {
    pass_to_linker(parser, {"-Xlinker", item});
  }
}

struct Flag {
  std::string_view long_name;
  std::string_view short_name;
  bool takes_value;
  std::function<void(Parser&, Value)> apply;
};

Flag with_value(std::string_view long_name, std::string_view short_name, std::function<void(Parser&, Value)> apply) {
  return {long_name, short_name, true, std::move(apply)};
}

Flag paths(std::string_view long_name, std::string_view short_name, Words Request::* field) {
  return with_value(long_name, short_name, [field](Parser& p, Value v) { add_paths(p.request.*field, v); });
}

Flag alone(std::string_view long_name, std::string_view short_name, void (*apply)(Request&)) {
  return {long_name, short_name, false, [apply](Parser& p, Value) { apply(p.request); }};
}

Flag defines(std::string_view long_name, std::string_view short_name, const char* macro) {
  return {long_name, short_name, false, [macro](Parser& p, Value) { define_macros(p, macro); }};
}

Flag needs_gpu(std::string_view long_name, std::string_view short_name) {
  return {long_name, short_name, false, [short_name](Parser&, Value) {
            throw Failure(exit_status::kUnsupported,
                          fmt::format("-{} asks for GPU code, and warpsan compiles for the CPU only", short_name));
          }};
}

// "long/short" names of the flags that only steer NVIDIA's tools.
constexpr std::string_view kIgnoredWithValue =
    "compiler-bindir/ccbin archiver-binary/arbin ptxas-options/Xptxas nvlink-options/Xnvlink fatbin-options/Xfatbin "
    "cudafe-options/Xcudafe cicc-options/Xcicc archive-options/Xarchive maxrregcount/maxrregcount Werror/Werror "
    "gpu-code/code cudart/cudart cudadevrt/cudadevrt keep-dir/keep-dir threads/t split-compile/split-compile "
    "split-compile-extended/split-compile-extended ftz/ftz prec-div/prec-div prec-sqrt/prec-sqrt dopt/dopt "
    "diag-suppress/diag-suppress diag-warn/diag-warn diag-error/diag-error target-directory/target-dir time/time "
    "optimization-info/opt-info compress-mode/compress-mode libdevice-directory/ldir entries/e Ofast-compile/Ofc "
    "ftemplate-backtrace-limit/ftemplate-backtrace-limit frandom-seed/frandom-seed brief-diagnostics/brief-diag "
    "param/ /include-pch static-global-template-stub/static-global-template-stub host-linker-script/hls "
    "device-entity-has-hidden-visibility/device-entity-has-hidden-visibility";
constexpr std::string_view kIgnoredAlone =
    "generate-line-info/lineinfo keep/keep save-temps/save-temps m64/m64 use_fast_math/use_fast_math profile/pg "
    "use-fast-math/use-fast-math resource-usage/res-usage source-in-ptx/src-in-ptx restrict/restrict link/link "
    "dlink-time-opt/dlto lto/lto gen-opt-lto/gen-opt-lto no-compress/no-compress no-device-link/nodlink "
    "extra-device-vectorization/extra-device-vectorization allow-unsupported-compiler/allow-unsupported-compiler "
    "Wno-deprecated-gpu-targets/Wno-deprecated-gpu-targets Wreorder/Wreorder display-error-number/err-no "
    "no-display-error-number/no-err-no Wdefault-stream-launch/Wdefault-stream-launch objdir-as-tempdir/objtemp "
    "Wmissing-launch-bounds/Wmissing-launch-bounds Wext-lambda-captures-this/Wext-lambda-captures-this "
    "extensible-whole-program/ewp use-local-env/use-local-env dont-use-profile/noprof "
    "keep-device-functions/keep-device-functions host-relocatable-link/r";

std::vector<Flag> make_flags() {
  const auto forward_unknown = [](Parser& p, Value) { p.forward_unknown = true; };
  std::vector<Flag> flags = {
      with_value("output-file", "o", [](Parser& p, Value v) { p.request.output = v; }),
      with_value("output-directory", "odir", [](Parser& p, Value v) { p.request.output_folder = v; }),
      with_value("x", "x", set_language),
      with_value("options-file", "optf", read_option_files),
      paths("include-path", "I", &Request::include_folders),
      paths("", "iquote", &Request::include_folders),
      paths("", "idirafter", &Request::system_folders),
      paths("system-include", "isystem", &Request::system_folders),
      paths("pre-include", "include", &Request::forced_includes),
      paths("cccl", "", &Request::cccl_folders),
      with_value("define-macro", "D", define_macros),
      with_value("undefine-macro", "U",
                 [](Parser& p, Value v) {
                   for (const std::string& name : split(v, ",")) p.request.macros.push_back("-U" + name);
                 }),
      with_value("library", "l", add_libraries),
      with_value("library-path", "L",
                 [](Parser& p, Value v) {
                   Words folders;
                   add_paths(folders, v);
                   for (const std::string& folder : folders) pass_to_linker(p, {"-L" + folder});
                 }),
      with_value("std", "std", [](Parser& p, Value v) { p.request.standard = v; }),
      with_value("optimize", "O", set_optimization),
      with_value("gpu-architecture", "arch", add_architectures),
      with_value("generate-code", "gencode", add_architectures),
      with_value("relocatable-device-code", "rdc", [](Parser& p, Value v) { p.request.relocatable = truth_of(v); }),
      with_value("fmad", "fmad", [](Parser& p, Value v) { p.request.fused_multiply_add = truth_of(v); }),
      with_value("default-stream", "default-stream", set_default_stream),
      with_value("compiler-options", "Xcompiler", add_host_flags),
      with_value("linker-options", "Xlinker", add_linker_flags),
      with_value("ftemplate-depth", "ftemplate-depth",
                 [](Parser& p, Value v) { add_host_flag(p, "-ftemplate-depth=" + v); }),
      with_value("machine", "m",
                 [](Parser&, Value v) {
                   if (v != "64") refuse("only 64-bit programs can be built");
                 }),
      with_value("dependency-output", "MF", [](Parser& p, Value v) { p.request.rule.file = v; }),
      with_value("dependency-target-name", "MT", [](Parser& p, Value v) { p.request.rule.target = v; }),
      with_value("run-args", "run-args", [](Parser& p, Value v) { append(p.request.run_arguments, split(v, ", ")); }),
      alone("compile", "c", [](Request& r) { r.goal = Goal::objects; }),
      alone("device-w", "dw", [](Request& r) { r.goal = Goal::objects; }),
      alone("device-c", "dc",
            [](Request& r) {
              r.goal = Goal::objects;
              r.relocatable = true;
            }),
      alone("device-link", "dlink", [](Request& r) { r.goal = Goal::device_link; }),
      alone("shared", "shared", [](Request& r) { r.goal = r.goal == Goal::program ? Goal::shared_library : r.goal; }),
      alone("lib", "lib", [](Request& r) { r.goal = Goal::static_library; }),
      alone("preprocess", "E", [](Request& r) { r.goal = Goal::preprocessed; }),
      alone("generate-dependencies", "M", [](Request& r) { r.goal = Goal::dependencies; }),
      alone("generate-nonsystem-dependencies", "MM",
            [](Request& r) {
              r.goal = Goal::dependencies;
              r.rule.system_headers = false;
            }),
      alone("generate-dependencies-with-compile", "MD", [](Request& r) { r.rule.wanted = true; }),
      alone("generate-nonsystem-dependencies-with-compile", "MMD",
            [](Request& r) {
              r.rule.wanted = true;
              r.rule.system_headers = false;
            }),
      alone("generate-dependency-targets", "MP", [](Request& r) { r.rule.phony_targets = true; }),
      alone("debug", "g", [](Request& r) { r.host_debug = true; }),
      alone("device-debug", "G", [](Request& r) { r.device_debug = true; }),
      alone("verbose", "v", [](Request& r) { r.verbose = true; }),
      alone("run", "run", [](Request& r) { r.run_afterwards = true; }),
      alone("disable-warnings", "w", [](Request& r) { r.warning_flags.emplace_back("-w"); }),
      alone("no-exceptions", "noeh", [](Request& r) { r.language_flags.emplace_back("-fno-exceptions"); }),
      defines("extended-lambda", "extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"),
      defines("expt-extended-lambda", "expt-extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"),
      defines("expt-relaxed-constexpr", "expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"),
      {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", false, forward_unknown},
      {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", false, forward_unknown},
      {"forward-unknown-opts", "forward-unknown-opts", false, forward_unknown},
      needs_gpu("ptx", "ptx"),
      needs_gpu("cubin", "cubin"),
      needs_gpu("fatbin", "fatbin"),
      needs_gpu("optix-ir", "optix-ir"),
  };
  for (const bool takes_value : {true, false}) {
    for (std::string_view rest = takes_value ? kIgnoredWithValue : kIgnoredAlone; !rest.empty();) {
      const std::string_view names = rest.substr(0, rest.find(' '));
      const std::size_t slash = names.find('/');
      flags.push_back({names.substr(0, slash), names.substr(slash + 1), takes_value, [](Parser&, Value) {}});
      rest.remove_prefix(std::min(rest.size(), names.size() + 1));
    }
  }
  return flags;
}

// `spelling` has its dashes.
const Flag* find_flag(std::string_view spelling) {
  static const std::vector<Flag> flags = make_flags();
  const bool is_long = spelling.starts_with("--");
  const std::string_view name = spelling.substr(is_long ? 2 : 1);
  const auto found = std::ranges::find(flags, name, is_long ? &Flag::long_name : &Flag::short_name);
  return name.empty() || found == flags.end() ? nullptr : &*found;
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

void take(Parser& parser, std::string word) {
  if (word.starts_with('@') && !is_present(word)) {
    read_option_files(parser, word.substr(1));
  } else if (word.starts_with('-')) {
    take_compiler_flag(parser, word);
  } else if (const std::string name = fs::path(word).filename(); !name.starts_with("lib") || name.ends_with(".o") ||
                                                                 !(contains(name, ".so") || name.ends_with(".a")) ||
                                                                 !is_toolkit_library(between(name, "lib", "."))) {
    // Stands for "a file" until every flag has been read, since -x may come after it.
    parser.request.inputs.push_back({.word = std::move(word), .language = Language::cuda});
  }
}

std::optional<Language> language_of(const fs::path& file, std::optional<Language> forced) {
  const std::string ending = file.extension();
  if (is_one_of(ending, {".o", ".obj", ".a", ".so", ".lo"}) || contains(file.filename().string(), ".so.")) {
    return Language::none;
  }
  if (forced) return forced;
  if (ending == ".cu") return Language::cuda;
  if (ending == ".c") return Language::c;
  if (is_one_of(ending, {".cpp", ".cc", ".cxx", ".c++", ".C"})) return Language::cxx;
  return std::nullopt;
}

// Empty if there is nothing wrong with it.
std::string fault_of_input(const std::string& file, std::optional<Language> language) {
  if (access(file.c_str(), R_OK) != 0) return fmt::format("cannot read '{}': {}", file, std::strerror(errno));
  if (fs::is_directory(file)) return fmt::format("'{}' is a folder; name the files in it", file);
  return language ? "" : fmt::format("cannot tell what kind of file '{}' is; if it is CUDA source, pass -x cu", file);
}

void settle_inputs(Parser& parser) {
  bool any = false;
  for (Input& input : parser.request.inputs) {
    if (input.language == Language::none) continue;
    const std::optional<Language> language = language_of(input.word, parser.language);
    if (const std::string fault = fault_of_input(input.word, language); !fault.empty()) {
      if (any && !language) throw StrayWord(exit_status::kUsage, fault);
      refuse(fault);
    }
    input.language = *language;
    any = true;
  }
  if (!any) refuse("no input file; see 'warpsan --help'");
}

// Keeps a real toolkit out of the search, and moves a project's own copy of Thrust behind warpsan's back end.
void settle_header_folders(Request& request) {
  if (request.cccl_folders.empty()) request.cccl_folders = split(variable("WARPSAN_CCCL"), ":");
  for (std::string& folder : request.cccl_folders) folder = cccl_folder(folder);
  append(request.include_folders, split(variable("CPATH"), ":"));
  append(request.system_folders, split(variable("CPLUS_INCLUDE_PATH"), ":"));
  append(request.system_folders, split(variable("C_INCLUDE_PATH"), ":"));
  const auto leaves_list = [&request](const fs::path& folder) {
    if (is_same_file(folder, "/usr/include") || is_toolkit_header_folder(folder)) return true;
    const bool is_cccl = is_present(folder / "thrust" / "version.h") || is_present(folder / "cub" / "version.cuh") ||
                         is_present(folder / "cuda" / "std" / "version");
    if (is_cccl) request.cccl_folders.push_back(fs::canonical(folder));
    return is_cccl;
  };
  std::erase_if(request.include_folders, leaves_list);
  std::erase_if(request.system_folders, leaves_list);
}

}  // namespace

std::string cccl_folder(const std::string& given) {
  // CCCL's packages have moved their headers one folder down, so either level is taken.
  for (const fs::path& folder : {fs::path(given), fs::path(given) / "cccl"}) {
    if (!is_present(folder / "thrust" / "version.h")) continue;
    if (is_toolkit_header_folder(folder)) {
      refuse(fmt::format("'{}' holds a CUDA toolkit's own headers too; give --cccl a folder with only CCCL's", given));
    }
    return fs::canonical(folder);
  }
  refuse(fmt::format("--cccl needs a folder that holds thrust/, cub/ and cuda/, and '{}' does not", given));
}

std::string program_name(const Request& request) {
  const auto is_source = [](const Input& input) { return input.language != Language::none; };
  const auto first = std::ranges::find_if(request.inputs, is_source);
  return first == request.inputs.end() ? "program" : fs::path(first->word).stem().string();
}

void require_not_an_input(const Request& request, const fs::path& output) {
  for (const Input& input : request.inputs) {
    if (is_same_file(input.word, output)) refuse(fmt::format("the output would overwrite the input '{}'", input.word));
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
  settle_inputs(parser);
  settle_header_folders(parser.request);
  return std::move(parser.request);
}

}  // namespace warpsan::driver
