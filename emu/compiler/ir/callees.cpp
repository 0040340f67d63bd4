#include "emu/compiler/ir/callees.h"

#include <llvm/ADT/StringMap.h>
#include <warpsan/math_calls.h>

#include <array>
#include <type_traits>

#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"

// Only the builtins' signatures are wanted here.
#define WARPSAN_BUILTIN extern "C"
#include <warpsan/builtins.h>

namespace warpsan::compiler {
namespace {

// The type that clang gives a parameter or result of type T on x86-64.
template <class T>
llvm::Type* llvm_type(llvm::LLVMContext& context) {
  if constexpr (std::is_void_v<T>) {
    return llvm::Type::getVoidTy(context);
  } else if constexpr (std::is_pointer_v<T>) {
    return llvm::PointerType::get(context, 0);
  } else if constexpr (std::is_same_v<T, float>) {
    return llvm::Type::getFloatTy(context);
  } else if constexpr (std::is_same_v<T, double>) {
    return llvm::Type::getDoubleTy(context);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return llvm::Type::getIntNTy(context, std::is_same_v<T, bool> ? 1 : 8 * sizeof(T));
  } else {
    // A struct is returned in two registers, if each of its two fields has an eight-byte word to itself.
    const auto [first, second] = T{};
    using First = std::remove_const_t<decltype(first)>;
    using Second = std::remove_const_t<decltype(second)>;
    static_assert(sizeof(T) == 16 && alignof(First) == 8, "a result must be a scalar, or a word and another scalar");
    using StoredSecond = std::conditional_t<std::is_same_v<Second, bool>, std::uint8_t, Second>;
    return llvm::StructType::get(llvm_type<First>(context), llvm_type<StoredSecond>(context));
  }
}

template <class Result, class... Parameters>
constexpr Callee::TypeMaker type_maker(Result (* /*function*/)(Parameters...)) {
  static_assert((std::is_scalar_v<Parameters> && ...), "pass a struct by its address, or field by field");
  return [](llvm::LLVMContext& context) {
    const std::array<llvm::Type*, sizeof...(Parameters)> parameters = {llvm_type<Parameters>(context)...};
    return llvm::FunctionType::get(llvm_type<Result>(context), parameters, false);
  };
}

template <class Signature>
constexpr Callee callee_with(llvm::StringRef symbol) {
  return {symbol, type_maker(static_cast<Signature*>(nullptr))};
}

struct EntryRow {
  Callee callee;
  emu::EntryKind kind;
};

struct BuiltinRow {
  Callee callee;
  Entry entry;
};

// Each of these tables is in the order of its enumeration.

constexpr std::array kEntryRows = {
#define WARPSAN_ENTRY_POINT(kind, result, name, parameters) \
  EntryRow{callee_with<decltype(emu::__warpsan_##name)>("__warpsan_" #name), emu::EntryKind::kind},
#include "emu/abi/entry_points.def"
};

constexpr std::array kEntries = {
#define WARPSAN_ENTRY_POINT(kind, result, name, parameters) Entry::name,
#include "emu/abi/entry_points.def"
};

constexpr std::array kBuiltinRows = {
#define WARPSAN_OTHER_BUILTIN(enumerator, symbol, entry, signature) \
  BuiltinRow{callee_with<signature>(#symbol), Entry::entry},
#include "emu/compiler/ir/builtins.def"
};

constexpr std::array kMathCalls = {
#define WARPSAN_MATH_CALL(name) callee_with<decltype(__warpsan_math_##name)>("__warpsan_math_" #name),
#include "emu/compiler/ir/math_calls.def"
};

llvm::FunctionType* takes_anything(llvm::LLVMContext& context) {
  return llvm::FunctionType::get(llvm::Type::getVoidTy(context), true);
}

constexpr std::array kMarkers = {
    callee_with<void*(void* address, std::size_t size, unsigned alignment, unsigned flags)>("warpsan.mark"),
    callee_with<emu::Lane*(emu::Lane*)>("warpsan.begin_lane"),
    callee_with<void()>("warpsan.line"),
    Callee("warpsan.pin", takes_anything),
    callee_with<float(float)>("warpsan.flush"),
    callee_with<std::uint8_t()>("warpsan.unset"),
    callee_with<void(void* address)>("warpsan.accumulator"),
};

std::string text_of(const llvm::Type* type) {
  std::string text;
  llvm::raw_string_ostream(text) << *type;
  return text;
}

// Null if the argument cannot be given that type without losing something.
llvm::Value* converted(llvm::IRBuilderBase& builder, llvm::Value* argument, llvm::Type* wanted) {
  llvm::Type* given = argument->getType();
  if (given == wanted) return argument;
  if (given->isPointerTy() && wanted->isPointerTy()) return builder.CreateAddrSpaceCast(argument, wanted);
  const bool widens =
      given->isIntegerTy() && wanted->isIntegerTy() && given->getIntegerBitWidth() < wanted->getIntegerBitWidth();
  return widens ? builder.CreateZExt(argument, wanted) : nullptr;
}

llvm::GlobalVariable* pointer_variable(llvm::Module& module, llvm::StringRef symbol) {
  return llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(symbol, llvm_type<void*>(module.getContext())));
}

}  // namespace

Callee::Callee(Entry entry) : Callee(kEntryRows.at(static_cast<std::size_t>(entry)).callee) {}
Callee::Callee(Builtin builtin) : Callee(kBuiltinRows.at(static_cast<std::size_t>(builtin)).callee) {}
Callee::Callee(MathCall call) : Callee(kMathCalls.at(static_cast<std::size_t>(call))) {}
Callee::Callee(Marker marker) : Callee(kMarkers.at(static_cast<std::size_t>(marker))) {}

llvm::ArrayRef<Entry> all_entries() { return kEntries; }
emu::EntryKind kind_of(Entry entry) { return kEntryRows.at(static_cast<std::size_t>(entry)).kind; }
Entry entry_of(Builtin builtin) { return kBuiltinRows.at(static_cast<std::size_t>(builtin)).entry; }

std::optional<Builtin> builtin_called_by(const llvm::Value* value) {
  const llvm::StringRef symbol = callee_name(value);
  if (symbol.empty()) return std::nullopt;
  for (const auto& [index, row] : llvm::enumerate(kBuiltinRows)) {
    if (row.callee.symbol == symbol) return static_cast<Builtin>(index);
  }
  return std::nullopt;
}

bool is_call_to(const llvm::Value* value, const Callee& callee) { return callee_name(value) == callee.symbol; }

std::vector<llvm::CallInst*> calls_to(llvm::Function& function, const Callee& callee) {
  std::vector<llvm::CallInst*> calls = instructions_of<llvm::CallInst>(function);
  llvm::erase_if(calls, [&](const llvm::CallInst* call) { return !is_call_to(call, callee); });
  return calls;
}

llvm::Function& declare(llvm::Module& module, const Callee& callee) {
  llvm::FunctionType* type = callee.type(module.getContext());
  auto& function = *llvm::cast<llvm::Function>(module.getOrInsertFunction(callee.symbol, type).getCallee());
  if (function.getFunctionType() != type) {
    fail(exit_status::kInternal, callee.symbol.str() + " has the type " + text_of(function.getFunctionType()) +
                                     ", but its signature gives " + text_of(type));
  }
  return function;
}

llvm::CallInst* emit_call(llvm::IRBuilderBase& builder, const Callee& callee, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Function& function = declare(*builder.GetInsertBlock()->getModule(), callee);
  const llvm::ArrayRef<llvm::Type*> parameters = function.getFunctionType()->params();
  if (function.isVarArg()) return builder.CreateCall(&function, arguments);
  if (arguments.size() != parameters.size()) {
    fail(exit_status::kInternal, callee.symbol.str() + " takes " + std::to_string(parameters.size()) +
                                     " arguments, but is called with " + std::to_string(arguments.size()));
  }
  llvm::SmallVector<llvm::Value*, 12> operands;
  for (const auto& [argument, type] : llvm::zip(arguments, parameters)) {
    if (operands.emplace_back(converted(builder, argument, type)) == nullptr) {
      fail(exit_status::kInternal, "argument " + std::to_string(operands.size()) + " of " + callee.symbol.str() +
                                       " is " + text_of(argument->getType()) + ", not " + text_of(type));
    }
  }
  // A call through the procedure linkage table takes one more jump.
  if (function.isDeclaration() && function.getName().starts_with("__warpsan_warp_"))
    function.addFnAttr(llvm::Attribute::NonLazyBind);
  llvm::CallInst* call = builder.CreateCall(&function, operands);
  call->setDoesNotThrow();
  // The calling convention has the caller extend a narrow integer. All of ours are unsigned.
  for (const auto& [index, type] : llvm::enumerate(parameters)) {
    if (type->isIntegerTy() && type->getIntegerBitWidth() < 32) call->addParamAttr(index, llvm::Attribute::ZExt);
  }
  return call;
}

llvm::CallInst* emit_pure_call(llvm::IRBuilderBase& builder, const Callee& callee,
                               llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call = emit_call(builder, callee, arguments);
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

llvm::GlobalVariable* call_site_variable(llvm::Module& module) {
  static_assert(std::is_pointer_v<decltype(emu::__warpsan_current_call_site)>);
  llvm::GlobalVariable* variable = pointer_variable(module, "__warpsan_current_call_site");
  variable->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
  return variable;
}

llvm::GlobalVariable* debug_lane_variable(llvm::Module& module) {
  static_assert(std::is_pointer_v<decltype(emu::__warpsan_debug_lane)>);
  return pointer_variable(module, "__warpsan_debug_lane");
}

}  // namespace warpsan::compiler
