// Emits the records of emu/abi/records.h into a module. Equal strings, frames and sites are emitted only once.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "emu/abi/records.h"
#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

// The fields of an emu::Site other than its place and its id.
struct SiteTraits {
  emu::SiteKind kind = emu::SiteKind::other;
  std::uint32_t size = 0;
  Scope scope = Scope::thread;
  std::uint8_t flags = 0;
  std::uint8_t alignment = 1;
  emu::SiteForm form = emu::SiteForm::ordinary;  // unless the instruction has one; see form_of()
  llvm::Constant* local_name = nullptr;          // if set, the site is that of an emu::LocalDeclaration
  auto operator<=>(const SiteTraits&) const = default;
};

// What an emu::Variable is made from.
struct VariableRecord {
  std::string name, symbol;
  llvm::Constant* declared = nullptr;
  llvm::Constant* address = nullptr;
  llvm::Constant* host_symbol = nullptr;
  llvm::Type* type = nullptr;
  std::uint32_t alignment = 1;
  Space space = Space::local;
  bool outside_kernels = false;
  bool literal = false;
};

// A name in the source, and where it is declared.
struct Declaration {
  std::string name;
  const llvm::DIFile* file = nullptr;  // null if there is no such declaration
  unsigned line = 0;
};

// The bitcode from which a module's deferred kernels will be compiled.
struct DeferredCode {
  llvm::SmallVector<char, 0> bitcode;  // empty if no kernel is deferred
  std::string digest;
};

// What an emu::WarpCode is made from.
struct WarpRecord {
  llvm::Function* entry = nullptr;  // until the pass vectorise, a copy of the kernel for one lane
  std::uint64_t stack_bytes = 0, interleaved_bytes = 0, local_bytes = 0, frame_bytes = 0;
};

// What an emu::WriteSet is made from.
struct WriteSetRecord {
  std::vector<std::uint32_t> parameter_offsets;
  bool has_variables = false, has_everything = true;
};

// What an emu::Kernel is made from. Several passes each fill in a part.
struct KernelRecord {
  std::string symbol;
  Declaration declared, functor;
  llvm::Constant* host_stub = nullptr;
  llvm::Function* entry = nullptr;
  llvm::Function* is_idle = nullptr;
  WarpRecord warps;
  WriteSetRecord writes;
  std::vector<std::uint32_t> parameter_offsets, parameter_sizes;
  std::vector<llvm::Constant*> shared_variables, sites;
  std::uint64_t static_shared_bytes = 0, local_bytes = 0, frame_bytes = 0;
  std::uint32_t parameter_bytes = 0, max_threads = 0, traits = 0, batch = 0;
  std::optional<std::array<std::uint32_t, 3>> cluster;  // from __cluster_dims__; zeros if it has no arguments
  bool waits_first = false;
};

class Tables {
 public:
  Tables(llvm::Module& module, const Options& options) : module_(module), options_(options) {}

  [[nodiscard]] const Options& options() const { return options_; }

  // Whether the file is in one of the options' library folders, or is not known.
  [[nodiscard]] bool is_library(const llvm::DIFile* file);

  llvm::Constant* string(llvm::StringRef text);
  llvm::Constant* frame(const llvm::DILocation* location);
  llvm::Constant* frame(llvm::StringRef function, const llvm::DIFile* file, unsigned line, unsigned column = 0,
                        llvm::Constant* caller = nullptr);

  // Sites made until the next call belong to `kernel`. Null means that the runtime numbers them.
  void number_sites_for(KernelRecord* kernel) { kernel_ = kernel; }
  llvm::Constant* site(const llvm::Instruction& at, SiteTraits traits = {});

  llvm::GlobalVariable* variable(const VariableRecord& record);
  llvm::Constant* kernel(const KernelRecord& record);
  // Adds the Module. A constructor registers it with the runtime, unless it is a batch, which the runtime looks up.
  void register_module(llvm::ArrayRef<llvm::Constant*> kernels, llvm::ArrayRef<llvm::Constant*> variables,
                       const DeferredCode& deferred);

 private:
  llvm::Constant* declared_at(const Declaration& declaration);
  llvm::Constant* code_of(const KernelRecord& kernel);
  llvm::Constant* numbers(llvm::ArrayRef<std::uint32_t> values);
  llvm::Constant* pointers(llvm::ArrayRef<llvm::Constant*> elements);
  llvm::GlobalVariable* global(llvm::Constant* value, bool constant);
  llvm::GlobalVariable* record(llvm::Constant* value, bool constant);

  llvm::Module& module_;
  const Options& options_;
  KernelRecord* kernel_ = nullptr;
  llvm::StringMap<llvm::Constant*> strings_;
  llvm::DenseMap<const llvm::DIFile*, bool> library_files_;
  llvm::DenseMap<const llvm::DILocation*, llvm::Constant*> frames_by_location_;
  std::map<std::tuple<llvm::Constant*, const llvm::DIFile*, unsigned, unsigned, llvm::Constant*>, llvm::Constant*>
      frames_;
  std::map<std::tuple<KernelRecord*, llvm::Constant*, SiteTraits>, llvm::Constant*> sites_;
  std::vector<llvm::Constant*> unnumbered_sites_;
};

}  // namespace warpsan::compiler
