#include "emu/compiler/analysis/resource_limits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FormatVariadic.h>

#include "emu/abi/compile_flags.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"
#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {
namespace {

constexpr std::uint64_t kMostConstantBytes = 64 << 10;
constexpr std::uint64_t kMostParameterBytes = 32764;
constexpr std::uint64_t kMostStaticSharedBytes = 48 << 10;
constexpr std::uint64_t kMostSharedBytesOfHopper = 227 << 10;

std::uint64_t size_of_variable(const llvm::GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

[[noreturn]] void refuse_kernel(const llvm::Function& kernel, const std::string& fault) {
  const llvm::DISubprogram* source = kernel.getSubprogram();
  const std::string where =
      source != nullptr ? llvm::formatv(" ({0}:{1})", source->getFilename(), source->getLine()).str() : "";
  fail(exit_status::kDoesNotCompile,
       "kernel '" + plain_name(kernel.getName().rsplit(kDeviceSuffix).first) + "'" + where + " " + fault);
}

std::uint64_t shared_memory_limit(const llvm::Function& kernel) {
  return kernel.hasFnAttribute(compile_flag::kSpecificArchitecture) ? kMostSharedBytesOfHopper : kMostStaticSharedBytes;
}

bool is_only_written(llvm::Value& pointer) {
  return llvm::all_of(pointer.users(), [](llvm::User* user) {
    if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user)) return is_only_written(*user);
    const auto mark = Mark::from(user);
    return mark && mark->has(Mark::kWrite) && !mark->has(Mark::kVolatile);
  });
}

// nvcc drops a variable that is never read.
std::uint64_t static_shared_bytes_of(llvm::Function& kernel, Reach& reach) {
  llvm::SetVector<llvm::GlobalVariable*> variables;
  for (llvm::Function* function : reach.functions_of(kernel)) variables.set_union(reach.uses_of(*function).variables);
  std::uint64_t bytes = 0;
  for (llvm::GlobalVariable* variable : variables) {
    if (variable->getAddressSpace() == kSharedAddressSpace && !variable->isDeclaration() && !is_only_written(*variable))
      bytes += size_of_variable(*variable);
  }
  return bytes;
}

}  // namespace

void check_constant_memory(const llvm::Module& device) {
  const llvm::GlobalVariable* annotations = device.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return;
  // A variable has an annotation for each of its declarations.
  llvm::SmallPtrSet<const llvm::GlobalVariable*, 16> counted;
  std::uint64_t bytes = 0;
  for (const llvm::Use& each : annotations->getInitializer()->operands()) {
    const auto* entry = llvm::cast<llvm::User>(each.get());
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(entry->getOperand(0)->stripPointerCasts());
    llvm::StringRef name;
    if (variable != nullptr && llvm::getConstantStringInfo(entry->getOperand(1), name) && name == "warpsan.constant" &&
        counted.insert(variable).second) {
      bytes += size_of_variable(*variable);
    }
  }
  if (bytes <= kMostConstantBytes) return;
  fail(
      exit_status::kDoesNotCompile,
      llvm::formatv("{0} has {1:N} bytes of __constant__ variables, and CUDA allows {2:N}; make the largest __device__",
                    device.getSourceFileName(), bytes, kMostConstantBytes));
}

void check_parameter_bytes(const llvm::Function& kernel, std::uint64_t bytes) {
  if (bytes <= kMostParameterBytes) return;
  refuse_kernel(
      kernel,
      llvm::formatv("has {0:N} bytes of parameters, and CUDA allows {1:N}; pass a pointer to device memory instead",
                    bytes, kMostParameterBytes));
}

bool may_pass_shared_memory_limit(llvm::Function& kernel, Reach& reach) {
  return static_shared_bytes_of(kernel, reach) > shared_memory_limit(kernel);
}

void check_shared_memory(llvm::Function& kernel, Reach& reach) {
  if (!may_pass_shared_memory_limit(kernel, reach)) return;
  refuse_kernel(kernel,
                llvm::formatv("has {0:N} bytes of static shared memory, and CUDA allows {1:N}; for more, use extern "
                              "__shared__ and cudaFuncAttributeMaxDynamicSharedMemorySize",
                              static_shared_bytes_of(kernel, reach), shared_memory_limit(kernel)));
}

}  // namespace warpsan::compiler
