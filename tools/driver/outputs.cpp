#include "tools/driver/outputs.h"

#include <fmt/core.h>

#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/driver/builder.h"
#include "tools/driver/dependencies.h"

namespace warpsan::driver {
namespace {

fs::path output_or(const nvcc::Request& request, const fs::path& usual_name) {
  return request.output.empty() ? request.output_folder / usual_name : fs::path(request.output);
}

fs::path object_name(const nvcc::Input& source) { return fs::path(source.word).filename().replace_extension(".o"); }

void require_usable_output(const nvcc::Request& request, const fs::path& output) {
  nvcc::require_not_an_input(request, output);
  require_writable(output);
}

std::string rule_for(const nvcc::Request& request, const fs::path& target, Words files) {
  if (!request.rule.system_headers) {
    Words system = nvcc::library_folders(request);
    append(system, request.system_folders);
    std::erase_if(files, [&](const std::string& file) { return lies_under_any(file, system); });
  }
  return format_rule(request.rule.target.empty() ? target.string() : request.rule.target, files,
                     request.rule.phony_targets);
}

void write_rule_beside(const nvcc::Request& request, const fs::path& output, const Words& files) {
  if (!request.rule.wanted) return;
  write_file(request.rule.file.empty() ? fs::path(output).replace_extension(".d").string() : request.rule.file,
             rule_for(request, output, files));
}

void write_objects(Builder& builder) {
  const nvcc::Request& request = builder.request();
  const std::vector<nvcc::Input> sources = builder.sources();
  if (sources.size() > 1 && !request.output.empty()) {
    throw Failure(exit_status::kUsage, "-o names one object, but there are several sources");
  }
  for (const nvcc::Input& source : sources) require_usable_output(request, output_or(request, object_name(source)));
  const std::vector<Artifact> objects = builder.compile();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const fs::path output = output_or(request, object_name(sources[i]));
    write_file(output, read_file(objects[i].path));
    write_rule_beside(request, output, objects[i].files_read);
  }
}

void write_text(Builder& builder) {
  const nvcc::Request& request = builder.request();
  const bool wants_rules = request.goal == nvcc::Goal::dependencies;
  const std::string& output = wants_rules && !request.rule.file.empty() ? request.rule.file : request.output;
  if (!output.empty()) require_usable_output(request, output);
  std::string text;
  for (const nvcc::Input& source : builder.sources()) {
    text += wants_rules ? rule_for(request, request.output_folder / object_name(source), builder.headers_of(source))
                        : builder.preprocess(source);
  }
  if (output.empty()) {
    fmt::print("{}", text);
  } else {
    write_file(output, text);
  }
}

int write_linked(Builder& builder) {
  const nvcc::Request& request = builder.request();
  const fs::path output = output_or(request, request.goal == nvcc::Goal::static_library ? "a.a" : "a.out");
  require_usable_output(request, output);
  const std::vector<Artifact> objects = builder.compile();
  if (request.goal == nvcc::Goal::static_library) {
    builder.archive(objects, output);
  } else {
    builder.link(objects, output);
  }
  Words files;
  for (const Artifact& object : objects) add_new(files, object.files_read);
  write_rule_beside(request, output, files);

  if (!request.run_afterwards) return 0;
  Words command = {fs::absolute(output)};
  append(command, request.run_arguments);
  return execute({.command = command}).status;
}

// Projects ask in order to choose warning flags and the like, which are then for the compiler that they take it to be.
int ask_host_compiler(const Words& queries) {
  Words command = {find_program("g++").value_or(installation::clang())};
  append(command, queries);
  return execute({.command = command}).status;
}

}  // namespace

int build_outputs(nvcc::Request request) {
  if (!request.host_queries.empty()) return ask_host_compiler(request.host_queries);
  Builder builder(std::move(request));
  switch (builder.request().goal) {
    case nvcc::Goal::objects: write_objects(builder); return 0;
    case nvcc::Goal::preprocessed:
    case nvcc::Goal::dependencies: write_text(builder); return 0;
    case nvcc::Goal::device_link:
      // Device code is ordinary object code here, so the final link resolves it and this step has nothing to add.
      require_usable_output(builder.request(), output_or(builder.request(), "a_dlink.o"));
      builder.write_empty_object(output_or(builder.request(), "a_dlink.o"));
      return 0;
    default: return write_linked(builder);
  }
}

}  // namespace warpsan::driver
