// The functions that passes call in generated code, or look for in it.
//
// A pass names one by an enumerator, never by a string. Its LLVM type is derived from its C++ signature, and
// emit_call() holds each call to that type, so the compiler and the runtime cannot disagree without an error.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <optional>

#include "emu/abi/entry_points.h"

namespace warpsan::compiler {

// The runtime's entry points.
enum class Entry : std::uint8_t {
#define WARPSAN_ENTRY_POINT(kind, result, name, parameters) name,
#include "emu/abi/entry_points.def"
};

// What device code calls before it is instrumented.
enum class Builtin : std::uint8_t {
#define WARPSAN_OTHER_BUILTIN(enumerator, symbol, entry, signature) enumerator,
#include "emu/compiler/ir/builtins.def"
};

// The runtime's arithmetic.
enum class MathCall : std::uint8_t {
#define WARPSAN_MATH_CALL(name) name,
#include "emu/compiler/ir/math_calls.def"
};

// Calls that one pass leaves for a later one. Nothing defines them, so the optimiser must keep each where it is.
enum class Marker : std::uint8_t {
  access,       // see marks.h
  begin_lane,   // takes the running lane, and returns the lane that the rest of the function is about
  line,         // with -G, the start of a source line
  pin,          // with -G, uses a variable's value or address so that it is not optimised away
  flush,        // with -ftz, returns its float, or zero for a subnormal one
  unset,        // returns the byte that fills a local until it is set; see instrument/unset_locals.h
  accumulator,  // takes the address to which a wgmma's result has just been stored; see instrument/accumulators.h
};

// Any of the above.
struct Callee {
  Callee(Entry entry);
  Callee(Builtin builtin);
  Callee(MathCall call);
  Callee(Marker marker);

  using TypeMaker = llvm::FunctionType* (*)(llvm::LLVMContext&);
  constexpr Callee(llvm::StringRef symbol, TypeMaker type) : symbol(symbol), type(type) {}

  llvm::StringRef symbol;
  TypeMaker type;
};

// Every entry point, in the order of the table.
llvm::ArrayRef<Entry> all_entries();
emu::EntryKind kind_of(Entry entry);
// The entry point that does a builtin's work.
Entry entry_of(Builtin builtin);

// Empty unless `value` is a direct call of a builtin.
std::optional<Builtin> builtin_called_by(const llvm::Value* value);
bool is_call_to(const llvm::Value* value, const Callee& callee);
// A snapshot, in the order of the code.
std::vector<llvm::CallInst*> calls_to(llvm::Function& function, const Callee& callee);

// Whether the symbol is in the namespace of our builtins, entry points and arithmetic.
inline bool is_our_symbol(llvm::StringRef symbol) { return symbol.starts_with("__warpsan_"); }
inline bool is_math_symbol(llvm::StringRef symbol) { return symbol.starts_with("__warpsan_math_"); }

// Finds or declares the function. It is an internal error if the module has it with another type.
llvm::Function& declare(llvm::Module& module, const Callee& callee);

// A pointer is cast to the generic address space, and an integer that is too narrow is zero-extended. Any other
// difference from the callee's signature is an internal error.
llvm::CallInst* emit_call(llvm::IRBuilderBase& builder, const Callee& callee,
                          llvm::ArrayRef<llvm::Value*> arguments = {});

// For a callee that touches no memory and always returns, so that the call is dropped if its result is.
llvm::CallInst* emit_pure_call(llvm::IRBuilderBase& builder, const Callee& callee,
                               llvm::ArrayRef<llvm::Value*> arguments = {});

// The runtime's variables, which emu/abi/entry_points.h declares.
llvm::GlobalVariable* call_site_variable(llvm::Module& module);
llvm::GlobalVariable* debug_lane_variable(llvm::Module& module);

}  // namespace warpsan::compiler
