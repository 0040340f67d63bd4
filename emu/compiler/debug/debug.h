// What -G adds: variables that gdb can read, and calls that tell observers what each lane does.
//
// The checks are worked out on values, not on memory, and must give the same verdicts with -G. So until they have been
// placed, all that is added here is invisible to them: a source line is a debug label, and a scalar variable is its
// debug records and its notes (ir/notes.h). Only then do the labels become calls, and the variable a fresh stack slot.
// Last of all the code is made to read each scalar from its slot, so that a debugger can change it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

#include "emu/compiler/records/tables.h"
#include "emu/compiler/records/variables.h"

namespace warpsan::compiler {

// The places where a function reads its scalars, and a load from the slot for each.
class SlotReads {
 public:
  void add(llvm::Instruction& reading, llvm::Value& load) { reads_.emplace_back(&reading, &load); }
  // Once the checks have been placed.
  void connect() const;

 private:
  std::vector<std::pair<llvm::WeakVH, llvm::Value*>> reads_;
};

// source_variables.cpp
// The pass pin-variables, before inlining: labels the user's lines, and gives each value of their variables a use (a
// pin) so that it is not optimised away.
void prepare_for_debugging(llvm::Module& module, const Options& options);
// The pass unpin-variables, after inlining.
void remove_pins(llvm::Module& module);
// Gives the user's scalars their slots, and announces every variable of theirs.
SlotReads expose_variables(llvm::Function& function, bool is_kernel, Tables& tables);

// hooks.cpp
// A part of the pass insert-checks, between the Instrumenter's constructor and its run().
SlotReads add_debug_hooks(llvm::Function& function, bool is_kernel, Tables& tables);

// Goes just after a call that gives observers a CodePoint; see emu::kStopPadOffset.
void emit_stop_pad(llvm::IRBuilderBase& builder);

// floats.cpp
// The part of that which serves --nan.
void add_float_hooks(llvm::Function& function, Tables& tables);

// small_floats.cpp
// Describes `__half` and `__nv_bfloat16` as the numbers that they are, so that gdb can print, convert and compare them.
void describe_small_floats(llvm::Module& module);

// locations.cpp
// The pass locate-variables: makes the debug information true of the lowered module, and leaves libraries' inlined code
// out of it.
void finish_debug_info(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions, const Variables& variables,
                       Tables& tables);

}  // namespace warpsan::compiler
