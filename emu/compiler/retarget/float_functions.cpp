#include "emu/compiler/retarget/float_functions.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <array>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

struct MathFunction {
  llvm::StringLiteral name;
  unsigned arguments;
};

// By emu::VectorMath.
constexpr std::array kMathFunctions = std::to_array<MathFunction>({
#define WARPSAN_VECTOR_MATH(name, arguments) {#name, sizeof #arguments - 1},
#include "emu/abi/vector_math.def"
});

// Null unless the call is to one of them for that type, as libm's function or as LLVM's intrinsic.
const MathFunction* math_function_called_by(const llvm::CallInst& call, llvm::Type::TypeID type) {
  const llvm::Function* callee = call.getCalledFunction();
  const auto has_type = [&](const llvm::Value* value) { return value->getType()->getTypeID() == type; };
  if (callee == nullptr || !callee->isDeclaration() || !has_type(&call) || !llvm::all_of(call.args(), has_type))
    return nullptr;
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name = name.rsplit('.').first;
  } else if (type == llvm::Type::FloatTyID && !name.consume_back("f")) {
    return nullptr;
  }
  const auto* found = llvm::find_if(
      kMathFunctions, [&](const MathFunction& each) { return each.name == name && each.arguments == call.arg_size(); });
  return found != kMathFunctions.end() ? found : nullptr;
}

}  // namespace

void widen_float_functions(llvm::Function& function) {
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
    const MathFunction* narrow = math_function_called_by(*call, llvm::Type::FloatTyID);
    if (narrow == nullptr) continue;
    Builder builder(call);
    llvm::Type* real = builder.getDoubleTy();
    const llvm::SmallVector<llvm::Type*> parameters(narrow->arguments, real);
    llvm::CallInst* wide = builder.CreateCall(
        function.getParent()->getOrInsertFunction(narrow->name, llvm::FunctionType::get(real, parameters, false)),
        llvm::map_to_vector(call->args(), [&](llvm::Value* argument) { return builder.CreateFPExt(argument, real); }));
    wide->setDoesNotAccessMemory();
    wide->setDoesNotThrow();
    wide->addFnAttr(llvm::Attribute::WillReturn);
    replace(*call, builder.CreateFPTrunc(wide, call->getType()));
  }
}

std::optional<emu::VectorMath> vector_math_for(const llvm::CallInst& call) {
  const MathFunction* function = math_function_called_by(call, llvm::Type::DoubleTyID);
  if (function == nullptr || !llvm::all_of(call.users(), llvm::IsaPred<llvm::FPTruncInst>)) return std::nullopt;
  return static_cast<emu::VectorMath>(function - kMathFunctions.begin());
}

}  // namespace warpsan::compiler
