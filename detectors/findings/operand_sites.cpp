#include "detectors/findings/operand_sites.h"

#include <map>
#include <mutex>
#include <tuple>

#include "emu/core/memory/modules.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

struct OperandSites {
  SpinLock lock;
  std::map<std::tuple<const emu::Frame*, std::string, emu::OperandUse, std::size_t>, emu::Site> sites;
  std::map<const emu::Site*, std::string> names;
};

}  // namespace

const emu::Site& operand_site(const emu::Site* call, const emu::Operand& operand, emu::OperandUse use) {
  const auto size = static_cast<std::uint8_t>(operand.element_size);
  const emu::Site wanted{.frame = call != nullptr ? call->frame : nullptr,
                         .size = size,
                         .kind = use == emu::OperandUse::write ? emu::SiteKind::write : emu::SiteKind::read,
                         .scope = Scope::system,
                         .alignment = size};
  auto& all = immortal<OperandSites>();
  std::unique_lock guard(all.lock);
  const auto [entry, is_new] = all.sites.try_emplace({wanted.frame, std::string(operand.name), use, size}, wanted);
  if (is_new) all.names[&entry->second] = operand.name;
  guard.unlock();
  emu::shared_site_id(entry->second);
  return entry->second;
}

std::string through_operand(const emu::Site& site) {
  auto& all = immortal<OperandSites>();
  const std::scoped_lock guard(all.lock);
  const auto found = all.names.find(&site);
  return found != all.names.end() ? " through '" + found->second + "'" : "";
}

}  // namespace warpsan::detect
