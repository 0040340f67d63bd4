// How an access changes a shadow cell.
//
// Two accesses to one byte *conflict* if one of them writes and they are not both relaxed. They *race* if they conflict
// and neither happens before the other. The general rule (race/rule.h) decides that from a History, which keeps every
// access that it cannot prove redundant. This table is for the accesses that plainly race with nothing, and that leave
// so little behind that a cell can hold it. It never finds a race: any access for which it has no row goes to the
// general rule, with the cell unchanged. Nothing is ever evicted.
//
// The invariant is this. If a later access races with any access so far, it races with one that the cell holds. Three
// arguments let a cell forget the rest.
//
// 1. *Replacing.* Say A happens before B, and whatever conflicts with A conflicts with B. An access that comes later
//    and does not happen after A does not happen after B either, so B is enough. A write thus replaces everything, a
//    read replaces reads, and an update replaces updates. That much is FastTrack. An access is *obsolete* if everything
//    still to come happens after it, as in shared memory after a barrier. Then anything replaces it.
//
// 2. *Reader sets.* Where two reads are concurrent, FastTrack goes on to keep every reader. A GPU has too many. But its
//    threads are mostly *independent*: in a kernel that cannot release, only a block barrier orders two warps, and
//    nothing orders two blocks. A thread can happen after two independent readers only by way of a barrier, or of the
//    end of the launch, and that puts all the other readers behind it too. So the two stand for all. The others then
//    leave no trace and look at nothing, so the last write must be defined and happen before every one of them.
//
// 3. *Demoting.* A read does not replace an update, since another stream's read would race only with the update. Nor
//    does an update replace a read. But if the write, then A, then B happen in that order, and A and B are a read and
//    an update, whatever conflicts with the write conflicts with A or with B. So A takes the write's place.
//
// An update whose result is used has *observed* the updates before it. Whatever happens after it comes after them all,
// by coherence, so it replaces them even though it does not happen after them.
//
// A row names an access, the states to which it applies, and how the cell's readers must stand to the access. Besides,
// the last write must happen before every thread that the new state stands for. A *judge* says how an earlier access
// stands; the quick one is in quick_judge.h, and the one that knows everything in race/record.cpp. shortcuts.h has the
// commonest rows in a form that is short enough to inline into kernels. Compact lines (line_rule.h) and the filter of
// shared memory (usage.h) use arguments 1 and 2 on many bytes at once. The checking build holds all of these to the
// general rule as a program runs; see race/cross_check.h.
#pragma once

#include <algorithm>
#include <array>

#include "detectors/shadow/cell.h"

namespace warpsan::detect {

// The volatile ones are for shared memory, in a kernel that cannot release, at a site that does not poll.
enum class CellAccess : std::uint8_t { read, write, update, observing_update, volatile_read, volatile_write };

// How an earlier access stands to the current one. Up to `own` it happens before, for ever fewer threads.
enum class Relation : std::uint8_t {
  obsolete,              // for everything that is still to come
  past,                  // for the whole activity
  before_barrier,        // for the whole block
  ordered,               // for this thread; or a Thrust call's contract allows the two to conflict
  own,                   // this thread made it in this tick, or it stands for the current access as well as if it had
  same_block,            // this block made it since its barrier, and no more is known
  independent_in_block,  // an independent thread did
  independent_in_grid,   // another block of the launch made it, or another position of the call, and is independent
  concurrent,            // this activity made it, and it is none of the above
  unknown,
};

enum class Effect : std::uint8_t {
  none,       // there is no row
  keep,       // the cell stands for the access already
  replace,    // the access becomes the only reader
  pair,       // the access and the latest reader become the two readers
  demote,     // the latest reader takes the write's place, and the access becomes the only reader
  overwrite,  // the access becomes the write, and the readers go
};

struct Transition {
  Effect effect = Effect::none;
  CellState next = CellState::unread;  // unless it keeps the cell
};

namespace transitions {

using enum CellAccess;
using enum Relation;
using enum Effect;
using namespace states;

struct Row {
  EnumSet<CellAccess> accesses;
  EnumSet<CellState> states;
  EnumSet<Relation> relations;
  Transition transition;
};

constexpr EnumSet kAnyUpdate{update, observing_update};
constexpr EnumSet kBefore{past, before_barrier, ordered, own};
constexpr EnumSet kInBlock{own, same_block, independent_in_block};
constexpr EnumSet kInActivity = kInBlock | EnumSet{before_barrier, independent_in_grid, concurrent};
constexpr EnumSet kReadsOfOneActivity{one_read, reads_of_block, reads_of_grid};

// clang-format off
constexpr std::array kRows = std::to_array<Row>({
  // Access            Readers                               How they stand             Effect     New state
  {{write},            kUnpacked,                            {obsolete},               {overwrite, unread}},
  {{write},            {reads_of_grid, updates_of_grid},     {past},                   {overwrite, unread}},
  {{write},            {reads_of_block, updates_of_block},   {past, before_barrier},   {overwrite, unread}},
  {{write},            {one_read, one_update},               kBefore,                  {overwrite, unread}},
  {{write},            kPairs | EnumSet{one_volatile_read},  kBefore,                  {overwrite, unread}},

  {{read},             kUnpacked,                            {obsolete},               {replace,   one_read}},
  {{read},             kReads,                               {past},                   {replace,   one_read}},
  {{read},             {reads_of_block, two_reads},          {before_barrier},         {replace,   one_read}},
  {{read},             {one_read},                           {before_barrier, ordered},{replace,   one_read}},
  {{read},             {one_read},                           {own},                    {keep}},
  {{read},             {reads_of_block},                     kInBlock,                 {keep}},
  {{read},             {reads_of_grid},                      kInActivity,              {keep}},
  {{read},             {one_read},                           {independent_in_block},   {pair,      reads_of_block}},
  {{read},             {one_read, reads_of_block},           {independent_in_grid},    {pair,      reads_of_grid}},
  {{read},             {one_read},                           {concurrent},             {pair,      two_reads}},
  {{read},             kUpdates,                             {past},                   {demote,    one_read}},

  {kAnyUpdate,         kUnpacked,                            {obsolete},               {replace,   one_update}},
  {kAnyUpdate,         kUpdates,                             {past},                   {replace,   one_update}},
  {kAnyUpdate,         kReadsOfOneActivity,                  {past},                   {demote,    one_update}},
  {kAnyUpdate,         {read_after_update},                  {past},                   {demote,    one_update}},
  {{update},           {one_update, updates_of_block},       {before_barrier},         {replace,   one_update}},
  {{update},           {one_update},                         {own},                    {keep}},
  {{update},           {updates_of_block},                   kInBlock,                 {keep}},
  {{update},           {updates_of_grid},                    kInActivity,              {keep}},
  {{update},           {one_update},                         {independent_in_block},   {pair,      updates_of_block}},
  {{update},           {one_update, updates_of_block},       {independent_in_grid},    {pair,      updates_of_grid}},
  {{observing_update}, kUpdates,                             kInActivity,              {replace,   one_update}},
  {{observing_update}, kUpdates,                             {ordered},                {replace,   one_update}},

  {{volatile_write},   kUnpacked,                            {obsolete},               {overwrite, unread}},
  {{volatile_read},    kUnpacked,                            {obsolete},               {replace,   one_volatile_read}},
  {{volatile_read},    {one_volatile_read},                  {own},                    {keep}},
  {{volatile_read},    {one_volatile_read}, {same_block, independent_in_block},        {pair,      two_volatile_reads}},
});
// clang-format on

constexpr unsigned kAccesses = static_cast<unsigned>(volatile_write) + 1;
constexpr unsigned kRelations = static_cast<unsigned>(unknown) + 1;

constexpr Transition find_row(CellAccess access, CellState state, Relation relation) {
  Transition found;
  for (const Row& row : kRows) {
    if (!row.accesses.contains(access) || !row.states.contains(state) || !row.relations.contains(relation)) continue;
    WARPSAN_CHECK(found.effect == none);  // two rows that overlap stop the build
    found = {row.transition.effect, row.transition.effect == keep ? state : row.transition.next};
  }
  return found;
}

inline constexpr auto kTable = [] {
  std::array<std::array<std::array<Transition, kRelations>, kCellStates>, kAccesses> table{};
  for (unsigned access = 0; access < kAccesses; ++access) {
    for (unsigned state = 0; state < kCellStates; ++state) {
      for (unsigned relation = 0; relation < kRelations; ++relation)
        table[access][state][relation] = find_row(CellAccess(access), CellState(state), Relation(relation));
    }
  }
  return table;
}();

// The least that the last write must be to the access.
constexpr Relation needed_of_write(CellAccess access, CellState next) {
  if (next == reads_of_grid || next == updates_of_grid) return past;
  if (next == reads_of_block || next == updates_of_block) return before_barrier;
  // Volatile writes do not conflict with each other, so one does not replace another.
  return access == volatile_write ? obsolete : own;
}

}  // namespace transitions

constexpr Transition transition_for(CellAccess access, CellState state, Relation relation) {
  return transitions::kTable[static_cast<unsigned>(access)][static_cast<unsigned>(state)]
                            [static_cast<unsigned>(relation)];
}

// Records the access, whose epoch is `self`. Returns false, having changed nothing, if it needs the general rule.
// The judge has these members:
//
//   Relation of_conflicting(Epoch)   for an access that conflicts with the current one
//   Relation of_compatible(Epoch)    for one that does not
//   bool accepts_undefined()         the caller has dealt with a read of bytes that nothing wrote
template <class Judge>
[[gnu::always_inline]] inline bool try_transition(LockedCell& cell, CellAccess access, Epoch self, const Judge& judge) {
  using namespace transitions;
  const CellState state = cell.readers.state();
  if (!kUnpacked.contains(state)) return false;
  const Epoch latest = cell.readers.latest();
  WARPSAN_DCHECK((state == unread) == !latest && (!cell.readers.has_second() || cell.second.tick() <= latest.tick()));

  const bool overwrites = access == write || access == volatile_write;
  Relation relation = overwrites ? judge.of_conflicting(latest) : judge.of_compatible(latest);
  if (kPairs.contains(state) && relation != obsolete) relation = std::max(relation, judge.of_conflicting(cell.second));
  const auto [effect, next] = transition_for(access, state, relation);
  if (effect == none || judge.of_conflicting(cell.write.epoch()) > needed_of_write(access, next)) return false;
  // Each reader must learn that the bytes are undefined, and an update makes them defined.
  if (!overwrites && !cell.write.is_defined() && !(access == read && effect == replace && judge.accepts_undefined()))
    return false;

  using Kind = LastWrite::Kind;
  if (effect == overwrite) cell.write = LastWrite(self, access == write ? Kind::plain : Kind::volatile_write);
  if (effect == demote) cell.write = LastWrite(latest, access == read ? Kind::update : Kind::read);
  if (effect == pair) cell.second = std::min(latest, self);
  if (effect != keep)
    cell.readers = Readers(next, effect == overwrite ? Epoch() : effect == pair ? std::max(latest, self) : self);
  return true;
}

}  // namespace warpsan::detect
