#include "detectors/shadow/tile_cells.h"

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

TileCells::TileCells(Shadow& shadow, std::uintptr_t window, std::size_t bytes)
    : shadow_(shadow), window_(window), granules_(bytes / kGranuleBytes + 1) {
  WARPSAN_CHECK(window % kGranuleBytes == 0);
}

void TileCells::hand_over(std::uintptr_t address) {
  const Granule granule = std::exchange(granule_at(address), {kInWordCells});
  for (std::uintptr_t word = address; word < address + kGranuleBytes; word += emu::kWordBytes)
    shadow_.word_at(word) = {granule.write ? LastWrite(granule.write) : LastWrite::never(), Readers()};
  if (!granule.readers.front()) return;
  shadow_.for_each_slot(address, kGranuleBytes, true, [&](Shadow::Slot& slot) {
    shadow_.update(slot, nullptr, [&](History& history) {
      for (const Epoch reader : granule.readers) {
        if (reader) history.add_unchecked(reader, {emu::SiteKind::read});
      }
    });
  });
}

void TileCells::try_take_back(std::uintptr_t address) {
  const Cell first = shadow_.word_at(address);
  if (!EnumSet{CellState::unread, CellState::one_read, CellState::two_reads}.contains(first.readers.state()) ||
      !first.write.is_defined() || first.write.kind() != LastWrite::Kind::plain)
    return;
  const auto second_at = [&](std::uintptr_t word) {
    return first.readers.has_second() ? shadow_.second_at(word) : Epoch();
  };
  for (std::uintptr_t word = address; word < address + kGranuleBytes; word += emu::kWordBytes) {
    const Cell& cell = shadow_.word_at(word);
    if (cell.write != first.write || cell.readers != first.readers || second_at(word) != second_at(address)) return;
  }
  granule_at(address) = {first.write.epoch(), {first.readers.latest(), second_at(address)}};
}

}  // namespace warpsan::detect
