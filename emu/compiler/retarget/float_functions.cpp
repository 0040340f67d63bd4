#include "emu/compiler/retarget/float_functions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// None unless the call is to one that libmvec has, for that type, as libm's function or as LLVM's intrinsic.
std::optional<llvm::StringRef> math_function_called_by(const llvm::CallInst& call, llvm::Type::TypeID type) {
  static const llvm::StringSet<> kUnary = {"acos",  "acosh", "asin", "asinh", "atan",  "atanh", "cbrt",  "cos",
                                           "cosh",  "erf",   "erfc", "exp",   "exp10", "exp2",  "expm1", "log",
                                           "log10", "log1p", "log2", "sin",   "sinh",  "tan",   "tanh"};
  static const llvm::StringSet<> kBinary = {"atan2", "hypot", "pow"};
  const llvm::Function* callee = call.getCalledFunction();
  const auto has_type = [&](const llvm::Value* value) { return value->getType()->getTypeID() == type; };
  if (callee == nullptr || !callee->isDeclaration() || !has_type(&call) || !llvm::all_of(call.args(), has_type))
    return std::nullopt;
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name = name.rsplit('.').first;
  } else if (type == llvm::Type::FloatTyID && !name.consume_back("f")) {
    return std::nullopt;
  }
  const bool is_known =
      (call.arg_size() == 1 && kUnary.contains(name)) || (call.arg_size() == 2 && kBinary.contains(name));
  return is_known ? std::optional(name) : std::nullopt;
}

}  // namespace

void widen_float_functions(llvm::Function& function) {
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
    const std::optional<llvm::StringRef> name = math_function_called_by(*call, llvm::Type::FloatTyID);
    if (!name) continue;
    Builder builder(call);
    llvm::Type* real = builder.getDoubleTy();
    const llvm::SmallVector<llvm::Type*> parameters(call->arg_size(), real);
    llvm::CallInst* wide = builder.CreateCall(
        function.getParent()->getOrInsertFunction(*name, llvm::FunctionType::get(real, parameters, false)),
        llvm::map_to_vector(call->args(), [&](llvm::Value* argument) { return builder.CreateFPExt(argument, real); }));
    wide->setDoesNotAccessMemory();
    wide->setDoesNotThrow();
    wide->addFnAttr(llvm::Attribute::WillReturn);
    replace(*call, builder.CreateFPTrunc(wide, call->getType()));
  }
}

std::optional<llvm::StringRef> vector_math_for(const llvm::CallInst& call) {
  if (!llvm::all_of(call.users(), llvm::IsaPred<llvm::FPTruncInst>)) return std::nullopt;
  return math_function_called_by(call, llvm::Type::DoubleTyID);
}

}  // namespace warpsan::compiler
