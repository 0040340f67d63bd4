#include "emu/compiler/records/binding.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Linker/Linker.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kImport = "warpsan.import.";
constexpr llvm::StringLiteral kExport = "warpsan.export.";
// On the import that stands for a managed variable: the host symbol by which other translation units know it.
constexpr llvm::StringLiteral kPublicName = "warpsan-public-name";

std::string key(Side from, llvm::StringRef name) { return (from == Side::host ? "host." : "device.") + name.str(); }

std::string string_at(const llvm::Value* pointer) {
  llvm::StringRef text;
  llvm::getConstantStringInfo(pointer, text);
  return text.str();
}

std::set<const llvm::Value*> take_managed_annotations(llvm::Module& host) {
  std::set<const llvm::Value*> managed;
  if (llvm::GlobalVariable* annotations = host.getNamedGlobal("llvm.global.annotations")) {
    for (const llvm::Use& each : annotations->getInitializer()->operands()) {
      const auto* entry = llvm::cast<llvm::User>(each.get());
      if (string_at(entry->getOperand(1)) == "warpsan.managed")
        managed.insert(entry->getOperand(0)->stripPointerCasts());
    }
    annotations->eraseFromParent();
  }
  return managed;
}

void share_managed_variable(llvm::Module& host, llvm::GlobalVariable& shadow, const std::string& name) {
  auto* import = llvm::cast<llvm::GlobalVariable>(import_symbol(host, Side::device, name));
  if (shadow.hasExternalLinkage()) import->addAttribute(kPublicName, shadow.getName());
  shadow.replaceAllUsesWith(import);
  shadow.eraseFromParent();
}

void remove_constructor(llvm::Module& module, llvm::StringRef name) {
  llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  llvm::Function* constructor = module.getFunction(name);
  if (list == nullptr || constructor == nullptr) return;
  std::vector<llvm::Constant*> kept;
  for (const llvm::Use& each : list->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(each.get());
    if (entry->getOperand(1) != constructor) kept.push_back(entry);
  }
  auto* type = llvm::ArrayType::get(list->getValueType()->getArrayElementType(), kept.size());
  list->eraseFromParent();
  if (kept.empty()) return;
  auto* rebuilt = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal("llvm.global_ctors", type));
  rebuilt->setLinkage(llvm::GlobalValue::AppendingLinkage);
  rebuilt->setInitializer(llvm::ConstantArray::get(type, kept));
}

}  // namespace

void export_symbol(llvm::Module& module, Side from, llvm::StringRef name, llvm::Constant* value) {
  auto* holder = module.getOrInsertGlobal(kExport.str() + key(from, name), value->getType());
  llvm::cast<llvm::GlobalVariable>(holder)->setInitializer(value);
}

llvm::Constant* import_symbol(llvm::Module& module, Side from, llvm::StringRef name) {
  // An array of unknown size, so that the optimiser assumes nothing about it.
  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0);
  return module.getOrInsertGlobal(kImport.str() + key(from, name), type);
}

HostView take_registrations(llvm::Module& host) {
  HostView view;
  const std::set<const llvm::Value*> managed = take_managed_annotations(host);
  if (llvm::Function* registration = host.getFunction("__cuda_register_globals")) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*registration)) {
      const bool is_kernel = callee_name(call) == "__cudaRegisterFunction";
      if (!is_kernel && callee_name(call) != "__cudaRegisterVar") continue;
      auto* symbol = llvm::cast<llvm::GlobalValue>(call->getArgOperand(1));
      const std::string name = string_at(call->getArgOperand(2));
      (is_kernel ? view.kernels : view.variables).insert(name);
      export_symbol(host, Side::host, name, symbol);
      if (managed.contains(symbol)) {
        view.managed.insert(name);
        share_managed_variable(host, *llvm::cast<llvm::GlobalVariable>(symbol), name);
      }
    }
    registration->deleteBody();
  }
  remove_constructor(host, "__cuda_module_ctor");
  // With relocatable device code, the wrapper has a public alias that would keep it alive.
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(host.aliases())) {
    if (alias.getName().starts_with("__fatbinwrap")) alias.eraseFromParent();
  }
  return view;
}

void define_extern_variables(llvm::Module& device, llvm::Module& host) {
  const auto define = [](llvm::GlobalVariable& variable) {
    variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    variable.setConstant(false);
  };
  for (llvm::GlobalVariable& variable : device.globals()) {
    llvm::Type* type = variable.getValueType();
    const bool has_memory_space =
        llvm::is_contained({kGlobalAddressSpace, kConstantAddressSpace}, variable.getAddressSpace());
    if (!variable.isDeclaration() || !has_memory_space || !type->isSized() || type->isEmptyTy()) continue;
    define(variable);
    llvm::GlobalVariable* shadow = host.getNamedGlobal(variable.getName());
    if (shadow != nullptr && shadow->isDeclaration()) define(*shadow);
  }
}

void link_sides(llvm::Module& host, std::unique_ptr<llvm::Module> device) {
  if (llvm::Linker::linkModules(host, std::move(device))) fail(exit_status::kInternal, "cannot link the device side");
  std::vector<llvm::GlobalVariable*> spent;
  for (llvm::GlobalVariable& global : host.globals()) {
    llvm::StringRef name = global.getName();
    if (name.starts_with(kExport)) spent.push_back(&global);
    if (!name.consume_front(kImport)) continue;
    llvm::GlobalVariable* holder = host.getNamedGlobal((kExport + name).str());
    if (holder == nullptr)
      fail(exit_status::kDoesNotCompile, "'" + name.str() + "' is defined on only one side of __CUDA_ARCH__");
    llvm::Constant* value = holder->getInitializer();
    if (global.hasAttribute(kPublicName)) {
      llvm::GlobalAlias::create(global.getAttribute(kPublicName).getValueAsString(),
                                llvm::cast<llvm::GlobalValue>(value))
          ->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
    global.replaceAllUsesWith(value);
    spent.push_back(&global);
  }
  for (llvm::GlobalVariable* global : spent) global->eraseFromParent();
}

}  // namespace warpsan::compiler
