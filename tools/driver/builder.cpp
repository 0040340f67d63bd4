#include "tools/driver/builder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <future>

#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"
#include "tools/driver/dependencies.h"
#include "tools/driver/processor.h"
#include "tools/driver/stale_inputs.h"
#include "tools/nvcc/cccl.h"
#include "tools/nvcc/explanation.h"

namespace warpsan::driver {
namespace {

// A source file does not compile, and nothing has been printed about that yet.
struct SourceRefused : Failure {
  explicit SourceRefused(nvcc::Explanation why) : Failure(why.status), explanation(std::move(why)) {}
  nvcc::Explanation explanation;
};

[[noreturn]] void give_up(const nvcc::Explanation& explanation) {
  show(explanation.text);
  throw Failure(explanation.status);
}

std::vector<nvcc::Side> sides_of(const nvcc::Input& source) {
  return source.language == nvcc::Language::cuda ? std::vector{nvcc::Side::device, nvcc::Side::host}
                                                 : std::vector{nvcc::Side::host};
}

// The key of a step that runs the lowering tool, which links the detectors' fast path, beside it, into all code.
Words lowering_key(const Words& command) {
  Words key = key_of(command);
  key.push_back(abi_hash());
  for (const fs::directory_entry& part : fs::directory_iterator(installation::parts())) {
    if (part.is_regular_file()) key.push_back(version_of(part));
  }
  return key;
}

}  // namespace

std::vector<nvcc::Input> Builder::sources() const {
  std::vector<nvcc::Input> sources = request_.inputs;
  std::erase_if(sources, [](const nvcc::Input& input) { return input.language == nvcc::Language::none; });
  return sources;
}

Artifact Builder::compile_source(const nvcc::Input& source) {
  std::vector<std::future<Artifact>> running;
  for (const nvcc::Side side : sides_of(source)) {
    running.push_back(std::async(std::launch::async, &FrontEnd::compile, &front_end_, source, side));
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
  if (sides.size() < running.size()) throw SourceRefused(nvcc::explain_compile_errors(output, request_));
  show(nvcc::merge_diagnostics(output.text));

  Artifact object = lower(source, sides);
  object.files_read = {source.word};
  for (const Artifact& side : sides) add_new(object.files_read, side.files_read);
  return object;
}

Artifact Builder::lower(const nvcc::Input& source, const std::vector<Artifact>& sides) {
  Words command = {installation::lowering_tool(),
                   "--host-opt",
                   std::to_string(request_.host_optimization),
                   "--arch",
                   std::to_string(request_.architecture),
                   "--compile-kernels",
                   request_.kernel_timing};
  append(command, processor_options(KernelForms::both));
  if (request_.relocatable) command.emplace_back("--rdc");
  if (request_.device_debug) command.emplace_back("--debug");
  for (const std::string& folder : nvcc::library_folders(request_)) append(command, {"--library-dir", folder});

  Words key = lowering_key(command);
  for (const Artifact& side : sides) key.push_back(side.digest);
  Artifact object = cache_.find_or_make(key, fs::path(source.word).stem().string() + ".o", [&](Artifact& made) {
    Words whole = command;
    if (sides.size() > 1) append(whole, {"--device", sides.front().path});
    append(whole, {"--host", sides.back().path, "-o", made.path});
    made.messages = run_lowering(whole);
  });
  show(object.messages);
  return object;
}

std::string Builder::run_lowering(const Words& command) {
  try {
    return tools_.run(command);
  } catch (const Refusal& refusal) {
    const bool blames_program =
        refusal.status() == exit_status::kDoesNotCompile || refusal.status() == exit_status::kUnsupported;
    give_up({blames_program ? refusal.status() : exit_status::kInternal, refusal.what()});
  }
}

fs::path Builder::compile_batch(const fs::path& bitcode, const std::string& digest, const std::string& batch,
                                KernelForms forms) {
  Words command = {installation::lowering_tool(), "--batch", batch};
  append(command, processor_options(forms));
  Words key = lowering_key(command);
  append(key, {digest, installation::runtime()});
  const Artifact library = cache_.find_or_make(key, "batch.so", [&](Artifact& made) {
    const Artifact object{.path = cache_.scratch("batch.o")};
    Words whole = command;
    append(whole, {"--device", bitcode, "-o", object.path});
    run_lowering(whole);
    // Neither the C++ library nor start-up code, so that the linker has little to read.
    run_linker({installation::clang(), "--ld-path=" + installation::linker().string(), "-shared", "-nostdlib++",
                "-nostartfiles", "-Wl,-z,defs", object.path, installation::runtime()},
               made.path);
  });
  // The loader takes two names of one file for one library, and two modules may have the same batch.
  return cache_.scratch_copy(library.path, "kernels.so");
}

std::vector<Artifact> Builder::compile() {
  try {
    return compile_sources();
  } catch (const SourceRefused& refused) {
    give_up(refused.explanation);
  }
}

// What builds with the system's Thrust keeps it. Anything else that a newer one may help gets the newest.
std::vector<Artifact> Builder::compile_with_suitable_cccl() {
  try {
    return compile_sources();
  } catch (const SourceRefused& refused) {
    const bool may_change = refused.explanation.may_need_newer_cccl && !request_.chooses_cccl;
    const std::optional<nvcc::Cccl> newest = may_change ? nvcc::find_cccl() : std::nullopt;
    if (!newest || newest->major() == 1) give_up(refused.explanation);
    request_.cccl_folders = {newest->folder};
    const std::string notice = note_line(
        "warpsan", fmt::format("the program does not build with the system's Thrust and CUB, so this build uses "
                               "CCCL {}; --cccl {} says so at once",
                               newest->name(), newest->major()));
    try {
      std::vector<Artifact> objects = compile_sources();
      show(notice);
      return objects;
    } catch (const SourceRefused& again) {
      if (!refused.explanation.surely_needs_newer_cccl) give_up(refused.explanation);
      show(notice);
      give_up(again.explanation);
    }
  }
}

std::vector<Artifact> Builder::compile_sources() {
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
    return accept_linked(output, tools_.run(command));
  } catch (const Refusal& refusal) {
    give_up(nvcc::explain_link_errors(reject_stale_inputs(refusal.what())));
  }
}

void Builder::link(const std::vector<Artifact>& objects, const fs::path& output) {
  show(run_linker(link_command(objects, &Artifact::path), output));
}

fs::path Builder::cached_program() {
  const std::vector<Artifact> objects = compile_with_suitable_cccl();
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
  // Some ways of saving and restoring a cache lose its files' modes.
  if (access(program.path.c_str(), X_OK) != 0)
    fs::permissions(program.path, fs::perms::owner_exec, fs::perm_options::add);
  return program.path;
}

std::string Builder::preprocess(const nvcc::Input& source) {
  const fs::path output = cache_.scratch("preprocessed");
  try {
    show(front_end_.run_with(source, sides_of(source).front(), {"-E", "-o", output}));
  } catch (const CompileFailure& failure) {
    give_up(nvcc::explain_compile_errors(failure.output, request_));
  }
  return read_file(output);
}

Words Builder::headers_of(const nvcc::Input& source) {
  Words files = {source.word};
  for (const nvcc::Side side : sides_of(source)) {
    const fs::path rule = cache_.scratch("rule");
    try {
      front_end_.run_with(source, side, {"-M", "-MT", "object", "-MF", rule});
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
  show(tools_.run(command));
  write_file(output, read_file(draft));
}

void Builder::write_empty_object(const fs::path& output) {
  show(tools_.run({installation::clang(), "-x", "c", "-c", "/dev/null", "-o", output}));
}

}  // namespace warpsan::driver
