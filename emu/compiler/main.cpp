// warpsan-lower: clang's bitcode for the two sides of a file in, one checked object file out.
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdlib>

#include "emu/compiler/sides.h"

namespace warpsan::compiler {

void fail(int status, const std::string& message) {
  llvm::errs() << "warpsan: " << (status == exit_status::kInternal ? "internal error: " : "error: ") << message << '\n';
  std::_Exit(status);
}

namespace {

Options parse_options(int argc, char** argv) {
  namespace cl = llvm::cl;
  cl::OptionCategory ours("warpsan-lower options");
  const cl::opt<std::string> device("device", cl::desc("the device side's bitcode"), cl::cat(ours));
  const cl::opt<std::string> host("host", cl::desc("the host side's bitcode"), cl::Required, cl::cat(ours));
  const cl::opt<std::string> output("o", cl::desc("the object file to write"), cl::Required, cl::cat(ours));
  const cl::list<std::string> libraries("library-dir", cl::desc("a folder whose code is not the user's"),
                                        cl::cat(ours));
  const cl::opt<unsigned> optimisation("host-opt", cl::desc("the host side's optimisation level"), cl::cat(ours));
  const cl::opt<unsigned> architecture("arch", cl::desc("90 for sm_90"), cl::init(90), cl::cat(ours));
  const cl::opt<bool> relocatable("rdc", cl::desc("let other files use this one's device symbols"), cl::cat(ours));
  const cl::opt<bool> emit_ir("emit-ir", cl::desc("write the final IR instead of an object file"), cl::cat(ours));
  cl::getRegisteredOptions().erase("debug");  // LLVM's own, where it was built with assertions
  const cl::opt<bool> debug("debug", cl::desc("keep device code unoptimised, for a debugger"), cl::cat(ours));
  cl::HideUnrelatedOptions(ours);
  if (!cl::ParseCommandLineOptions(argc, argv, "", &llvm::errs()))
    fail(exit_status::kUsage, "bad arguments to warpsan-lower");

  llvm::SmallString<256> inlined_calls(
      llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(argv[0], nullptr)));
  llvm::sys::path::append(inlined_calls, "fast_path.bc");
  return {device,
          host,
          output,
          inlined_calls.str().str(),
          {libraries.begin(), libraries.end()},
          optimisation,
          architecture,
          relocatable,
          debug,
          emit_ir};
}

std::unique_ptr<llvm::Module> load(const std::string& path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, error, context);
  if (module == nullptr) fail(exit_status::kUsage, path + ": " + error.getMessage().str());
  return module;
}

[[noreturn]] void run(const Options& options) {
  llvm::LLVMContext context;
  Passes passes;
  const std::unique_ptr<llvm::Module> host = load(options.host_input, context);
  const HostView view = take_registrations(*host);
  instrument_host_side(*host, options, passes);
  if (!options.device_input.empty()) {
    std::unique_ptr<llvm::Module> device = load(options.device_input, context);
    lower_device_side(*device, view, options, passes);
    if (!options.emit_ir && llvm::verifyModule(*device, &llvm::errs()))
      fail(exit_status::kInternal, "the lowered device code is malformed");
    link_sides(*host, std::move(device));
  }
  passes.write_object(*host, options);
  std::_Exit(0);  // freeing the modules would only take time
}

}  // namespace
}  // namespace warpsan::compiler

int main(int argc, char** argv) { warpsan::compiler::run(warpsan::compiler::parse_options(argc, argv)); }
