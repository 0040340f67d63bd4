#include "detectors/session/stale_code.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "detectors/session/run.h"
#include "emu/abi/stamp.h"

namespace warpsan::session {
namespace {

// The table in which an executable or shared library tells the dynamic linker what it needs.
class DynamicSection {
 public:
  DynamicSection(Elf64_Addr base, const Elf64_Dyn* entries) : base_(base), entries_(entries) {}

  [[nodiscard]] bool imports_unstamped_symbol() const {
    const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    const auto is_unstamped = [&](const Elf64_Rela& relocation) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      return symbol.st_name != 0 && symbol.st_shndx == SHN_UNDEF &&
             std::ranges::count(abi::kUnstampedSymbols, std::string_view(names + symbol.st_name)) > 0;
    };
    return std::ranges::any_of(relocations(DT_RELA, DT_RELASZ), is_unstamped) ||
           std::ranges::any_of(relocations(DT_JMPREL, DT_PLTRELSZ), is_unstamped);
  }

 private:
  // 0 if there is no such entry.
  [[nodiscard]] Elf64_Xword value(Elf64_Sxword tag) const {
    const Elf64_Dyn* entry = entries_;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  // The dynamic linker turns offsets into addresses, except in a read-only section such as the vDSO's.
  template <class Element>
  [[nodiscard]] const Element* table(Elf64_Sxword tag) const {
    const Elf64_Addr place = value(tag);
    return reinterpret_cast<const Element*>(place < base_ ? base_ + place : place);
  }

  [[nodiscard]] std::span<const Elf64_Rela> relocations(Elf64_Sxword start, Elf64_Sxword bytes) const {
    return {table<Elf64_Rela>(start), value(bytes) / sizeof(Elf64_Rela)};
  }

  Elf64_Addr base_;
  const Elf64_Dyn* entries_;
};

// For dl_iterate_phdr(). Stores an address in the first file that has unstamped code.
int find_unstamped_file(dl_phdr_info* file, std::size_t /*size*/, void* found) {
  for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    const auto* entries = reinterpret_cast<const Elf64_Dyn*>(file->dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_DYNAMIC && DynamicSection(file->dlpi_addr, entries).imports_unstamped_symbol()) {
      *static_cast<const void**>(found) = entries;
      return 1;
    }
  }
  return 0;
}

}  // namespace

void reject_unstamped_code() {
  const void* found = nullptr;
  if (dl_iterate_phdr(find_unstamped_file, static_cast<void*>(&found)) != 0) reject_code_at(found, nullptr);
}

void reject_code_at(const void* address, const char* source) {
  Dl_info holder{};
  end_run(ExitReason::stale_code,
          fmt::format("{} has code{} that another version of warpsan compiled; rebuild it",
                      dladdr(address, &holder) != 0 ? fmt::format("'{}'", holder.dli_fname) : "it",
                      source != nullptr ? fmt::format(" from '{}'", source) : ""));
}

}  // namespace warpsan::session

void __warpsan_register_module(const warpsan::abi::Stamp* stamp) {
  // The first release passes another record, which has no source. It opens with a small number where a hash has digits.
  const bool is_stamp = stamp->hash.front() >= '0';
  if (stamp->hash != warpsan::abi::kHash) warpsan::session::reject_code_at(stamp, is_stamp ? stamp->source : nullptr);
}
