#include "detectors/uninitialized/tails.h"

#include "detectors/findings/words.h"
#include "detectors/shadow/definedness.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

// A shorter tail may be the padding at the end of a struct.
constexpr std::size_t kLongestPadding = 15;

}  // namespace

void check_copied_tail(const Activity& copy, const emu::Site& site, const emu::Object& object, std::uintptr_t address,
                       std::size_t bytes) {
  if (copy.muted || object.space != Space::global || unwritten_ranges(object, address + bytes - 1, 1).empty() ||
      !unwritten_ranges(object, address, 1).empty()) {
    return;
  }
  // A buffer with holes is sparse on purpose, or made of padded structs.
  const std::vector<ByteRange> unwritten = unwritten_ranges(object, address, bytes);
  if (unwritten.size() != 1) return;
  const auto [written, tail] = unwritten.front();

  const Epoch last = last_write_of(object, address + written - 1);
  if (last <= kInitialWrite) return;
  const Activity& writer = *EpochOwner(last).activity;
  if (writer.kind != Activity::Kind::launch || writer.muted) return;
  // The members of a struct are written by different instructions, and the elements of an array by one.
  if (tail <= kLongestPadding && last_write_of(object, address).site_id() != last.site_id()) return;

  const Place place = place_in(copy, &site);
  count_finding({Kind::uninitialized_read, report::Severity::warning, place}, [&](Finding& finding) {
    finding.message = fmt::format("{} takes {} that {} left unwritten to the host", name_of(copy),
                                  counted(tail, "byte"), name_of(writer));
    finding.locations.push_back(locate(place, Role::read));
    const emu::Site& store = site_of(last);
    finding.locations.push_back(
        locate(place_in(writer, &store), Role::write, "the last element to be written was written here"));
    add_object(finding, object);
    add_activity(finding, writer);
    finding.why = fmt::format("of the {} that are copied, only the first {} have been written.", counted(bytes, "byte"),
                              counted(written, "byte"));
    finding.hint = "make the launch cover every element, or copy only the part that it writes.";
  });
}

}  // namespace warpsan::detect
