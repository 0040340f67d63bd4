#include "emu/compiler/host/child_kernels.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <warpsan/api/device_requests.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// Clang annotates only the kernels that a file defines, but gives this attribute to the declared ones too.
constexpr llvm::StringLiteral kKernelAttribute = "uniform-work-group-size";

// Whether it is part of one of LLVM's own lists, such as that of the annotations.
bool is_bookkeeping(const llvm::User* user) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalValue>(user)) return variable->getName().starts_with("llvm.");
  return llvm::isa<llvm::Constant>(user) && llvm::all_of(user->users(), is_bookkeeping);
}

// A local array of pointers.
llvm::Value* list_pointers(Builder& builder, llvm::ArrayRef<llvm::Value*> pointers) {
  llvm::Type* type = llvm::ArrayType::get(builder.getPtrTy(), std::max<std::size_t>(pointers.size(), 1));
  llvm::Value* list = builder.CreateAlloca(type);
  for (const auto [i, pointer] : llvm::enumerate(pointers))
    builder.CreateStore(pointer, builder.CreateConstGEP2_32(type, list, 0, i));
  return list;
}

llvm::Function* make_device_stub(llvm::Function& kernel) {
  auto* stub = llvm::Function::Create(kernel.getFunctionType(), llvm::GlobalValue::InternalLinkage,
                                      "warpsan.launch." + kernel.getName(), kernel.getParent());
  stub->setAttributes(kernel.getAttributes().removeFnAttribute(kernel.getContext(), kKernelAttribute));
  Builder builder(llvm::BasicBlock::Create(kernel.getContext(), "", stub));
  std::vector<llvm::Value*> addresses;
  for (llvm::Argument& argument : stub->args()) {
    addresses.push_back(&argument);
    if (argument.hasByValAttr()) continue;
    addresses.back() = builder.CreateAlloca(argument.getType());
    builder.CreateStore(&argument, addresses.back());
  }
  static_assert(offsetof(device_runtime::KernelCall, arguments) == sizeof(void*));
  llvm::Value* called =
      list_pointers(builder, {builder.CreateGlobalString(kernel.getName(), ".str"), list_pointers(builder, addresses)});
  emit_call(builder, Builtin::device_runtime,
            {builder.getInt32(static_cast<unsigned>(device_runtime::Request::launch)), called});
  builder.CreateRetVoid();
  return stub;
}

// Gives a body to the headers' function from a stub's address to its kernel's symbol.
void define_symbol_finder(llvm::Function& finder, llvm::ArrayRef<llvm::Function*> kernels,
                          llvm::ArrayRef<llvm::Function*> stubs) {
  finder.setLinkage(llvm::GlobalValue::InternalLinkage);
  Builder builder(llvm::BasicBlock::Create(finder.getContext(), "", &finder));
  llvm::Value* symbol = llvm::ConstantPointerNull::get(builder.getPtrTy());
  for (const auto [kernel, stub] : llvm::zip_equal(kernels, stubs)) {
    if (!stub->hasAddressTaken()) continue;
    symbol = builder.CreateSelect(builder.CreateICmpEQ(finder.getArg(0), stub),
                                  builder.CreateGlobalString(kernel->getName(), ".str"), symbol);
  }
  builder.CreateRet(symbol);
}

// The runtime finds a kernel by name. This symbol is there so that the linker takes the kernel's file out of an
// archive, and says so if no file has it.
llvm::GlobalVariable& link_marker_of(llvm::Module& host, llvm::StringRef kernel) {
  return *llvm::cast<llvm::GlobalVariable>(
      host.getOrInsertGlobal((kernel + ".kernel" + kDeviceSuffix).str(), llvm::Type::getInt8Ty(host.getContext())));
}

void define_link_marker(llvm::GlobalVariable& marker) {
  marker.setInitializer(llvm::Constant::getNullValue(marker.getValueType()));
  marker.setLinkage(llvm::GlobalValue::WeakODRLinkage);
}

void register_children(llvm::Module& host, llvm::ArrayRef<llvm::Function*> children) {
  Builder builder(host.getContext());
  auto* constructor = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                             llvm::GlobalValue::InternalLinkage, "warpsan.register_children", host);
  builder.SetInsertPoint(llvm::BasicBlock::Create(host.getContext(), "", constructor));
  for (const llvm::Function* child : children) {
    emit_call(builder, Entry::register_child_kernel,
              {builder.CreateGlobalString(child->getName()), &link_marker_of(host, child->getName())});
  }
  builder.CreateRetVoid();
  // With the file's own kernels, before any constructor of the program.
  constexpr int kPriority = 101;
  llvm::appendToGlobalCtors(host, constructor, kPriority);
}

}  // namespace

void stub_child_kernels(llvm::Module& device, llvm::Module& host, HostView& view, bool relocatable) {
  // Without -rdc a launch stops the run before it gets to the stub, and a kernel's address is of no use.
  const auto needs_stub = [&](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return relocatable ? !is_bookkeeping(use.getUser()) : call != nullptr && call->isCallee(&use);
  };
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : device) {
    if (function.hasFnAttribute(kKernelAttribute)) kernels.push_back(&function);
  }
  std::vector<llvm::Function*> children;
  llvm::copy_if(kernels, std::back_inserter(children),
                [&](const llvm::Function* kernel) { return llvm::any_of(kernel->uses(), needs_stub); });
  std::vector<llvm::Function*> stubs;
  for (llvm::Function* child : children)
    child->replaceUsesWithIf(stubs.emplace_back(make_device_stub(*child)), needs_stub);
  if (llvm::Function* finder = device.getFunction(WARPSAN_FIND_KERNEL_SYMBOL))
    define_symbol_finder(*finder, children, stubs);
  if (!relocatable) return;

  // A kernel's record is found by its host stub's address. The marker stands in for a stub that the host lacks.
  for (const llvm::Function* child : children) {
    if (!child->isDeclaration() && view.kernels.insert(child->getName().str()).second)
      export_symbol(host, Side::host, child->getName(), &link_marker_of(host, child->getName()));
  }
  for (const llvm::Function* kernel : kernels) {
    if (!kernel->isDeclaration() && view.kernels.contains(kernel->getName().str()))
      define_link_marker(link_marker_of(host, kernel->getName()));
  }
  if (!children.empty()) register_children(host, children);
}

}  // namespace warpsan::compiler
