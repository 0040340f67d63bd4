#include "emu/compiler/records/tables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "emu/abi/processor.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/marks.h"
#include "emu/compiler/ir/names.h"
#include "emu/compiler/records/record_builder.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Constant;

namespace {

std::string real_path(const std::string& path) {
  llvm::SmallString<256> real;
  return llvm::sys::fs::real_path(path, real) ? path : real.str().str();
}

}  // namespace

bool Tables::is_library(const llvm::DIFile* file) {
  if (file == nullptr) return true;
  const auto [entry, added] = library_files_.try_emplace(file, false);
  if (added) {
    const std::string path = real_path(path_of(file));
    entry->second = llvm::any_of(options_.library_folders,
                                 [&](const std::string& folder) { return path.starts_with(real_path(folder) + '/'); });
  }
  return entry->second;
}

llvm::GlobalVariable* Tables::global(Constant* value, bool constant) {
  return new llvm::GlobalVariable(module_, value->getType(), constant, llvm::GlobalValue::PrivateLinkage, value);
}

llvm::GlobalVariable* Tables::record(Constant* value, bool constant) {
  llvm::GlobalVariable* result = global(value, constant);
  result->setAlignment(llvm::Align(8));
  return result;
}

Constant* Tables::string(llvm::StringRef text) {
  Constant*& known = strings_[text];
  if (known == nullptr) {
    llvm::GlobalVariable* value = global(llvm::ConstantDataArray::getString(module_.getContext(), text), true);
    value->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    value->setAlignment(llvm::Align(1));
    known = value;
  }
  return known;
}

Constant* Tables::numbers(llvm::ArrayRef<std::uint32_t> values) {
  return global(llvm::ConstantDataArray::get(module_.getContext(), values), true);
}

Constant* Tables::pointers(llvm::ArrayRef<Constant*> elements) {
  auto* type = llvm::ArrayType::get(llvm::PointerType::get(module_.getContext(), 0), elements.size());
  return global(llvm::ConstantArray::get(type, elements), true);
}

Constant* Tables::frame(llvm::StringRef function, const llvm::DIFile* file, unsigned line, unsigned column,
                        Constant* caller) {
  Constant* name = string(without_template_arguments(function));
  Constant*& known = frames_[{name, file, line, column, caller}];
  if (known == nullptr) {
    using emu::Frame;
    known = record(RecordBuilder<Frame>(module_)
                       .set(&Frame::function, name)
                       .set(&Frame::file, string(path_of(file)))
                       .set(&Frame::caller, caller)
                       .set(&Frame::line, line)
                       .set(&Frame::column, column)
                       .set(&Frame::library, is_library(file))
                       .build(),
                   true);
  }
  return known;
}

Constant* Tables::frame(const llvm::DILocation* location) {
  if (location == nullptr) return nullptr;
  if (Constant* known = frames_by_location_.lookup(location)) return known;
  const llvm::DISubprogram* function = location->getScope()->getSubprogram();
  const unsigned line = location->getLine() != 0 ? location->getLine() : function->getLine();
  Constant* result =
      frame(function->getName(), location->getFile(), line, location->getColumn(), frame(location->getInlinedAt()));
  frames_by_location_[location] = result;
  return result;
}

Constant* Tables::site(const llvm::Instruction& at, SiteTraits traits) {
  Constant* where = frame(at.getDebugLoc().get());
  if (const llvm::DISubprogram* function = at.getFunction()->getSubprogram(); where == nullptr && function != nullptr) {
    where = frame(function->getName(), function->getFile(), function->getLine());
  }
  if (const emu::SiteForm form = form_of(at); form != emu::SiteForm::ordinary) traits.form = form;
  Constant*& known = sites_[{kernel_, where, traits}];
  if (known != nullptr) return known;

  const std::size_t id = kernel_ != nullptr ? kernel_->sites.size() + 1 : 0;
  if (id >= emu::Site::kFirstSharedId) {
    fail(exit_status::kUnsupported,
         "kernel '" + plain_name(kernel_->symbol) + "' has more than 65,535 memory accesses");
  }
  using emu::Site;
  // The runtime writes the id of a site that belongs to no kernel.
  Constant* fields = RecordBuilder<Site>(module_)
                         .set(&Site::frame, where)
                         .set(&Site::id, id)
                         .set(&Site::size, traits.size)
                         .set(&Site::kind, traits.kind)
                         .set(&Site::scope, traits.scope)
                         .set(&Site::flags, traits.flags)
                         .set(&Site::alignment, traits.alignment)
                         .set(&Site::form, traits.form)
                         .set(&Site::written_back, frame(write_back_of(at)))
                         .set(&Site::divergent_branch, frame(divergent_branch_of(at)))
                         .build();
  if (traits.local_name != nullptr) {
    using emu::LocalDeclaration;
    fields = RecordBuilder<LocalDeclaration>(module_)
                 .nest(&LocalDeclaration::site, fields)
                 .set(&LocalDeclaration::name, traits.local_name)
                 .build();
  }
  known = record(fields, kernel_ != nullptr);
  (kernel_ != nullptr ? kernel_->sites : unnumbered_sites_).push_back(known);
  return known;
}

llvm::GlobalVariable* Tables::variable(const VariableRecord& variable) {
  std::array<std::uint32_t, emu::Variable::kMaxRank> extents{};
  llvm::Type* element = variable.type;
  for (std::uint32_t& extent : extents) {
    if (!element->isArrayTy()) break;
    extent = element->getArrayNumElements();
    element = element->getArrayElementType();
  }
  const llvm::DataLayout& layout = module_.getDataLayout();
  using emu::Variable;
  return record(RecordBuilder<Variable>(module_)
                    .set(&Variable::name, string(variable.name))
                    .set(&Variable::declared, variable.declared)
                    .set(&Variable::address, variable.address)
                    .set(&Variable::symbol, variable.symbol.empty() ? nullptr : string(variable.symbol))
                    .set(&Variable::host_symbol, variable.host_symbol)
                    .set(&Variable::object, nullptr)
                    .set(&Variable::size, layout.getTypeAllocSize(variable.type))
                    .set(&Variable::element_size, layout.getTypeAllocSize(element))
                    .set(&Variable::extents, extents)
                    .set(&Variable::alignment, variable.alignment)
                    .set(&Variable::shared_index, 0)
                    .set(&Variable::space, variable.space)
                    .set(&Variable::array, variable.type->isArrayTy())
                    .set(&Variable::outside_kernels, variable.outside_kernels)
                    .set(&Variable::literal, variable.literal)
                    .build(),
                false);
}

Constant* Tables::declared_at(const Declaration& declaration) {
  return declaration.file != nullptr ? frame(declaration.name, declaration.file, declaration.line) : nullptr;
}

Constant* Tables::code_of(const KernelRecord& kernel) {
  using emu::KernelCode;
  using emu::WarpCode;
  using emu::WriteSet;
  Constant* warps = RecordBuilder<WarpCode>(module_)
                        .set(&WarpCode::entry, kernel.warps.entry)
                        .set(&WarpCode::stack_bytes, kernel.warps.stack_bytes)
                        .set(&WarpCode::interleaved_bytes, kernel.warps.interleaved_bytes)
                        .set(&WarpCode::local_bytes, kernel.warps.local_bytes)
                        .set(&WarpCode::frame_bytes, kernel.warps.frame_bytes)
                        .set(&WarpCode::needs_avx512, options_.warp_processor == abi::kWidestProcessor)
                        .build();
  Constant* writes = RecordBuilder<WriteSet>(module_)
                         .set(&WriteSet::parameter_offsets, numbers(kernel.writes.parameter_offsets))
                         .set(&WriteSet::parameter_count, kernel.writes.parameter_offsets.size())
                         .set(&WriteSet::has_variables, kernel.writes.has_variables)
                         .set(&WriteSet::has_everything, kernel.writes.has_everything)
                         .build();
  return RecordBuilder<KernelCode>(module_)
      .set(&KernelCode::entry, kernel.entry)
      .nest(&KernelCode::warps, warps)
      .nest(&KernelCode::writes, writes)
      .set(&KernelCode::is_idle, kernel.is_idle)
      .set(&KernelCode::shared_variables, pointers(kernel.shared_variables))
      .set(&KernelCode::sites, pointers(kernel.sites))
      .set(&KernelCode::static_shared_bytes, kernel.static_shared_bytes)
      .set(&KernelCode::local_bytes, kernel.local_bytes)
      .set(&KernelCode::frame_bytes, kernel.frame_bytes)
      .set(&KernelCode::shared_variable_count, kernel.shared_variables.size())
      .set(&KernelCode::site_count, kernel.sites.size())
      .set(&KernelCode::traits, kernel.traits)
      .set(&KernelCode::waits_first, kernel.waits_first)
      .build();
}

Constant* Tables::kernel(const KernelRecord& kernel) {
  WARPSAN_CHECK(kernel.parameter_offsets.size() == kernel.parameter_sizes.size());
  using emu::Kernel;
  const auto [width, height, depth] = kernel.cluster.value_or(std::array<std::uint32_t, 3>{});
  return record(RecordBuilder<Kernel>(module_)
                    .set(&Kernel::name, string(plain_name(kernel.symbol)))
                    .set(&Kernel::symbol, string(kernel.symbol))
                    .set(&Kernel::declared, declared_at(kernel.declared))
                    .set(&Kernel::functor, declared_at(kernel.functor))
                    .set(&Kernel::host_stub, kernel.host_stub)
                    .set(&Kernel::parameter_offsets, numbers(kernel.parameter_offsets))
                    .set(&Kernel::parameter_sizes, numbers(kernel.parameter_sizes))
                    .set(&Kernel::parameter_count, kernel.parameter_sizes.size())
                    .set(&Kernel::parameter_bytes, kernel.parameter_bytes)
                    .set(&Kernel::max_threads, kernel.max_threads)
                    .set(&Kernel::architecture, options_.architecture)
                    .set(&Kernel::cluster_width, width)
                    .set(&Kernel::cluster_height, height)
                    .set(&Kernel::cluster_depth, depth)
                    .set(&Kernel::needs_cluster, kernel.cluster.has_value())
                    .set(&Kernel::batch, kernel.batch)
                    .nest(&Kernel::code, code_of(kernel))
                    .build(),
                false);
}

void Tables::register_module(llvm::ArrayRef<Constant*> kernels, llvm::ArrayRef<Constant*> variables,
                             const DeferredCode& deferred) {
  const llvm::StringRef bitcode(deferred.bitcode.data(), deferred.bitcode.size());
  using emu::Module;
  llvm::GlobalVariable* table = record(
      RecordBuilder<Module>(module_)
          .set(&Module::kernel_count, kernels.size())
          .set(&Module::variable_count, variables.size())
          .set(&Module::site_count, unnumbered_sites_.size())
          .set(&Module::needs_avx2, options_.processor == abi::kModernProcessor && !device_functions(module_).empty())
          .set(&Module::kernels, pointers(kernels))
          .set(&Module::variables, pointers(variables))
          .set(&Module::sites, pointers(unnumbered_sites_))
          .set(&Module::bitcode, global(llvm::ConstantDataArray::getString(module_.getContext(), bitcode, false), true))
          .set(&Module::bitcode_bytes, bitcode.size())
          .set(&Module::bitcode_digest, string(deferred.digest))
          .build(),
      true);
  if (options_.batch != 0) {
    table->setName(emu::kBatchSymbol);
    table->setLinkage(llvm::GlobalValue::ExternalLinkage);
    return;
  }
  llvm::IRBuilder<> builder(module_.getContext());
  auto* constructor = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                             llvm::GlobalValue::InternalLinkage, "warpsan.register", module_);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", constructor));
  emit_call(builder, Entry::register_records, table);
  builder.CreateRetVoid();
  // Before any constructor of the program, which may launch a kernel.
  llvm::appendToGlobalCtors(module_, constructor, 101);
}

}  // namespace warpsan::compiler
