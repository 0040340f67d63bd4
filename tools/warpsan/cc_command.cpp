#include "tools/warpsan/cc_command.h"

#include <fmt/core.h>

#include "emu/support/files.h"
#include "tools/warpsan/arguments.h"
#include "tools/warpsan/builder.h"
#include "tools/warpsan/commands.h"
#include "tools/warpsan/dependencies.h"
#include "tools/warpsan/failure.h"
#include "tools/warpsan/process.h"

namespace warpsan::driver {
namespace {

fs::path output_or(const Request& request, const fs::path& usual_name) {
  return request.output.empty() ? request.output_folder / usual_name : fs::path(request.output);
}

fs::path object_name(const Input& source) { return fs::path(source.word).filename().replace_extension(".o"); }

void require_usable_output(const Request& request, const fs::path& output) {
  require_not_an_input(request, output);
  warpsan::require_writable(output);
}

std::string rule_for(const Request& request, const fs::path& target, Words files) {
  if (!request.rule.system_headers) {
    Words system = library_folders(request);
    append(system, request.system_folders);
    std::erase_if(files, [&](const std::string& file) { return lies_under_any(file, system); });
  }
  return format_rule(request.rule.target.empty() ? target.string() : request.rule.target, files,
                     request.rule.phony_targets);
}

void write_rule_beside(const Request& request, const fs::path& output, const Words& files) {
  if (!request.rule.wanted) return;
  warpsan::write_file(request.rule.file.empty() ? fs::path(output).replace_extension(".d").string() : request.rule.file,
                      rule_for(request, output, files));
}

void write_objects(Builder& builder) {
  const Request& request = builder.request();
  const std::vector<Input> sources = builder.sources();
  if (sources.size() > 1 && !request.output.empty()) {
    throw Failure(exit_status::kUsage, "-o names one object, but there are several sources");
  }
  for (const Input& source : sources) require_usable_output(request, output_or(request, object_name(source)));
  const std::vector<Artifact> objects = builder.compile();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const fs::path output = output_or(request, object_name(sources[i]));
    warpsan::write_file(output, warpsan::read_file(objects[i].path));
    write_rule_beside(request, output, objects[i].files_read);
  }
}

void write_text(Builder& builder) {
  const Request& request = builder.request();
  const bool wants_rules = request.goal == Goal::dependencies;
  const std::string& output = wants_rules && !request.rule.file.empty() ? request.rule.file : request.output;
  if (!output.empty()) require_usable_output(request, output);
  std::string text;
  for (const Input& source : builder.sources()) {
    text += wants_rules ? rule_for(request, request.output_folder / object_name(source), builder.headers_of(source))
                        : builder.preprocess(source);
  }
  if (output.empty()) {
    fmt::print("{}", text);
  } else {
    warpsan::write_file(output, text);
  }
}

int write_linked(Builder& builder) {
  const Request& request = builder.request();
  const fs::path output = output_or(request, request.goal == Goal::static_library ? "a.a" : "a.out");
  require_usable_output(request, output);
  const std::vector<Artifact> objects = builder.compile();
  if (request.goal == Goal::static_library) {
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

int run_cc(const Words& words) {
  const Arguments arguments = split_arguments(words);
  if (!arguments.settings.empty()) {
    throw Failure(exit_status::kUsage, fmt::format("--{} is an option of a run; give it to the built program in {}",
                                                   arguments.settings.front().name, session::kOptionsVariable));
  }
  return build_outputs(parse_request(words));
}

}  // namespace

int build_outputs(Request request) {
  Builder builder(std::move(request));
  switch (builder.request().goal) {
    case Goal::objects: write_objects(builder); return 0;
    case Goal::preprocessed:
    case Goal::dependencies: write_text(builder); return 0;
    case Goal::device_link:
      // Device code is ordinary object code here, so the final link resolves it and this step has nothing to add.
      require_usable_output(builder.request(), output_or(builder.request(), "a_dlink.o"));
      builder.write_empty_object(output_or(builder.request(), "a_dlink.o"));
      return 0;
    default: return write_linked(builder);
  }
}

Command cc_command() {
  OptionGroup outputs = {"Output",
                         {
                             {"-o", "FILE", "Write this file (default a.out)"},
                             {"-c", "", "Write an object file for each source"},
                             {"-dc", "", "The same, with -rdc=true"},
                             {"-shared", "", "Write a shared library"},
                             {"-lib", "", "Write a static library"},
                         }};
  return {.name = "cc",
          .usage = "[nvcc flags] FILE... [-o OUT]",
          .summary = "Build a program that checks itself whenever it runs",
          .description =
              "Takes nvcc's command line. The program reads the options of 'warpsan run' from WARPSAN_OPTIONS and "
              "from warpsan.conf, for example WARPSAN_OPTIONS='--json report.json --seed 3'.",
          .options = {outputs, compiler_option_group()},
          .run = run_cc};
}

}  // namespace warpsan::driver
