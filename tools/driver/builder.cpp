#include "tools/driver/builder.h"

#include <fmt/core.h>

#include <cstring>
#include <future>
#include <semaphore>
#include <thread>

#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"
#include "tools/driver/dependencies.h"
#include "tools/driver/precompiled.h"
#include "tools/driver/stale_inputs.h"
#include "tools/nvcc/explanation.h"
#include "tools/nvcc/fix_its.h"

namespace warpsan::driver {
namespace {

// A tool ran and refused its input. The message is what it printed.
class Refusal : public Failure {
 public:
  using Failure::Failure;
};

// Clang refused a source file.
struct CompileFailure : Failure {
  explicit CompileFailure(nvcc::ClangOutput said) : Failure(exit_status::kDoesNotCompile), output(std::move(said)) {}
  nvcc::ClangOutput output;
};

[[noreturn]] void give_up(const nvcc::Explanation& explanation) {
  show(explanation.text);
  throw Failure(explanation.status);
}

// Limits how many tools run at once. There are at least two slots, so that a file's two sides compile together.
std::counting_semaphore<>& tool_slots() {
  static std::counting_semaphore<> slots(std::max(2U, std::thread::hardware_concurrency()));
  return slots;
}

std::vector<nvcc::Side> sides_of(const nvcc::Input& source) {
  return source.language == nvcc::Language::cuda ? std::vector{nvcc::Side::device, nvcc::Side::host}
                                                 : std::vector{nvcc::Side::host};
}

// With C++20's modules on, clang takes a precompiled header's host and device overloads for one function.
Words precompiled_header_flags() { return {"-Xclang", "-fno-cxx-modules"}; }

// A cache key: the command, and what it depends on without naming it.
Words key_of(const Words& command) {
  Words key = {version_of("/proc/self/exe"), version_of(command.front())};
  append(key, command);
  return key;
}

}  // namespace

std::vector<nvcc::Input> Builder::sources() const {
  std::vector<nvcc::Input> sources = request_.inputs;
  std::erase_if(sources, [](const nvcc::Input& input) { return input.language == nvcc::Language::none; });
  return sources;
}

std::string Builder::run_tool(const Words& command) {
  if (request_.verbose) show(fmt::format("warpsan: {}\n", join_for_shell(command)));
  const fs::path log = cache_.scratch("log");
  const auto release = [](std::counting_semaphore<>* slots) { slots->release(); };
  tool_slots().acquire();
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> slot(&tool_slots(), release);
  // These variables are removed because the request already lists their folders, except those of a real toolkit.
  const Exit exit = execute({.command = command,
                             .environment = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"},
                             .input = "/dev/null",
                             .output = log,
                             .errors = log});
  stop_if_interrupted();
  std::string messages = try_read_file(log).value_or("");
  if (exit.status == 0) return messages;
  if (exit.signal == 0 && !contains(messages, "PLEASE submit a bug report")) throw Refusal(exit.status, messages);
  show(messages);
  throw Failure(exit_status::kInternal,
                fmt::format("{} crashed{}", fs::path(command.front()).filename().string(),
                            exit.signal == 0 ? "" : std::string(": ") + strsignal(exit.signal)));
}

std::string Builder::run_front_end(Words command) {
  const fs::path log = cache_.scratch("diagnostics.xml");
  append(command, nvcc::diagnostic_log_flags(log));
  try {
    return run_tool(command);
  } catch (const Refusal& refusal) {
    throw CompileFailure({.text = refusal.what(), .log = try_read_file(log).value_or("")});
  }
}

Words Builder::front_end_command(const nvcc::Input& source, nvcc::Side side, const fs::path& precompiled) const {
  Words command = nvcc::base_command(request_, source.language, side);
  append(command, request_.warning_flags);
  append(command, request_.macros);
  append(command, nvcc::search_flags(request_));
  if (source.language == nvcc::Language::cuda) {
    append(command, precompiled.empty() ? Words{"-include", nvcc::kPrelude} : Words{"-include-pch", precompiled});
    if (!precompiled.empty()) append(command, precompiled_header_flags());
    // Both sides must agree on the suffix that makes a file's static variables and kernels unique.
    if (request_.relocatable) command.push_back("-cuid=" + fs::absolute(source.word).string());
  }
  for (const std::string& header : request_.forced_includes) append(command, {"-include", header});
  command.push_back(source.word);
  return command;
}

// The flags that make clang read a fixed copy of each of the user's files to which a fix-it applies.
// `texts` holds, from one attempt to the next, the text that clang reads for each file.
Words Builder::remap_to_fixed_copies(const Words& files, const std::vector<nvcc::Diagnostic>& errors,
                                     std::map<std::string, std::string>& texts) {
  const Words libraries = nvcc::library_folders(request_);
  Words flags;
  for (const std::string& file : files) {
    if (lies_under_any(file, libraries) || file.ends_with(".pch")) continue;
    if (!texts.contains(file)) texts[file] = try_read_file(file).value_or("");
    std::string fixed = nvcc::apply_fix_its(texts[file], file, errors);
    if (fixed == texts[file]) continue;
    const fs::path copy = cache_.scratch("fixed");
    write_file(copy, fixed);
    texts[file] = std::move(fixed);
    append(flags, {"-Xclang", "-remap-file", "-Xclang", file + ";" + copy.string()});
  }
  return flags;
}

// Writes the artifact's file and fills in the rest of it.
void Builder::run_clang(Words command, const nvcc::Request& request, Artifact& artifact) {
  const fs::path rule = cache_.scratch("rule");
  append(command, {"-c", "-emit-llvm", "-o", artifact.path, "-MD", "-MT", "output", "-MF", rule});
  for (std::map<std::string, std::string> texts;;) {
    try {
      artifact.messages = run_front_end(command);
      break;
    } catch (const CompileFailure& failure) {
      const Words copies = remap_to_fixed_copies(parse_rule(try_read_file(rule).value_or("")),
                                                 nvcc::compile_errors(failure.output), texts);
      if (copies.empty()) throw;
      append(command, copies);
    }
  }
  add_new(artifact.files_read, parse_rule(read_file(rule)));
  std::erase_if(artifact.files_read, [](const std::string& file) { return file.ends_with(".pch"); });
  watch_search_path(artifact, nvcc::search_path(request), nvcc::library_folders(request));
}

std::optional<Artifact> Builder::precompile_for(const nvcc::Input& source, nvcc::Side side) {
  if (source.language != nvcc::Language::cuda || !cache_.is_enabled()) return std::nullopt;
  // With nothing of the user's in it, one header serves every project.
  nvcc::Request neutral = request_;
  neutral.include_folders.clear();
  neutral.system_folders.clear();
  Words command = nvcc::base_command(neutral, source.language, side);
  append(command, macros_for_headers(request_));
  append(command, nvcc::search_flags(neutral));
  append(command, precompiled_header_flags());
  append(command, {"-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-Xclang", "-fpch-instantiate-templates",
                   precompiled_header_for(source, request_)});
  try {
    Artifact header =
        cache_.find_or_make(key_of(command), "start.pch", [&](Artifact& made) { run_clang(command, neutral, made); });
    if (is_shadowed(header.files_read, request_)) return std::nullopt;
    return header;
  } catch (const CompileFailure&) {
    return std::nullopt;  // compiling the source itself will show the error, from the user's line
  }
}

Artifact Builder::compile_side(const nvcc::Input& source, nvcc::Side side) {
  Words key = key_of(front_end_command(source, side));
  key.push_back(fs::current_path());
  return cache_.find_or_make(key, side == nvcc::Side::device ? "device.bc" : "host.bc", [&](Artifact& bitcode) {
    if (const std::optional<Artifact> header = precompile_for(source, side)) {
      try {
        bitcode.files_read = header->files_read;
        run_clang(front_end_command(source, side, header->path), request_, bitcode);
        return;
      } catch (const CompileFailure&) {
        // Try again without the precompiled header, which must neither cause an error nor appear in one.
        bitcode.files_read.clear();
      }
    }
    run_clang(front_end_command(source, side), request_, bitcode);
  });
}

Artifact Builder::compile_source(const nvcc::Input& source) {
  std::vector<std::future<Artifact>> running;
  for (const nvcc::Side side : sides_of(source)) {
    running.push_back(std::async(std::launch::async, &Builder::compile_side, this, source, side));
  }
  std::vector<Artifact> sides;
  nvcc::ClangOutput output;
  for (std::future<Artifact>& side : running) {
    try {
      output.text += sides.emplace_back(side.get()).messages;
    } catch (const CompileFailure& failure) {
      output.text += failure.output.text;
      output.log += failure.output.log;
    }
  }
  if (sides.size() < running.size()) give_up(nvcc::explain_compile_errors(output, request_));
  show(nvcc::merge_diagnostics(output.text));

  Artifact object = lower(source, sides);
  object.files_read = {source.word};
  for (const Artifact& side : sides) add_new(object.files_read, side.files_read);
  return object;
}

Artifact Builder::lower(const nvcc::Input& source, const std::vector<Artifact>& sides) {
  Words command = {installation::lowering_tool(), "--host-opt", std::to_string(request_.host_optimization), "--arch",
                   std::to_string(request_.architecture)};
  if (request_.relocatable) command.emplace_back("--rdc");
  if (request_.device_debug) command.emplace_back("--debug");
  for (const std::string& folder : nvcc::library_folders(request_)) append(command, {"--library-dir", folder});

  Words key = key_of(command);
  key.push_back(abi_hash());
  for (const Artifact& side : sides) key.push_back(side.digest);
  // The tool links the detectors' fast path, which lies beside it, into every object.
  for (const fs::directory_entry& part : fs::directory_iterator(installation::parts())) {
    if (part.is_regular_file()) key.push_back(version_of(part));
  }
  try {
    Artifact object = cache_.find_or_make(key, fs::path(source.word).stem().string() + ".o", [&](Artifact& made) {
      if (sides.size() > 1) append(command, {"--device", sides.front().path});
      append(command, {"--host", sides.back().path, "-o", made.path});
      made.messages = run_tool(command);
    });
    show(object.messages);
    return object;
  } catch (const Refusal& refusal) {
    const bool blames_program =
        refusal.status() == exit_status::kDoesNotCompile || refusal.status() == exit_status::kUnsupported;
    give_up({blames_program ? refusal.status() : exit_status::kInternal, refusal.what()});
  }
}

std::vector<Artifact> Builder::compile() {
  std::vector<std::future<Artifact>> running;
  for (const nvcc::Input& source : sources()) {
    running.push_back(std::async(std::launch::async, &Builder::compile_source, this, source));
  }
  std::vector<Artifact> objects;
  objects.reserve(running.size());
  for (std::future<Artifact>& object : running) objects.push_back(object.get());
  return objects;
}

Words Builder::link_command(const std::vector<Artifact>& objects,
                            const std::function<std::string(const Artifact&)>& name) const {
  Words command = {installation::clang(), "--ld-path=" + installation::linker().string(),
                   "-Wl,--no-demangle,--error-limit=0,--color-diagnostics=never", "-pthread"};
  command.push_back("@" + installation::link_flags_file().string());
  append(command, flags_to_trace_versions());
  if (request_.goal == nvcc::Goal::shared_library) command.emplace_back("-shared");
  if (request_.openmp) command.emplace_back("-fopenmp");
  // The runtime comes first and stays even if unused: it wraps calls of the C library, and writes the report.
  append(command, {"-Wl,--push-state,--no-as-needed", installation::runtime(), "-Wl,--pop-state", "-Xlinker", "-rpath",
                   "-Xlinker", installation::libraries()});
  auto object = objects.begin();
  for (const nvcc::Input& input : request_.inputs) {
    if (input.word == "-lgomp" && installation::has_openmp()) {
      command.emplace_back("-fopenmp");  // a second OpenMP runtime would call every thread number 0
    } else {
      command.push_back(input.language == nvcc::Language::none ? input.word : name(*object++));
    }
  }
  return command;
}

std::string Builder::run_linker(Words command, const fs::path& output) {
  append(command, {"-o", output});
  try {
    return accept_linked(output, run_tool(command));
  } catch (const Refusal& refusal) {
    give_up(nvcc::explain_link_errors(reject_stale_inputs(refusal.what())));
  }
}

void Builder::link(const std::vector<Artifact>& objects, const fs::path& output) {
  show(run_linker(link_command(objects, &Artifact::path), output));
}

fs::path Builder::cached_program() {
  const std::vector<Artifact> objects = compile();
  Words key = key_of(link_command(objects, &Artifact::digest));
  append(key, {fs::current_path(), variable("LIBRARY_PATH")});
  const Artifact program = cache_.find_or_make(key, nvcc::program_name(request_), [&](Artifact& made) {
    const fs::path rule = cache_.scratch("rule");
    Words command = link_command(objects, &Artifact::path);
    append(command, {"-Xlinker", "--dependency-file=" + rule.string()});
    made.messages = run_linker(command, made.path);
    made.files_read = parse_rule(read_file(rule));
  });
  show(program.messages);
  return program.path;
}

std::string Builder::preprocess(const nvcc::Input& source) {
  const fs::path output = cache_.scratch("preprocessed");
  Words command = front_end_command(source, sides_of(source).front());
  append(command, {"-E", "-o", output});
  try {
    show(run_front_end(command));
  } catch (const CompileFailure& failure) {
    give_up(nvcc::explain_compile_errors(failure.output, request_));
  }
  return read_file(output);
}

Words Builder::headers_of(const nvcc::Input& source) {
  Words files = {source.word};
  for (const nvcc::Side side : sides_of(source)) {
    const fs::path rule = cache_.scratch("rule");
    Words command = front_end_command(source, side);
    append(command, {"-M", "-MT", "object", "-MF", rule});
    try {
      run_front_end(command);
    } catch (const CompileFailure& failure) {
      give_up(nvcc::explain_compile_errors(failure.output, request_));
    }
    add_new(files, parse_rule(read_file(rule)));
  }
  return files;
}

void Builder::archive(const std::vector<Artifact>& objects, const fs::path& output) {
  const auto archiver = find_program("ar");
  if (!archiver) throw Failure(exit_status::kUnsupported, "cannot find 'ar'; install binutils");
  const fs::path draft = cache_.scratch("library.a");
  Words command = {*archiver, "qcs", draft};
  for (const Artifact& object : objects) command.push_back(object.path);
  for (const nvcc::Input& input : request_.inputs) {
    if (input.word.ends_with(".o") && !input.word.starts_with('-')) command.push_back(input.word);
  }
  show(run_tool(command));
  write_file(output, read_file(draft));
}

void Builder::write_empty_object(const fs::path& output) {
  show(run_tool({installation::clang(), "-x", "c", "-c", "/dev/null", "-o", output}));
}

}  // namespace warpsan::driver
