#include "emu/compiler/tables.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <cstdlib>

namespace warpsan::compiler {

using llvm::Constant;

namespace {

std::string without_template_arguments(llvm::StringRef name) {
  std::string result;
  int depth = 0;
  for (const char character : name) {
    const bool in_operator = depth == 0 && llvm::StringRef(result).rtrim("<>=-").ends_with("operator");
    if (character == '<' && !in_operator) {
      ++depth;
    } else if (character == '>' && depth > 0) {
      --depth;
    } else if (depth == 0) {
      result += character;
    }
  }
  return result;
}

std::string real_path(const std::string& path) {
  llvm::SmallString<256> real;
  return llvm::sys::fs::real_path(path, real) ? path : real.str().str();
}

}  // namespace

std::string plain_name(llvm::StringRef symbol) {
  std::string mangled = symbol.split('.').first.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str())) return mangled;
  std::size_t size = 0;
  char* name =
      demangler.isFunction() ? demangler.getFunctionName(nullptr, &size) : demangler.finishDemangle(nullptr, &size);
  if (name == nullptr) return mangled;
  std::string result = without_template_arguments(name);
  std::free(name);
  constexpr llvm::StringLiteral kAnonymous = "(anonymous namespace)::";
  for (auto at = result.find(kAnonymous); at != std::string::npos; at = result.find(kAnonymous)) {
    result.erase(at, kAnonymous.size());
  }
  return result;
}

std::string path_of(const llvm::DIFile* file) {
  if (file == nullptr) return {};
  llvm::SmallString<256> path(file->getFilename());
  if (!file->getDirectory().empty()) llvm::sys::fs::make_absolute(file->getDirectory(), path);
  llvm::sys::path::remove_dots(path);
  return path.str().str();
}

bool Tables::is_library(const llvm::DIFile* file) {
  if (file == nullptr) return true;
  const auto [entry, added] = library_files_.try_emplace(file, false);
  if (added) {
    const std::string path = real_path(path_of(file));
    entry->second = llvm::any_of(options_.library_folders,
                                 [&](const std::string& folder) { return path.starts_with(real_path(folder) + '/'); });
  }
  return entry->second;
}

Constant* Tables::integer(unsigned bits, std::uint64_t value) {
  return llvm::ConstantInt::get(llvm::IntegerType::get(module_.getContext(), bits), value);
}

Constant* Tables::or_null(Constant* pointer) {
  return pointer != nullptr ? pointer : llvm::ConstantPointerNull::get(llvm::PointerType::get(module_.getContext(), 0));
}

llvm::GlobalVariable* Tables::global(Constant* value, bool constant) {
  return new llvm::GlobalVariable(module_, value->getType(), constant, llvm::GlobalValue::PrivateLinkage, value);
}

llvm::GlobalVariable* Tables::record(llvm::ArrayRef<Constant*> fields, std::size_t expected_size, bool constant) {
  Constant* value = llvm::ConstantStruct::getAnon(fields);
  if (module_.getDataLayout().getTypeAllocSize(value->getType()) != expected_size) {
    fail(exit_status::kInternal, "a table's layout differs from the runtime's");
  }
  llvm::GlobalVariable* result = global(value, constant);
  result->setAlignment(llvm::Align(8));
  return result;
}

Constant* Tables::string(llvm::StringRef text) {
  Constant*& known = strings_[text];
  if (known == nullptr) {
    llvm::GlobalVariable* value = global(llvm::ConstantDataArray::getString(module_.getContext(), text), true);
    value->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    value->setAlignment(llvm::Align(1));
    known = value;
  }
  return known;
}

Constant* Tables::pointers(llvm::ArrayRef<Constant*> elements) {
  auto* type = llvm::ArrayType::get(llvm::PointerType::get(module_.getContext(), 0), elements.size());
  return global(llvm::ConstantArray::get(type, elements), true);
}

Constant* Tables::frame(llvm::StringRef function, const llvm::DIFile* file, unsigned line, unsigned column,
                        Constant* caller) {
  Constant* name = string(without_template_arguments(function));
  Constant*& known = frames_[{name, file, line, column, caller}];
  if (known == nullptr) {
    known = record({name, string(path_of(file)), or_null(caller), integer(32, line), integer(32, column),
                    integer(8, is_library(file) ? 1 : 0)},
                   sizeof(emu::Frame), true);
  }
  return known;
}

Constant* Tables::frame(const llvm::DILocation* location) {
  if (location == nullptr) return nullptr;
  if (Constant* known = frames_by_location_.lookup(location)) return known;
  const llvm::DISubprogram* function = location->getScope()->getSubprogram();
  const unsigned line = location->getLine() != 0 ? location->getLine() : function->getLine();
  Constant* result =
      frame(function->getName(), location->getFile(), line, location->getColumn(), frame(location->getInlinedAt()));
  frames_by_location_[location] = result;
  return result;
}

Constant* Tables::site(const llvm::Instruction& at, SiteTraits traits) {
  Constant* where = frame(at.getDebugLoc().get());
  if (const llvm::DISubprogram* function = at.getFunction()->getSubprogram(); where == nullptr && function != nullptr) {
    where = frame(function->getName(), function->getFile(), function->getLine());
  }
  Constant*& known = sites_[{kernel_, where, traits}];
  if (known != nullptr) return known;

  const std::size_t id = kernel_ != nullptr ? kernel_->sites.size() + 1 : 0;
  if (id >= emu::Site::kFirstSharedId) {
    fail(exit_status::kUnsupported,
         "kernel '" + plain_name(kernel_->symbol) + "' has more than 65,535 memory accesses");
  }
  known =
      record({or_null(where), integer(32, id), integer(32, traits.size), integer(8, static_cast<unsigned>(traits.kind)),
              integer(8, static_cast<unsigned>(traits.scope)), integer(8, traits.flags), integer(8, traits.alignment)},
             sizeof(emu::Site), kernel_ != nullptr);
  (kernel_ != nullptr ? kernel_->sites : unnumbered_sites_).push_back(known);
  return known;
}

llvm::GlobalVariable* Tables::variable(const VariableRecord& variable) {
  std::array<std::uint32_t, emu::Variable::kMaxRank> extents{};
  llvm::Type* element = variable.type;
  for (std::uint32_t& extent : extents) {
    if (!element->isArrayTy()) break;
    extent = element->getArrayNumElements();
    element = element->getArrayElementType();
  }
  const llvm::DataLayout& layout = module_.getDataLayout();
  return record(
      {string(variable.name), or_null(variable.declared), or_null(variable.address), or_null(variable.host_symbol),
       or_null(nullptr), integer(64, layout.getTypeAllocSize(variable.type)),
       integer(64, layout.getTypeAllocSize(element)), llvm::ConstantDataArray::get(module_.getContext(), extents),
       integer(32, variable.alignment), integer(32, 0), integer(8, static_cast<unsigned>(variable.space)),
       integer(8, variable.type->isArrayTy() ? 1 : 0), integer(8, variable.outside_kernels ? 1 : 0),
       integer(8, variable.literal ? 1 : 0)},
      sizeof(emu::Variable), false);
}

Constant* Tables::kernel(const KernelRecord& kernel) {
  const auto numbers = [&](const std::vector<std::uint32_t>& values) {
    return global(llvm::ConstantDataArray::get(module_.getContext(), values), true);
  };
  return record({string(plain_name(kernel.symbol)),
                 string(kernel.symbol),
                 or_null(kernel.declared),
                 or_null(kernel.host_stub),
                 or_null(kernel.entry),
                 numbers(kernel.parameter_offsets),
                 numbers(kernel.parameter_sizes),
                 pointers(kernel.shared_variables),
                 pointers(kernel.sites),
                 integer(64, kernel.static_shared_bytes),
                 integer(64, kernel.local_bytes),
                 integer(64, kernel.frame_bytes),
                 integer(32, kernel.parameter_sizes.size()),
                 integer(32, kernel.parameter_bytes),
                 integer(32, kernel.shared_variables.size()),
                 integer(32, kernel.sites.size()),
                 integer(32, kernel.max_threads),
                 integer(32, kernel.traits),
                 integer(32, options_.architecture),
                 or_null(kernel.is_idle)},
                sizeof(emu::Kernel), true);
}

void Tables::register_module(llvm::ArrayRef<Constant*> kernels, llvm::ArrayRef<Constant*> variables) {
  Constant* table = record(
      {integer(32, emu::Module::kVersion), integer(32, kernels.size()), integer(32, variables.size()),
       integer(32, unnumbered_sites_.size()), pointers(kernels), pointers(variables), pointers(unnumbered_sites_)},
      sizeof(emu::Module), true);
  llvm::IRBuilder<> builder(module_.getContext());
  auto* constructor = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                             llvm::GlobalValue::InternalLinkage, "warpsan.register", module_);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", constructor));
  builder.CreateCall(module_.getOrInsertFunction("__warpsan_register_module", builder.getVoidTy(), builder.getPtrTy()),
                     table);
  builder.CreateRetVoid();
  // Before any constructor of the program, which may launch a kernel.
  llvm::appendToGlobalCtors(module_, constructor, 101);
}

}  // namespace warpsan::compiler
