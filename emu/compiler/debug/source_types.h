// LLVM's integers have no sign, a copy has no type, and a `__half` is 16 bits like any others. The source's types say
// what such bits stand for, so that a trace can show them as the program means them.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "emu/compiler/debug/value_layouts.h"

namespace warpsan::compiler {

const llvm::DIType* without_aliases(const llvm::DIType* type);
bool is_reference(const llvm::DIType* type);
bool is_pointer(const llvm::DIType* type);
const llvm::DIType* pointee_of(const llvm::DIType* type);
std::uint64_t bytes_of(const llvm::DIType* type);
// Its own data members, without its bases.
std::vector<const llvm::DIDerivedType*> members_of(const llvm::DIType* type);

// Before any pass has run, while each pointer still leads back to a declaration. The notes are kept in the module.
void note_access_types(llvm::Function& function);
void drop_access_types(llvm::Module& module);

class AccessTypes {
 public:
  explicit AccessTypes(const llvm::Module& module);

  // What the access, atomic or warp primitive at this place in the source holds, wherever it has been inlined. Empty if
  // that is not known.
  [[nodiscard]] emu::ValueType at(const llvm::DILocation* location) const;
  // The same for a copy whose numbers may differ.
  [[nodiscard]] ValueLayout layout_at(const llvm::DILocation* location) const;
  // The alignment of a load or store that begins a wider object, such as `x` in a float4. Otherwise 0.
  [[nodiscard]] unsigned wide_alignment_at(const llvm::DILocation* location) const;

 private:
  llvm::DenseMap<const llvm::DILocation*, llvm::StringRef> layouts_;  // the bytes of each ValueLayout
  llvm::DenseMap<const llvm::DILocation*, unsigned> wide_alignments_;
};

}  // namespace warpsan::compiler
