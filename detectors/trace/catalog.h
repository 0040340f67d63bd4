// Gives the program's sites, files and objects their rows in a trace, each when it is first mentioned.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "detectors/report/sources.h"
#include "detectors/trace/database.h"
#include "detectors/trace/options.h"
#include "emu/core/memory/objects.h"

namespace warpsan::trace {

using Row = std::optional<std::int64_t>;

class Catalog {
 public:
  struct SiteRow {
    Row id;
    bool passes_line_filter = true;
  };

  Catalog(const Database& database, std::vector<LineFilter> lines);

  // The innermost frame of the user's; or of `fallback`, if all of `frame` is a library's. `kind` must be a literal.
  SiteRow site(const emu::Frame* frame, const char* kind, const emu::Frame* fallback = nullptr,
               std::uint32_t position = 0, const char* role = nullptr);
  Row site(const emu::Site* site, const char* kind) {
    return site == nullptr ? Row() : this->site(site->frame, kind).id;
  }

  std::int64_t object(const emu::Object& object);
  std::int64_t local(const emu::Variable& variable) { return variable_row(variable, variable.size); }
  // Descriptors are reused.
  void forget(const emu::Object& object) { allocations_.erase(&object); }

 private:
  std::int64_t file(const std::string& path);
  std::int64_t variable_row(const emu::Variable& variable, std::size_t size);
  std::optional<std::string> copied_from(report::Location place, std::string_view line);

  Statement add_file_, add_site_, add_object_;
  std::vector<LineFilter> lines_;
  report::Sources sources_;
  std::map<std::string, std::int64_t> files_;
  std::map<std::tuple<const emu::Frame*, const char*, const emu::Frame*, std::uint32_t, const char*>, SiteRow> sites_;
  std::unordered_map<const emu::Object*, std::int64_t> allocations_;
  std::map<std::tuple<const emu::Frame*, const char*, std::size_t>, std::int64_t> variables_;
  std::int64_t site_count_ = 0, object_count_ = 0;
};

// Null if there is none.
const emu::Frame* user_frame(const emu::Frame* frame);

const char* name_of(Space space);

}  // namespace warpsan::trace
