#include "emu/compiler/ir/device_code.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

std::vector<llvm::Function*> device_functions(llvm::Module& module) {
  std::vector<llvm::Function*> functions = definitions_of(module);
  llvm::erase_if(functions, [](const llvm::Function* each) { return each->getSection() != kDeviceSection; });
  return functions;
}

bool calls_device_function(const llvm::CallInst& call) {
  return callee_name(&call).empty() || callee_name(&call).contains(kDeviceSuffix);
}

bool is_pure_library_function(llvm::StringRef name) {
  static const llvm::StringSet<> kMath = {
      "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "erf",
      "erfc", "exp", "exp10", "exp2", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "hypot", "ilogb",
      "j0", "j1", "jn", "ldexp", "lgamma", "llrint", "llround", "log", "log10", "log1p", "log2", "logb", "lrint",
      "lround", "nearbyint", "nextafter", "pow", "remainder", "rint", "round", "scalbln", "scalbn", "sin", "sinh",
      "sqrt", "tan", "tanh", "tgamma", "trunc", "y0", "y1", "yn",
      // These four also store a second result, which callers point at a local.
      "frexp", "modf", "remquo", "sincos"};
  return is_math_symbol(name) || kMath.contains(name) || (name.ends_with("f") && kMath.contains(name.drop_back()));
}

std::optional<unsigned> index_read_by(const llvm::Value* value) {
  if (!is_call_to(value, Builtin::index)) return std::nullopt;
  const auto* which = llvm::dyn_cast<llvm::ConstantInt>(llvm::cast<llvm::CallBase>(value)->getArgOperand(0));
  return which != nullptr ? std::optional<unsigned>(which->getZExtValue()) : std::nullopt;
}

bool is_literal(const llvm::Value* value) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(value);
  return global != nullptr && global->isConstant() && global->hasDefinitiveInitializer();
}

void drop_value_records(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) {
      auto* variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record);
      const auto* local = variable != nullptr && variable->isDbgDeclare()
                              ? llvm::dyn_cast_or_null<llvm::AllocaInst>(variable->getAddress())
                              : nullptr;
      if (local == nullptr || !local->getAllocatedType()->isAggregateType()) record.eraseFromParent();
    }
  }
}

}  // namespace warpsan::compiler
