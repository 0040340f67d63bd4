// warpsan-lower: clang's bitcode for the two sides of a file in, one checked object file out.
//
//   warpsan-lower --host host.bc --device device.bc -o file.o
//   warpsan-lower --device deferred.bc --batch 3 -o kernels.o      see defer/deferral.h
//
// Like LLVM's `opt`, it can also run chosen passes and print the IR, which is how tests/compiler tests each pass:
//
//   warpsan-lower --device file.ll --kernel my_kernel --passes retarget,mark-accesses
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/Timer.h>

#include <cstdlib>

#include "emu/abi/processor.h"
#include "emu/compiler/defer/deferral.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/pipeline/passes.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {
namespace {

struct Request {
  Options options;
  std::string host_input, device_input, output;
  std::vector<std::string> passes;  // empty for the default pipeline
  std::vector<std::string> kernels;
  bool emit_ir = false;
  bool list_passes = false;
  bool time_passes = false;
};

std::string beside_executable(const char* argv0, llvm::StringRef name) {
  llvm::SmallString<256> path(llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(argv0, nullptr)));
  llvm::sys::path::append(path, name);
  return path.str().str();
}

Request parse_request(int argc, char** argv) {
  namespace cl = llvm::cl;
  cl::OptionCategory category("warpsan-lower options");
  const cl::cat ours(category);
  const cl::opt<std::string> device("device", cl::desc("the device side's bitcode or IR"), ours);
  const cl::opt<std::string> host("host", cl::desc("the host side's bitcode or IR"), ours);
  const cl::opt<std::string> output("o", cl::desc("the file to write; with --passes, standard output by default"),
                                    ours);
  const cl::list<std::string> libraries("library-dir", cl::desc("a folder whose code is not the user's"), ours);
  const cl::opt<unsigned> optimisation("host-opt", cl::desc("the host side's optimisation level"), ours);
  const cl::opt<unsigned> architecture("arch", cl::desc("90 for sm_90"), cl::init(90), ours);
  const cl::opt<bool> relocatable("rdc", cl::desc("let other files use this one's device symbols"), ours);
  const cl::opt<std::string> processor("processor", cl::desc("the processor that device code is for"),
                                       cl::init(std::string(abi::kOldestProcessor)), ours);
  const cl::opt<std::string> warp_processor("warp-processor", cl::desc("give kernels a warp form, for this processor"),
                                            ours);
  const cl::opt<bool> prefers_warps("prefer-warps", cl::desc("make no thread form beside a warp form"), ours);
  const cl::opt<KernelTiming> timing(
      "compile-kernels", cl::desc("when kernels are compiled"), cl::init(KernelTiming::build), ours,
      cl::values(clEnumValN(KernelTiming::build, "build", "now"), clEnumValN(KernelTiming::launch, "launch", "later"),
                 clEnumValN(KernelTiming::automatic, "auto", "later, unless there is little to compile")));
  const cl::opt<unsigned> batch("batch", cl::desc("compile this batch of the deferred bitcode in --device"), ours);
  const cl::opt<bool> time_passes("time", cl::desc("print how long each pass takes"), ours);
  const cl::opt<bool> emit_ir("emit-ir", cl::desc("write the final IR instead of an object file"), ours);
  cl::getRegisteredOptions().erase("debug");  // LLVM's own, where it was built with assertions
  const cl::opt<bool> debug("debug", cl::desc("keep device code unoptimised, for a debugger"), ours);
  const cl::opt<std::string> runtime("runtime", cl::desc("the bitcode of the runtime's inlined entry points"),
                                     cl::init(beside_executable(argv[0], "fast_path.bc")), ours);
  const cl::list<std::string> passes("passes", cl::desc("run only these passes, and write the IR"), cl::CommaSeparated,
                                     ours);
  const cl::list<std::string> kernels("kernel", cl::desc("with --passes and no --host, the kernels' symbols"),
                                      cl::CommaSeparated, ours);
  const cl::opt<bool> list_passes("list-passes", cl::desc("list the passes in the order in which they run"), ours);
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(argc, argv, "", &llvm::errs()))
    fail(exit_status::kUsage, "bad arguments to warpsan-lower");
  if (!list_passes && passes.empty() && ((batch == 0 ? host : device).empty() || output.empty()))
    fail(exit_status::kUsage, "warpsan-lower needs --host and -o, or --passes");
  if (!kernels.empty() && !host.empty()) fail(exit_status::kUsage, "--kernel takes the place of --host; give only one");

  return {.options = {.runtime_bitcode = runtime,
                      .runtime_library = beside_executable(argv[0], "../libwarpsan.so"),
                      .library_folders = {libraries.begin(), libraries.end()},
                      .host_optimisation = optimisation,
                      .architecture = architecture,
                      .relocatable = relocatable,
                      .debug = debug,
                      .processor = processor,
                      .warp_processor = warp_processor,
                      .prefers_warps = prefers_warps,
                      .kernel_timing = timing,
                      .batch = batch},
          .host_input = host,
          .device_input = device,
          .output = output.empty() ? "-" : output.getValue(),
          .passes = {passes.begin(), passes.end()},
          .kernels = {kernels.begin(), kernels.end()},
          .emit_ir = emit_ir || !passes.empty(),
          .list_passes = list_passes,
          .time_passes = time_passes};
}

void print_passes() {
  for (const Pass& pass : all_passes()) {
    const char* when = pass.when == Pass::When::with_debug      ? " (with --debug)"
                       : pass.when == Pass::When::without_debug ? " (without --debug)"
                                                                : "";
    llvm::outs() << llvm::formatv("{0,-26} {1}{2}\n", pass.name, pass.summary, when);
  }
  llvm::outs().flush();
}

// Null if there is no path.
std::unique_ptr<llvm::Module> load(const std::string& path, llvm::LLVMContext& context) {
  if (path.empty()) return nullptr;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, error, context);
  if (module == nullptr) {
    const std::string line = error.getLineNo() > 0 ? ":" + std::to_string(error.getLineNo()) : "";
    fail(exit_status::kUsage, path + line + ": " + error.getMessage().str());
  }
  return module;
}

void read_input(Compilation& unit, const Request& request, llvm::LLVMContext& context) {
  if (request.options.batch != 0) {
    Batch batch = load_batch(request.device_input, context, unit.options, unit.llvm_passes);
    unit.device = std::move(batch.module);
    unit.kernels = std::move(batch.kernels);
    return;
  }
  unit.host = load(request.host_input, context);
  unit.device = load(request.device_input, context);
  unit.host_view.kernels.insert(request.kernels.begin(), request.kernels.end());
}

void write_output(Compilation& unit, const Request& request) {
  std::error_code error;
  llvm::raw_fd_ostream output(request.output, error);
  if (error) fail(exit_status::kUsage, "cannot write '" + request.output + "': " + error.message());
  if (!request.emit_ir) return unit.llvm_passes.write_object(unit.host != nullptr ? *unit.host : *unit.device, output);
  for (const llvm::Module* module : {unit.host.get(), unit.device.get()}) {
    if (module == nullptr) continue;
    module->print(output, nullptr);
    output.flush();
    // After printing, so that malformed IR can be looked at.
    verify(*module);
  }
}

[[noreturn]] void compile(const Request& request) {
  llvm::LLVMContext context;
  Compilation unit{.options = request.options};
  const auto timed = [&](llvm::StringRef name, llvm::function_ref<void()> step) {
    const llvm::NamedRegionTimer timer(name, name, "passes", "warpsan-lower", request.time_passes);
    step();
  };
  timed("read", [&] { read_input(unit, request, context); });
  for (const Pass* pass : request.passes.empty() ? default_pipeline(unit) : named_pipeline(unit, request.passes))
    timed(pass->name, [&] { pass->run(unit); });
  timed("write", [&] { write_output(unit, request); });
  if (request.time_passes) llvm::TimerGroup::printAll(llvm::errs());
  std::_Exit(0);  // freeing the modules would only take time
}

void report_assertion(const FailedAssertion& assertion) {
  fail(exit_status::kInternal,
       llvm::formatv("{0}:{1}: '{2}' does not hold", assertion.file, assertion.line, assertion.condition));
}

}  // namespace
}  // namespace warpsan::compiler

int main(int argc, char** argv) {
  namespace compiler = warpsan::compiler;
  warpsan::set_assertion_handler(compiler::report_assertion);
  const compiler::Request request = compiler::parse_request(argc, argv);
  if (!request.list_passes) compiler::compile(request);
  compiler::print_passes();
}
