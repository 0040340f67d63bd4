// The origins that loads, stores and copies carry through memory, once their checks have been placed.
#include "emu/compiler/instrument/instrumenter.h"
#include "emu/compiler/instrument/unset_locals.h"

namespace warpsan::compiler {

using llvm::Value;

namespace {

// The origin of bytes that were copied from a library's unset local. It names no site, so using it is no fault.
constexpr unsigned kUnwrittenLocal = 0xff;

// How far the pointer of a load or store is known to be aligned. A marked access has lost its own alignment.
unsigned known_alignment(Value* pointer, llvm::Align own, const llvm::DataLayout& layout) {
  const auto mark = Mark::behind(pointer);
  llvm::APInt offset(64, 0);
  const Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  // Locals gives each local an alignment of at least 4.
  if (llvm::isa<llvm::AllocaInst>(base)) return llvm::MinAlign(4, offset.getZExtValue());
  if (!mark) return std::min<std::uint64_t>(own.value(), 4);
  return base == mark->call() ? llvm::MinAlign(mark->alignment(), offset.getZExtValue()) : 1;
}

Value* advanced(Builder& builder, Value* pointer, unsigned offset) {
  return offset == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(offset));
}

}  // namespace

// An access with no mark is to a local, a literal or the parameter buffer.
void Instrumenter::visit_load(llvm::LoadInst& load) {
  Value* pointer = load.getPointerOperand();
  const auto mark = Mark::behind(pointer);
  const Check check = mark ? checks_[mark->call()] : Check{};
  const bool is_local = locals_.has_shadow(pointer);
  if (!is_local && (check.origin == nullptr || llvm::isa<llvm::Constant>(check.origin))) return;

  Builder builder(&load);
  const unsigned size = origins_.size_of(&load);
  if (!is_local && !mark->has(Mark::kCopy) && size <= kOriginBytes)
    return origins_.set(&load, ValueShadow::exact(check.origin, size));
  // The check, if there was one, covered more than this word.
  const unsigned alignment = known_alignment(pointer, load.getAlign(), load.getDataLayout());
  Value* site = mark ? check.site : runtime_.site(load);
  Value* first = is_local ? locals_.shadow_of(builder, pointer) : pointer;
  ValueShadow shadow;
  for_each_word(size, [&](unsigned offset, unsigned bytes) {
    Value* origin = runtime_.call(builder, is_local ? Entry::local_origin : Entry::piece_origin,
                                  {site, advanced(builder, first, offset), builder.getInt64(bytes),
                                   is_local ? builder.getInt32(alignment) : check.origin});
    shadow += ValueShadow::exact(origin, bytes).moved_to(offset);
  });
  origins_.set(&load, shadow);
  if (is_local) origins_.note_load_from_local(load);
}

void Instrumenter::visit_store(llvm::StoreInst& store) {
  Value* pointer = store.getPointerOperand();
  Value* value = store.getValueOperand();
  const auto mark = Mark::behind(pointer);
  const bool is_local = locals_.has_shadow(pointer);
  // The check of a scalar store has had its origin.
  if (!is_local && (!mark || checks_[mark->call()].site == nullptr ||
                    checks_[mark->call()].target.kind == Target::Kind::local || stored_value(*mark) != nullptr))
    return;

  Builder builder(&store);
  const unsigned alignment = known_alignment(pointer, store.getAlign(), store.getDataLayout());
  Value* first = is_local ? locals_.shadow_of(builder, pointer) : pointer;
  for_each_word(origins_.size_of(value), [&](unsigned offset, unsigned bytes) {
    Value* origin = origins_.shadow_of(value).slice(static_cast<int>(offset), bytes).origin(builder, bytes);
    if (is_local) {
      runtime_.call(builder, Entry::set_local_origin,
                    {advanced(builder, first, offset), builder.getInt64(bytes), builder.getInt32(alignment), origin});
      return;
    }
    if (llvm::isa<llvm::UndefValue>(value)) origin = builder.getInt32(kUnwrittenLocal);
    if (is_defined_origin(origin)) return;
    runtime_.call(builder, Entry::set_piece_origin,
                  {checks_[mark->call()].site, advanced(builder, first, offset), builder.getInt64(bytes), origin});
  });
}

void Instrumenter::visit_fill(llvm::MemSetInst& fill) {
  Builder builder(&fill);
  Value* destination = fill.getRawDest();
  const ValueShadow byte = origins_.shadow_of(fill.getValue());
  Value* origin = byte.origin(builder, 1);
  origin = builder.CreateSelect(builder.CreateIsNull(origin), origin, builder.CreateOr(origin, emu::kAllBytes));

  if (locals_.has_shadow(destination)) {
    const unsigned alignment = known_alignment(destination, fill.getDestAlign().valueOrOne(), fill.getDataLayout());
    runtime_.call(builder, Entry::fill_local_origins,
                  {locals_.shadow_of(builder, destination), fill.getLength(), builder.getInt32(alignment), origin});
  } else if (!byte.is_defined()) {
    runtime_.call(builder, Entry::set_piece_origin, {runtime_.site(fill), destination, fill.getLength(), origin});
  }
  if (marks_unset_local(fill)) replace_later(fill, nullptr);
}

void Instrumenter::visit_copy(llvm::MemTransferInst& copy) {
  Builder builder(&copy);
  Value *destination = copy.getRawDest(), *source = copy.getRawSource(), *length = copy.getLength();
  const auto shadow_or_null = [&](Value* pointer) {
    return locals_.has_shadow(pointer) ? locals_.shadow_of(builder, pointer)
                                       : llvm::ConstantPointerNull::get(builder.getPtrTy());
  };
  Value* destination_shadow = shadow_or_null(destination);
  Value* source_shadow = shadow_or_null(source);
  Value* origin = builder.getInt32(0);
  if (locals_.has_shadow(source)) {
    origin = runtime_.call_without_lane(builder, Entry::any_local_origin, {source_shadow, length});
  } else if (const auto mark = Mark::behind(source)) {
    origin = checks_[mark->call()].origin;
  }
  if (locals_.has_shadow(destination)) {
    const unsigned alignment = known_alignment(destination, copy.getDestAlign().valueOrOne(), copy.getDataLayout());
    runtime_.call(builder, Entry::fill_local_origins,
                  {destination_shadow, length, builder.getInt32(alignment), builder.getInt32(0)});
  }
  if (is_defined_origin(origin)) return;
  runtime_.call(builder, Entry::copy_origins,
                {runtime_.site(copy), destination, destination_shadow, source, source_shadow, length, origin});
}

}  // namespace warpsan::compiler
