#include "emu/compiler/records/stamp.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <cstddef>

#include "emu/abi/stamp.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/records/record_builder.h"

namespace warpsan::compiler {
namespace {

// The runtime also has CUDA's API and wrappers of the C library, whose names are the same in every version.
bool may_differ_between_versions(llvm::StringRef symbol) {
  return symbol.contains("warpsan") || symbol.ends_with("_fcontext");
}

// Only what the runtime defines, so that a function that it lacks is still an error at link time and not a null
// pointer.
std::vector<llvm::GlobalValue*> imports_from_runtime(llvm::Module& module, const std::string& runtime_path) {
  auto file = llvm::object::ObjectFile::createObjectFile(runtime_path);
  if (!file) fail(exit_status::kInternal, runtime_path + ": " + llvm::toString(file.takeError()));
  std::vector<llvm::GlobalValue*> imports;
  for (const auto& symbol :
       llvm::cast<llvm::object::ELFObjectFileBase>(file->getBinary())->getDynamicSymbolIterators()) {
    const llvm::StringRef name = llvm::cantFail(symbol.getName());
    const bool is_defined = (llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) == 0;
    llvm::GlobalValue* value = is_defined && may_differ_between_versions(name) ? module.getNamedValue(name) : nullptr;
    if (value != nullptr && value->isDeclaration() && !value->use_empty()) imports.push_back(value);
  }
  return imports;
}

llvm::GlobalVariable* private_constant(llvm::Module& module, llvm::Constant* value, llvm::StringRef name) {
  return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value, name);
}

llvm::GlobalVariable* make_stamp(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  const llvm::StringRef hash(abi::kHash.data(), abi::kHash.size());
  llvm::Constant* source = llvm::ConstantDataArray::getString(context, module.getSourceFileName());
  auto* marker = new llvm::GlobalVariable(module, llvm::Type::getInt8Ty(context), true,
                                          llvm::GlobalValue::ExternalWeakLinkage, nullptr, abi::kMarkerPrefix + hash);
  llvm::Constant* stamp =
      lay_out(module,
              {{offsetof(abi::Stamp, hash), llvm::ConstantDataArray::getString(context, hash, false)},
               {offsetof(abi::Stamp, source), private_constant(module, source, "warpsan.source")},
               {offsetof(abi::Stamp, marker), marker}},
              sizeof(abi::Stamp));
  llvm::GlobalVariable* variable = private_constant(module, stamp, "warpsan.stamp");
  variable->setAlignment(llvm::Align::Of<abi::Stamp>());
  return variable;
}

}  // namespace

void stamp_module(llvm::Module& module, const Options& options) {
  const std::vector<llvm::GlobalValue*> imports = imports_from_runtime(module, options.runtime_library);
  if (imports.empty()) return;
  for (llvm::GlobalValue* value : imports) value->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);

  Builder builder(module.getContext());
  auto* constructor = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                             llvm::GlobalValue::InternalLinkage, "warpsan.check_stamp", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  builder.CreateCall(module.getOrInsertFunction(abi::kStampFunction, builder.getVoidTy(), builder.getPtrTy()),
                     make_stamp(module));
  builder.CreateRetVoid();
  // Programs' own priorities start at 101, as does the registration of any file's kernels.
  constexpr int kBeforeAllOthers = 100;
  llvm::appendToGlobalCtors(module, constructor, kBeforeAllOthers);
}

}  // namespace warpsan::compiler
