#include "emu/compiler/host/escapes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>

#include <cstdlib>
#include <memory>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

// A function that warpsan has compiled has a companion symbol, to which callers refer weakly.
std::string voucher_of(const llvm::Function& function) { return (function.getName() + ".warpsan").str(); }

// The types of a C++ function's parameters, as its symbol spells them. Empty for any other function.
std::vector<std::string> parameter_types_of(const llvm::Function& function) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string symbol = function.getName().str();
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return {};
  const std::unique_ptr<char, decltype(&std::free)> list(demangler.getFunctionParameters(nullptr, nullptr), std::free);
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char each : llvm::StringRef(list.get()).drop_front().drop_back()) {
    depth += static_cast<int>(each == '<' || each == '(') - static_cast<int>(each == '>' || each == ')');
    if (each == ',' && depth == 0) {
      types.emplace_back();
    } else if (each != ' ' || !types.back().empty()) {
      types.back() += each;
    }
  }
  return types;
}

// A class that is passed by value may become any number of arguments.
bool is_one_argument(llvm::StringRef type) {
  if (type.ends_with("*") || type.ends_with("&")) return true;
  type.consume_front("unsigned ");
  return llvm::is_contained({"bool", "char", "short", "int", "long", "long long", "float", "double"}, type);
}

bool is_pointer_to_const(const llvm::CallBase& call, unsigned argument) {
  const std::vector<std::string> types = parameter_types_of(*call.getCalledFunction());
  // Counted from the end, since `this` and the address of a result come first.
  const std::size_t from_the_end = call.arg_size() - argument;
  if (from_the_end > types.size() || !llvm::all_of(llvm::ArrayRef(types).take_back(from_the_end), is_one_argument))
    return false;
  const llvm::StringRef type = types[types.size() - from_the_end];
  return type.ends_with(" const*") || type.ends_with(" const&");
}

// LLVM knows what the C library's functions do with their pointers.
bool is_only_read_by_c_library(const llvm::CallBase& call, unsigned argument) {
  const llvm::TargetLibraryInfoImpl library{llvm::Triple(call.getModule()->getTargetTriple())};
  llvm::inferNonMandatoryLibFuncAttrs(*call.getCalledFunction(), llvm::TargetLibraryInfo(library));
  return call.onlyReadsMemory() || call.onlyReadsMemory(argument);
}

}  // namespace

void announce_escape(llvm::CallBase& call, unsigned argument) {
  const bool is_cxx = call.getCalledFunction()->getName().starts_with("_Z");
  if (is_cxx ? is_pointer_to_const(call, argument) : is_only_read_by_c_library(call, argument)) return;
  Builder builder(&call);
  auto* voucher = llvm::cast<llvm::GlobalVariable>(
      call.getModule()->getOrInsertGlobal(voucher_of(*call.getCalledFunction()), builder.getInt8Ty()));
  voucher->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  emit_call(builder, Entry::on_host_escape,
            builder.CreateSelect(builder.CreateIsNull(voucher), call.getArgOperand(argument),
                                 llvm::ConstantPointerNull::get(builder.getPtrTy())));
}

void vouch_for_functions(llvm::Module& module) {
  llvm::Type* byte = llvm::Type::getInt8Ty(module.getContext());
  for (const llvm::Function* function : definitions_of(module)) {
    const bool takes_pointer =
        llvm::any_of(function->args(), [](const llvm::Argument& each) { return each.getType()->isPointerTy(); });
    // Another file that calls an inline function has its own copy, and an overridable one may be replaced.
    if (!takes_pointer || !(function->hasExternalLinkage() || function->hasWeakODRLinkage())) continue;
    auto* voucher = new llvm::GlobalVariable(module, byte, true, llvm::GlobalValue::WeakODRLinkage,
                                             llvm::Constant::getNullValue(byte), voucher_of(*function));
    voucher->setVisibility(function->getVisibility());
  }
}

}  // namespace warpsan::compiler
