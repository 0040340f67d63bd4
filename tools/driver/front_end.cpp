#include "tools/driver/front_end.h"

#include "emu/support/files.h"
#include "tools/driver/dependencies.h"
#include "tools/driver/precompiled.h"
#include "tools/nvcc/cccl.h"
#include "tools/nvcc/explanation.h"
#include "tools/nvcc/fix_its.h"

namespace warpsan::driver {
namespace {

// With C++20's modules on, clang takes a precompiled header's host and device overloads for one function.
Words precompiled_header_flags() { return {"-Xclang", "-fno-cxx-modules"}; }

// Recovering from errors can take clang many times as long as compiling, so a first attempt gives up early. Once
// fix-its have helped, the more errors one attempt shows, the fewer attempts there are.
constexpr const char* kFewErrors = "-ferror-limit=4";
constexpr const char* kManyErrors = "-ferror-limit=100";

bool is_hopeless(const nvcc::ClangOutput& output, nvcc::Side side) {
  const std::vector<nvcc::Diagnostic> errors = nvcc::compile_errors(output);
  // On the host side, a kernel's template may name what only the device side declares.
  if (errors.empty() || (side == nvcc::Side::host && errors.front().is_in_instantiation())) return false;
  return nvcc::is_beyond_fix_its(errors.front());
}

}  // namespace

nvcc::ClangOutput FrontEnd::run_clang(Words command) {
  const fs::path log = cache_.scratch("diagnostics.xml");
  append(command, nvcc::diagnostic_log_flags(log));
  try {
    std::string text = tools_.run(command);
    return {.text = std::move(text), .log = try_read_file(log).value_or("")};
  } catch (const Refusal& refusal) {
    throw CompileFailure({.text = refusal.what(), .log = try_read_file(log).value_or("")});
  }
}

Words FrontEnd::command_for(const nvcc::Input& source, nvcc::Side side, const fs::path& precompiled) const {
  Words command = nvcc::base_command(request_, source.language, side);
  append(command, request_.warning_flags);
  append(command, request_.macros);
  append(command, nvcc::search_flags(request_));
  if (source.language == nvcc::Language::cuda) {
    append(command, precompiled.empty() ? Words{"-include", nvcc::kPrelude} : Words{"-include-pch", precompiled});
    if (!precompiled.empty()) append(command, precompiled_header_flags());
    // Both sides must agree on the suffix that makes a file's static variables and kernels unique.
    if (request_.relocatable) append(command, {"-Xclang", "-cuid=" + fs::absolute(source.word).string()});
  }
  for (const std::string& header : request_.forced_includes) append(command, {"-include", header});
  command.push_back(source.word);
  return command;
}

std::string FrontEnd::run_with(const nvcc::Input& source, nvcc::Side side, const Words& flags) {
  Words command = command_for(source, side);
  append(command, flags);
  return run_clang(command).text;
}

// Makes a fixed copy of each of the user's files to which a fix-it applies. Returns whether there was any.
bool FrontEnd::add_fixed_copies(const Words& files, const std::vector<nvcc::Diagnostic>& diagnostics,
                                FixedCopies& copies) {
  const Words libraries = nvcc::library_folders(request_);
  const std::size_t flags_before = copies.flags.size();
  for (const std::string& file : files) {
    if (lies_under_any(file, libraries) || file.ends_with(".pch")) continue;
    const auto [text, is_new] = copies.texts.try_emplace(file);
    if (is_new) text->second = try_read_file(file).value_or("");
    // The fix-its that need no diagnostic have all been applied to a file that was seen before.
    if (!is_new && !nvcc::any_points_into(diagnostics, file)) continue;
    std::string fixed = nvcc::apply_fix_its(text->second, file, diagnostics, copies.side);
    if (fixed == text->second) continue;
    add_copy(file, std::move(fixed), copies);
  }
  return copies.flags.size() != flags_before;
}

// The same for CUB's headers that were read without the checks of their contracts.
bool FrontEnd::add_wrapped_copies(const Words& files, const nvcc::Request& request, FixedCopies& copies) {
  const std::size_t flags_before = copies.flags.size();
  for (auto& [file, text] : nvcc::wrap_bypassed_cub_headers(files, nvcc::search_path(request))) {
    if (!copies.texts.contains(file)) add_copy(file, std::move(text), copies);
  }
  return copies.flags.size() != flags_before;
}

void FrontEnd::add_copy(const std::string& file, std::string text, FixedCopies& copies) {
  const fs::path copy = cache_.scratch("fixed");
  write_file(copy, text);
  copies.texts[file] = std::move(text);
  append(copies.flags, {"-Xclang", "-remap-file", "-Xclang", file + ";" + copy.string()});
}

// Writes the artifact's file and fills in the rest of it.
void FrontEnd::compile_until_fixed(const Words& command, const nvcc::Request& request, FixedCopies& copies,
                                   Artifact& artifact) {
  const fs::path rule = cache_.scratch("rule");
  const auto files_read = [&] { return parse_rule(try_read_file(rule).value_or("")); };
  while (true) {
    Words attempt = command;
    append(attempt, copies.flags);
    append(attempt, {copies.flags.empty() ? kFewErrors : kManyErrors, "-c", "-emit-llvm", "-o", artifact.path, "-MD",
                     "-MT", "output", "-MF", rule});
    try {
      const nvcc::ClangOutput output = run_clang(attempt);
      const std::vector<nvcc::Diagnostic> warnings = nvcc::warnings_with_fix_its(output);
      if (!warnings.empty() && add_fixed_copies(files_read(), warnings, copies)) continue;
      if (add_wrapped_copies(files_read(), request, copies)) continue;
      artifact.messages = nvcc::text_to_show(output);
      break;
    } catch (const CompileFailure& failure) {
      std::vector<nvcc::Diagnostic> diagnostics = nvcc::warnings_with_fix_its(failure.output);
      std::ranges::move(nvcc::compile_errors(failure.output), std::back_inserter(diagnostics));
      if (is_hopeless(failure.output, copies.side) || !add_fixed_copies(files_read(), diagnostics, copies)) throw;
    }
  }
  add_new(artifact.files_read, files_read());
  std::erase_if(artifact.files_read, [](const std::string& file) { return file.ends_with(".pch"); });
  watch_search_path(artifact, nvcc::search_path(request), nvcc::library_folders(request));
}

std::optional<Artifact> FrontEnd::precompile_for(const nvcc::Input& source, nvcc::Side side) {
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
    FixedCopies none{side};
    Artifact header = cache_.find_or_make(key_of(command), "start.pch",
                                          [&](Artifact& made) { compile_until_fixed(command, neutral, none, made); });
    if (is_shadowed(header.files_read, request_)) return std::nullopt;
    return header;
  } catch (const CompileFailure&) {
    return std::nullopt;  // compiling the source itself will show the error, from the user's line
  }
}

Artifact FrontEnd::compile(const nvcc::Input& source, nvcc::Side side) {
  Words key = key_of(command_for(source, side));
  key.push_back(fs::current_path());
  return cache_.find_or_make(key, side == nvcc::Side::device ? "device.bc" : "host.bc", [&](Artifact& bitcode) {
    FixedCopies copies{side};
    if (const std::optional<Artifact> header = precompile_for(source, side)) {
      try {
        bitcode.files_read = header->files_read;
        compile_until_fixed(command_for(source, side, header->path), request_, copies, bitcode);
        return;
      } catch (const CompileFailure& failure) {
        // Try again without the precompiled header, which must neither cause an error nor appear in one.
        if (is_hopeless(failure.output, copies.side) &&
            !may_come_from_precompiling(failure.output.text, source, request_))
          throw;
        bitcode.files_read.clear();
      }
    }
    compile_until_fixed(command_for(source, side), request_, copies, bitcode);
  });
}

}  // namespace warpsan::driver
