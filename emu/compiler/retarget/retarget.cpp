#include "emu/compiler/retarget/retarget.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "emu/compiler/analysis/resource_limits.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"
#include "emu/compiler/ir/mbarrier_init.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {

using llvm::Attribute;

namespace {

// Each of these promises the optimiser something that a faulty program breaks.
llvm::AttributeMask promises() {
  llvm::AttributeMask mask;
  for (const auto kind : {Attribute::NoAlias, Attribute::NonNull, Attribute::NoUndef, Attribute::Dereferenceable,
                          Attribute::DereferenceableOrNull, Attribute::Writable, Attribute::DeadOnUnwind,
                          Attribute::Range, Attribute::NoFPClass}) {
    mask.addAttribute(kind);
  }
  return mask;
}

template <class FunctionOrCall>
void drop_promises(FunctionOrCall& target) {
  static const llvm::AttributeMask kMask = promises();
  for (unsigned i = 0; i < target.arg_size(); ++i) {
    target.removeParamAttrs(i, kMask);
    if (!target.getAttributes().hasParamAttr(i, Attribute::ByVal)) target.removeParamAttr(i, Attribute::Alignment);
  }
  target.removeRetAttrs(kMask);
  target.removeRetAttr(Attribute::Alignment);
  target.removeFnAttr(Attribute::Convergent);
}

void retarget_function(llvm::Function& function, const Options& options, const LlvmPasses& passes) {
  drop_promises(function);
  passes.retarget(function);
  if (function.isDeclaration()) return;
  for (const auto kind : {Attribute::OptimizeNone, Attribute::NoInline, Attribute::AlwaysInline, Attribute::Memory,
                          Attribute::MustProgress, Attribute::WillReturn}) {
    function.removeFnAttr(kind);
  }
  if (!options.debug) function.removeFnAttr("frame-pointer");
  function.addFnAttr(Attribute::NullPointerIsValid);
  function.setUWTableKind(llvm::UWTableKind::Async);
  function.setSection(kDeviceSection);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const emu::SiteForm form = form_of(instruction);
    instruction.dropUnknownNonDebugMetadata(instruction.getContext().getMDKindID(kMbarrierInitNote));
    // Among these is nsw, with which the optimiser would widen an index that overflows.
    instruction.dropPoisonGeneratingAnnotations();
    set_form(instruction, form);
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call)) {
      drop_promises(*call);
      if (!is_pure_library_function(callee_name(call)) && !is_call_to(call, Marker::flush)) {
        call->removeFnAttr(Attribute::Memory);
        call->removeFnAttr(Attribute::WillReturn);
      }
    }
  }
}

// Gives a symbol of the program the device suffix, and makes it private unless another file may need it.
void rename_symbol(llvm::GlobalValue& value, bool relocatable) {
  const llvm::StringRef name = value.getName();
  if (name.starts_with("llvm.") || name == Callee(Marker::flush).symbol || name == Callee(Marker::accumulator).symbol)
    return;
  if (value.isDeclaration() &&
      (is_our_symbol(name) || name == Callee(Builtin::print).symbol || is_pure_library_function(name))) {
    return;
  }
  value.setName(name + kDeviceSuffix);
  if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&value)) object->setComdat(nullptr);
  if (value.isDeclaration() || value.hasLocalLinkage()) return;
  // An inline function may be private, but all translation units must agree on an inline variable.
  const bool shared = relocatable && (!value.isDiscardableIfUnused() || llvm::isa<llvm::GlobalVariable>(value));
  if (!shared || value.getAddressSpace() == kSharedAddressSpace) value.setLinkage(llvm::GlobalValue::InternalLinkage);
}

std::map<const llvm::Function*, unsigned> take_launch_bounds(llvm::Module& module) {
  std::map<const llvm::Function*, unsigned> bounds;
  if (const llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations")) {
    for (const llvm::MDNode* node : annotations->operands()) {
      for (unsigned i = 1; i + 1 < node->getNumOperands(); i += 2) {
        const auto* key = llvm::dyn_cast<llvm::MDString>(node->getOperand(i));
        if (key == nullptr || key->getString() != "maxntidx") continue;
        bounds[llvm::mdconst::dyn_extract_or_null<llvm::Function>(node->getOperand(0))] =
            llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(i + 1))->getZExtValue();
      }
    }
  }
  return bounds;
}

// The arguments of __cluster_dims__, which are null if there are none. Those that are left out are 1.
std::array<std::uint32_t, 3> cluster_shape_from(const llvm::GlobalVariable* arguments) {
  if (arguments == nullptr) return {};
  std::array<std::uint32_t, 3> shape = {1, 1, 1};
  for (unsigned axis = 0; axis < shape.size(); ++axis) {
    const llvm::Constant* extent = arguments->getInitializer()->getAggregateElement(axis);
    if (const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(extent)) shape[axis] = number->getZExtValue();
  }
  return shape;
}

using ClusterShapes = std::map<const llvm::Function*, std::array<std::uint32_t, 3>>;

// The headers mark a function that cannot be emulated with annotate("warpsan.unsupported", "what it needs").
// See kThreadsOnlyAttribute for another annotation. The third is __cluster_dims__.
ClusterShapes apply_annotations(llvm::Module& module) {
  ClusterShapes clusters;
  const llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return clusters;
  for (const llvm::Use& each : annotations->getInitializer()->operands()) {
    const auto* entry = llvm::cast<llvm::User>(each.get());
    auto* function = llvm::dyn_cast<llvm::Function>(entry->getOperand(0)->stripPointerCasts());
    auto* arguments = llvm::dyn_cast<llvm::GlobalVariable>(entry->getOperand(4)->stripPointerCasts());
    llvm::StringRef name;
    if (function == nullptr || function->isDeclaration() || !llvm::getConstantStringInfo(entry->getOperand(1), name))
      continue;
    if (name == kThreadsOnlyAttribute) function->addFnAttr(kThreadsOnlyAttribute);
    if (name == "warpsan.cluster_dims") clusters[function] = cluster_shape_from(arguments);
    if (name != "warpsan.unsupported" || arguments == nullptr) continue;
    Builder builder(module.getContext());
    builder.SetInsertPointPastAllocas(function);
    emit_call(builder, Builtin::unsupported, arguments->getInitializer()->getOperand(0));
  }
  return clusters;
}

void drop_gpu_metadata(llvm::Module& module) {
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) {
    if (node.getName() != "llvm.dbg.cu") node.eraseFromParent();
  }
  for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (llvm::GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
}

using Parameters = llvm::SmallPtrSet<const llvm::Argument*, 16>;

Parameters restrict_parameters(const llvm::Module& module) {
  Parameters found;
  for (const llvm::Function& function : module) {
    for (const llvm::Argument& argument : function.args()) {
      if (argument.hasNoAliasAttr()) found.insert(&argument);
    }
  }
  return found;
}

// Some libraries leave __grid_constant__ out when they see clang, and their tensor maps would then be in local memory.
// No thread can change a const struct, so one that is aligned as if it held a map is taken to have the attribute. A map
// that is a parameter by itself is not: there it has been forgotten.
bool is_const_holder_of_tensor_map(llvm::Argument& parameter) {
  constexpr std::uint64_t kTensorMapAlignment = 64;
  if (!parameter.hasByValAttr() || parameter.getParamAlign().valueOrOne() < kTensorMapAlignment) return false;
  const auto declarations = llvm::findDVRDeclares(&parameter);
  const llvm::DIType* type = declarations.empty() ? nullptr : declarations.front()->getVariable()->getType();
  bool is_const = false;
  for (const llvm::DIDerivedType* alias = nullptr;
       (alias = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) != nullptr; type = alias->getBaseType())
    is_const |= alias->getTag() == llvm::dwarf::DW_TAG_const_type;
  return is_const && type != nullptr && type->getName() != "CUtensorMap_st";
}

// The structs among the parameters that are __grid_constant__. It removes the annotations, also those of scalars.
Parameters take_grid_constants(llvm::Module& module) {
  Parameters found;
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::var_annotation) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      llvm::StringRef name;
      if (!llvm::getConstantStringInfo(user->getOperand(1), name) || name != "warpsan.grid_constant") continue;
      if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(user->getOperand(0))) found.insert(parameter);
      llvm::cast<llvm::Instruction>(user)->eraseFromParent();
    }
  }
  return found;
}

// Moves the kernel's body into a function that takes the parameter buffer.
void make_entry(llvm::Function& kernel, KernelRecord& record, const Parameters& restricted,
                const Parameters& grid_constants) {
  llvm::Module& module = *kernel.getParent();
  const llvm::DataLayout& layout = module.getDataLayout();
  Builder builder(module.getContext());
  auto* entry = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                                       llvm::GlobalValue::ExternalLinkage, "", module);
  entry->addFnAttrs(llvm::AttrBuilder(module.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->setSection(kDeviceSection);
  entry->setSubprogram(kernel.getSubprogram());
  entry->takeName(&kernel);
  entry->splice(entry->begin(), &kernel);

  builder.SetInsertPointPastAllocas(entry);
  builder.SetCurrentDebugLocation({});
  bool uses_buffer_in_place = false;
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const llvm::Align alignment =
        argument.hasByValAttr() ? argument.getParamAlign().valueOrOne() : layout.getABITypeAlign(type);
    const std::uint32_t offset = llvm::alignTo(record.parameter_bytes, alignment);
    const std::uint32_t size = layout.getTypeAllocSize(type);
    record.parameter_offsets.push_back(offset);
    record.parameter_sizes.push_back(size);
    record.parameter_bytes = offset + size;

    llvm::Value* source = builder.CreateConstGEP1_32(builder.getInt8Ty(), entry->getArg(0), offset);
    if (argument.hasByValAttr() && (grid_constants.contains(&argument) || is_const_holder_of_tensor_map(argument))) {
      argument.replaceAllUsesWith(source);
      uses_buffer_in_place = true;
    } else if (argument.hasByValAttr()) {
      auto* copy = new llvm::AllocaInst(type, 0, nullptr, alignment, "", entry->getEntryBlock().begin());
      builder.CreateMemCpy(copy, alignment, source, llvm::Align(1), size);
      argument.replaceAllUsesWith(copy);
    } else {
      llvm::LoadInst* value = builder.CreateAlignedLoad(type, source, llvm::Align(1));
      if (restricted.contains(&argument)) set_form(*value, emu::SiteForm::restrict_parameter);
      argument.replaceAllUsesWith(value);
    }
  }
  // From this, later passes can tell which accesses stay inside the buffer.
  if (uses_buffer_in_place) entry->addDereferenceableParamAttr(0, record.parameter_bytes);
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  record.entry = entry;
  check_parameter_bytes(*entry, record.parameter_bytes);
}

}  // namespace

std::vector<KernelRecord> retarget_device_module(llvm::Module& module, const HostView& host, const Options& options,
                                                 const LlvmPasses& passes) {
  const auto launch_bounds = take_launch_bounds(module);
  const Parameters restricted = restrict_parameters(module);
  const Parameters grid_constants = take_grid_constants(module);
  const ClusterShapes clusters = apply_annotations(module);
  drop_gpu_metadata(module);
  passes.retarget(module);
  for (llvm::GlobalValue& value : module.global_values()) rename_symbol(value, options.relocatable);
  for (llvm::Function& function : module) {
    if (!function.isIntrinsic()) retarget_function(function, options, passes);
  }

  std::vector<KernelRecord> kernels;
  for (const std::string& symbol : host.kernels) {
    KernelRecord& record = kernels.emplace_back();
    record.symbol = symbol;
    llvm::Function* kernel = module.getFunction(symbol + kDeviceSuffix.str());
    if (kernel != nullptr && !kernel->isDeclaration()) {
      if (const auto bound = launch_bounds.find(kernel); bound != launch_bounds.end())
        record.max_threads = bound->second;
      if (const auto shape = clusters.find(kernel); shape != clusters.end()) record.cluster = shape->second;
      if (const llvm::DISubprogram* source = kernel->getSubprogram())
        record.declared = {source->getName().str(), source->getFile(), source->getLine()};
      make_entry(*kernel, record, restricted, grid_constants);
    } else if (llvm::StringRef(symbol).contains("Ul")) {
      // Lambdas are numbered in order, so the launches around this one may be bound to the wrong kernels.
      fail(exit_status::kDoesNotCompile,
           "kernel '" + plain_name(symbol) +
               "' is launched with a lambda that the device side does not see; a lambda, or its "
               "launch, must not depend on __CUDA_ARCH__");
    }
  }
  // These must survive until the tables refer to them.
  for (const std::string& symbol : host.variables) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(symbol + kDeviceSuffix.str());
    if (variable != nullptr) llvm::appendToCompilerUsed(module, variable);
  }
  return kernels;
}

}  // namespace warpsan::compiler
