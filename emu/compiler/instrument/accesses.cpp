// The checks of loads, stores and copies.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "emu/compiler/analysis/subscripts.h"
#include "emu/compiler/instrument/instrumenter.h"

namespace warpsan::compiler {

using emu::Site;
using emu::SiteKind;
using llvm::Value;

namespace {

// An inlined check is about three times as fast as a called one, and takes about a millisecond to compile.
constexpr std::size_t kInlinedChecks = 48;

SiteKind kind_of(const Mark& mark) {
  if (mark.has(Mark::kVolatile)) return mark.has(Mark::kWrite) ? SiteKind::volatile_write : SiteKind::volatile_read;
  return mark.has(Mark::kWrite) ? SiteKind::write : SiteKind::read;
}

// 0 if the size is only known at run time.
std::uint32_t constant_size(const Mark& mark) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(mark.size());
  return size != nullptr && size->getValue().isIntN(32) ? size->getZExtValue() : 0;
}

Entry check_for(const Mark& mark, bool inlined) {
  const bool write = mark.has(Mark::kWrite), is_volatile = mark.has(Mark::kVolatile);
  if (inlined) return write ? Entry::inlined_write : Entry::inlined_read;
  if (write) return Entry::write;
  return !is_volatile && (constant_size(mark) == 1 || constant_size(mark) == 2) ? Entry::read_part : Entry::read;
}

// The check of a store takes the stored value, so that must be computed before the mark. It always is, unless it was a
// constant that holds a shared variable's address: describe-variables computes that just before the store.
void compute_before(Value* value, llvm::Instruction& at) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || instruction->getParent() != at.getParent() || instruction->comesBefore(&at)) return;
  for (Value* operand : instruction->operands()) compute_before(operand, at);
  instruction->moveBefore(&at);
}

}  // namespace

Value* Instrumenter::stored_value(const Mark& mark) {
  if (mark.has(Mark::kCopy) || !mark.has(Mark::kWrite)) return nullptr;
  auto* store = llvm::dyn_cast<llvm::StoreInst>(mark.call()->getNextNode());
  for (llvm::Instruction* next = mark.call(); store == nullptr && !next->isTerminator();) {
    next = next->getNextNode();
    store = llvm::dyn_cast<llvm::StoreInst>(next);
  }
  const bool ours = store != nullptr && store->getPointerOperand()->stripPointerCasts() == mark.call();
  return ours && is_scalar(store->getValueOperand()->getType()) ? store->getValueOperand() : nullptr;
}

// Of the accesses that have a fast path, picks those that are deepest in loops.
void Instrumenter::choose_inlined_checks() {
  const llvm::DominatorTree dominators(function_);
  const llvm::LoopInfo loops(dominators);
  std::multimap<unsigned, const llvm::Instruction*, std::greater<>> candidates;
  for (llvm::Instruction* instruction : instructions_) {
    const auto mark = Mark::from(instruction);
    if (!mark || mark->alignment() < 4 || constant_size(*mark) == 0 || constant_size(*mark) % 4 != 0) continue;
    const Target::Kind kind = provenance_.target_of(mark->address()).kind;
    if (!mark->has(Mark::kVolatile) && (kind == Target::Kind::shared || kind == Target::Kind::unknown)) {
      candidates.emplace(loops.getLoopDepth(instruction->getParent()), instruction);
    }
  }
  for (const auto& [depth, instruction] : candidates) {
    if (inlined_checks_.size() == kInlinedChecks) break;
    inlined_checks_.insert(instruction);
  }
}

void Instrumenter::check(const Mark& mark) {
  llvm::CallInst& call = *mark.call();
  origins_.use(call, mark.address());
  origins_.use(call, mark.size());
  Builder builder(&call);
  Check check{provenance_.target_of(mark.address()), builder.getInt32(0)};
  if (check.target.kind == Target::Kind::literal && mark.has(Mark::kWrite)) check.target = {};

  Value* address = mark.address();
  if (check.target.kind == Target::Kind::unchecked) {
    if (Value* value = stored_value(mark)) origins_.use(call, value);
  } else {
    const auto flags =
        static_cast<std::uint8_t>((mark.has(Mark::kCopy) ? Site::kCopy : 0) | (polls(call) ? Site::kPolls : 0) |
                                  (has_unsigned_index(address) ? Site::kUnsignedIndex : 0) |
                                  (stores_computed_scalar(mark) ? Site::kStoresComputed : 0));
    llvm::Constant* site = runtime_.site(
        call, {kind_of(mark), constant_size(mark), Scope::system, flags, static_cast<std::uint8_t>(mark.alignment())});
    check.site = site;
    if (check.target.kind == Target::Kind::local || check.target.kind == Target::Kind::literal) {
      address = runtime_.call(builder, Entry::check_bounds,
                              {site, address, mark.size(), builder.getInt32(mark.alignment()), check.target.base,
                               builder.getInt64(check.target.size), provenance_.variable_of(check.target)});
    } else {
      address = check_object(builder, mark, check, site);
    }
    check_subscripts(call, mark.address(), {kind_of(mark), constant_size(mark)}, address);
  }
  checks_[&call] = check;
  replace_later(call, address);
}

Value* Instrumenter::check_object(Builder& builder, const Mark& mark, Check& check, llvm::Constant* site) {
  llvm::SmallVector<Value*> arguments = {site, provenance_.object_of(mark.address()), mark.address(), mark.size()};
  const bool write = mark.has(Mark::kWrite);
  if (write) {
    Value* value = stored_value(mark);
    if (value != nullptr) compute_before(value, *mark.call());
    Value* bits = value != nullptr ? bits_of(builder, value) : nullptr;
    arguments.push_back(bits != nullptr ? bits : builder.getInt64(0));
    arguments.push_back(origin_to_store(builder, mark));
  }
  const bool inlined = inlined_checks_.contains(mark.call());
  if (inlined) {
    add_cells(arguments, builder, mark.address(), mark.size(), mark.alignment(), write);
    arguments.push_back(builder.getInt1(check.target.kind == Target::Kind::shared));
  }
  Value* result = runtime_.call(builder, check_for(mark, inlined), arguments);
  if (write) return result;
  if (!mark.has(Mark::kKeepsNeighbours)) check.origin = builder.CreateExtractValue(result, 1);
  return builder.CreateExtractValue(result, 0);
}

// A scalar that was packed from several others counts as computed too, which is cheaper to follow.
bool Instrumenter::stores_computed_scalar(const Mark& mark) const {
  const ValueShadow shadow = origins_.shadow_of(stored_value(mark));
  return shadow.parts.size() > 1 || (!shadow.is_defined() && shadow.parts.front().computed);
}

Value* Instrumenter::origin_to_store(Builder& builder, const Mark& mark) {
  Value* value = stored_value(mark);
  if (value == nullptr) return builder.getInt32(0);
  return stores_computed_scalar(mark) ? origins_.read_by(*mark.call(), value).any(builder)
                                      : origins_.shadow_of(value).origin(builder, origins_.size_of(value));
}

// `checked` is the address that the access's check has returned, if it has one.
void Instrumenter::check_subscripts(llvm::CallInst& access, Value* address, SiteTraits traits, Value* checked) {
  const llvm::DILocation* where = access.getDebugLoc().get();
  if (where == nullptr || runtime_.tables().is_library(where->getFile())) return;
  // The read and the write of `a[i][j] += x` need one check.
  const std::pair<const Value*, const llvm::BasicBlock*> place(address, access.getParent());
  if (std::exchange(last_subscripted_, place) == place) return;
  Builder builder(&access);
  for (const RowSubscript& subscript : row_subscripts_of(address)) {
    // A local has no object to say how far its array goes, but only an access that leaves that is sent elsewhere.
    const bool is_local = checked != nullptr && provenance_.target_of(address).kind == Target::Kind::local;
    Value* object =
        is_local ? runtime_.call_without_lane(builder, Entry::any_local, {}) : provenance_.object_of(address);
    runtime_.call(builder, Entry::check_subscript,
                  {runtime_.site(access, traits), subscript.index, builder.getInt64(subscript.extent), object,
                   is_local ? checked : address});
  }
}

// See elide/strided_reads.h. If an argument is undefined, no read is checked here, and the original loop reports it.
Value* Instrumenter::check_strided_read(Builder& builder, llvm::CallInst& call) {
  const auto constant = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
  };
  Value *first = call.getArgOperand(0), *step = call.getArgOperand(1), *count = call.getArgOperand(2);
  ValueShadow operands;
  for (Value* operand : {first, step, count}) operands += origins_.shadow_of(operand);
  Value* origin = operands.any(builder);
  llvm::Constant* site = runtime_.site(
      call, {SiteKind::read, static_cast<std::uint32_t>(constant(3)), Scope::system,
             static_cast<std::uint8_t>(constant(5) != 0 ? Site::kCopy : 0), static_cast<std::uint8_t>(constant(4))});
  return runtime_.call(builder, Entry::inlined_strided_read,
                       {site, provenance_.object_of(first), first, step,
                        builder.CreateSelect(builder.CreateIsNull(origin), count, builder.getInt32(0)), fast_state()});
}

Value* Instrumenter::fast_state() {
  if (fast_state_ == nullptr) fast_state_ = runtime_.call_for_block(Entry::fixed_fast_state);
  return fast_state_;
}

// The arguments that an inlined check has besides a called one's.
void Instrumenter::add_cells(llvm::SmallVectorImpl<Value*>& arguments, Builder& builder, Value* address, Value* size,
                             unsigned alignment, bool write) {
  Value* cells = cells_of(builder, address, size, alignment, write);
  // A bool is a byte as a field of a result, and a bit as an argument.
  arguments.append({fast_state(), builder.CreateExtractValue(cells, 0),
                    builder.CreateTrunc(builder.CreateExtractValue(cells, 1), builder.getInt1Ty())});
}

Value* Instrumenter::cells_of(Builder& builder, Value* address, Value* size, unsigned alignment, bool write) {
  const Target target = provenance_.target_of(address);
  Value* object = provenance_.object_of(address);
  const auto call = [&](Entry entry, llvm::ArrayRef<Value*> arguments) {
    return runtime_.call_without_lane(builder, entry, arguments);
  };
  if (target.kind != Target::Kind::shared)
    return call(Entry::cells, {object, address, size, builder.getInt32(alignment), builder.getInt1(write)});
  Value* limit =
      target.size != 0 ? static_cast<Value*>(builder.getInt64(target.size / 4 * 4)) : call(Entry::fixed_limit, object);
  // The optimiser can tell more about a sum of indices than about a difference of addresses.
  Value* offset = builder.getInt64(0);
  Value* base = address->stripPointerCasts();
  while (auto* element = llvm::dyn_cast<llvm::GEPOperator>(base)) {
    offset = builder.CreateAdd(offset, llvm::emitGEPOffset(&builder, function_.getDataLayout(), element, true));
    base = element->getPointerOperand()->stripPointerCasts();
  }
  // But a debugger may have changed a variable that stands for some of them.
  if (base != target.base || runtime_.tables().options().debug)
    offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, call(Entry::fixed_address, object));
  Value* cells =
      call(Entry::shared_cells, {call(Entry::fixed_cells, object), offset, limit, size, builder.getInt32(alignment)});
  if (target.size == 0) return cells;
  // The limit of exposed memory is 0, whatever its size.
  Value* exist = builder.CreateExtractValue(cells, 1);
  Value* is_exposed = builder.CreateIsNull(call(Entry::fixed_limit, object));
  return builder.CreateInsertValue(
      cells, builder.CreateSelect(is_exposed, llvm::Constant::getNullValue(exist->getType()), exist), 1);
}

void Instrumenter::visit_bytes(llvm::MemIntrinsic& bytes) {
  Builder builder(&bytes);
  auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&bytes);
  Value* destination = bytes.getRawDest();
  // A check redirects a faulty access to a small spare buffer, which a long copy would overrun. So a copy that may be
  // long gets the length 0 if either of its addresses was redirected.
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bytes.getLength());
  if (length == nullptr || length->getValue().ugt(emu::kLongestRejectedAccess)) {
    for (Value* pointer : {destination, copy != nullptr ? copy->getRawSource() : nullptr}) {
      const auto mark = pointer != nullptr ? Mark::behind(pointer) : std::nullopt;
      if (!mark) continue;
      Value* accepted = builder.CreateICmpEQ(mark->call(), mark->address());
      bytes.setLength(
          builder.CreateSelect(accepted, bytes.getLength(), llvm::ConstantInt::get(bytes.getLength()->getType(), 0)));
    }
  }

  if (copy != nullptr) {
    visit_copy(*copy);
  } else {
    visit_fill(llvm::cast<llvm::MemSetInst>(bytes));
  }
}

}  // namespace warpsan::compiler
