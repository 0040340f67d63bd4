// Every flag that nvcc documents, and what each does to the request.
#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <utility>

#include "tools/nvcc/flag_parser.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

constexpr unsigned kOldestArchitecture = 35;

bool starts_macro(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

void define_macros(Parser& parser, Value list) {
  bool first = true;
  for (const std::string& item : parser.request.dialect == Dialect::gcc ? Words{list} : split_list(list)) {
    if (std::exchange(first, false) || starts_macro(item)) {
      if (item.empty()) refuse("'-D' needs a macro's name");
      parser.request.macros.push_back("-D" + item);
    } else {
      parser.request.macros.back() += "," + item;  // -DSIZES=1,2,3 can only mean one macro
    }
  }
}

void add_libraries(Parser& parser, Value list) {
  for (const std::string& name : split_at_any(list, ",")) {
    if (!is_toolkit_library(name)) pass_to_linker(parser, {"-l" + name});
  }
}

void add_architectures(Parser& parser, Value value) {
  for (const std::string& name : split_at_any(value, ",[]\"= ")) {
    if (is_one_of(name, {"arch", "code"})) continue;
    unsigned number = kModelledArchitecture;
    if (!is_one_of(name, {"native", "all", "all-major"})) {
      const char* end = name.data() + name.size();
      number = 0;
      if (starts_with_any(name, {"sm_", "compute_", "lto_"})) {
        const char* suffix = std::from_chars(name.data() + name.find('_') + 1, end, number).ptr;
        if (!is_one_of({suffix, end}, {"", "a", "f"})) number = 0;
        if (suffix != end) parser.specific_architectures.insert(number);
      }
    }
    if (number == 0) refuse(fmt::format("unsupported GPU architecture '{}'; try -arch=sm_90", name));
    // Old Makefiles list architectures that CUDA has since dropped.
    parser.architectures.insert(std::max(number, kOldestArchitecture));
    return;  // in "arch=compute_80,code=sm_86" the first one gives __CUDA_ARCH__
  }
  refuse(fmt::format("'{}' names no GPU architecture", value));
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

void add_linker_flags(Parser& parser, Value list) {
  for (const std::string& item : is_present(list) ? Words{list} : split_at_any(list, ", ")) {
    pass_to_linker(parser, {"-Xlinker", item});
  }
}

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
    "split-compile-extended/split-compile-extended prec-sqrt/prec-sqrt dopt/dopt "
    "diag-suppress/diag-suppress diag-warn/diag-warn diag-error/diag-error target-directory/target-dir time/time "
    "optimization-info/opt-info compress-mode/compress-mode libdevice-directory/ldir entries/e Ofast-compile/Ofc "
    "ftemplate-backtrace-limit/ftemplate-backtrace-limit frandom-seed/frandom-seed brief-diagnostics/brief-diag "
    "param/ /include-pch static-global-template-stub/static-global-template-stub host-linker-script/hls "
    "device-entity-has-hidden-visibility/device-entity-has-hidden-visibility";
constexpr std::string_view kIgnoredAlone =
    "generate-line-info/lineinfo keep/keep save-temps/save-temps m64/m64 profile/pg "
    "resource-usage/res-usage source-in-ptx/src-in-ptx restrict/restrict link/link "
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
      with_value("compile-kernels", "", [](Parser& p, Value v) { p.request.kernel_timing = v; }),
      with_value("define-macro", "D", define_macros),
      with_value("undefine-macro", "U",
                 [](Parser& p, Value v) {
                   for (const std::string& name : split_at_any(v, ",")) p.request.macros.push_back("-U" + name);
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
      with_value("ftz", "ftz", [](Parser& p, Value v) { p.request.flush_subnormals = truth_of(v); }),
      with_value("prec-div", "prec-div", [](Parser& p, Value v) { p.request.precise_division = truth_of(v); }),
      alone("use_fast_math", "use_fast_math", [](Request& r) { r.fast_math = true; }),
      alone("use-fast-math", "use-fast-math", [](Request& r) { r.fast_math = true; }),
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
      with_value("run-args", "run-args",
                 [](Parser& p, Value v) { append(p.request.run_arguments, split_at_any(v, ", ")); }),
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

}  // namespace

const Flag* find_flag(std::string_view spelling) {
  static const std::vector<Flag> flags = make_flags();
  const bool is_long = spelling.starts_with("--");
  const std::string_view name = spelling.substr(is_long ? 2 : 1);
  const auto found = std::ranges::find(flags, name, is_long ? &Flag::long_name : &Flag::short_name);
  return name.empty() || found == flags.end() ? nullptr : &*found;
}

}  // namespace warpsan::nvcc
