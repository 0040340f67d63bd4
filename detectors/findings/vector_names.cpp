#include "detectors/findings/vector_names.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>

#include "detectors/report/sources.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/support/lexer.h"
#include "emu/support/spin_lock.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

struct VectorSites {
  const emu::Site* constructed_at;
  const emu::Site* allocated_at;
  bool is_allocation;
};

struct KnownVectors {
  SpinLock lock;
  std::unordered_map<std::uintptr_t, VectorSites> by_storage;
};

KnownVectors& known_vectors() { return immortal<KnownVectors>(); }

std::optional<VectorSites> sites_of(std::uintptr_t begin) {
  const std::scoped_lock guard(known_vectors().lock);
  const auto found = known_vectors().by_storage.find(begin);
  return found != known_vectors().by_storage.end() ? std::optional(found->second) : std::nullopt;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

// The tokens of a line, as seen from one of them.
class LineAround {
 public:
  LineAround(std::span<const SourceToken> tokens, std::size_t at) : tokens_(tokens), at_(at) {}

  // The variable that the line declares, assigns or resizes here.
  [[nodiscard]] std::string_view variable(std::string_view function) const {
    if (is_one_of(text(0), {"resize", "reserve", "assign", "insert", "push_back", "shrink_to_fit"}))
      return text(-1) == "." ? word(-2) : text(-1) == ">" && text(-2) == "-" ? word(-3) : "";
    if (text(0) == "=") return word(-1);
    // Inside parentheses, the vector is a temporary.
    int depth = 0, back = -1;
    for (; !is_one_of(text(back), {"", ";", "{", "}", "="}); --back) depth += (text(back) == "(") - (text(back) == ")");
    if (depth != 0) return {};
    if (is_declarator() && function != text(0)) return word(0);
    return text(back) == "=" ? word(back - 1) : "";
  }

 private:
  // After a type, or in a list of declarators or of members' initialisers.
  [[nodiscard]] bool is_declarator() const {
    const bool follows_type = !word(-1).empty() && !is_one_of(text(-1), {"new", "return", "struct", "class", "else"});
    const bool is_listed = is_one_of(text(-1), {"", ">", ","}) || (text(-1) == ":" && text(-2) != ":");
    return (follows_type || is_listed) && is_one_of(text(1), {"(", "{", ";", ",", "=", "["});
  }

  [[nodiscard]] const SourceToken* token(int offset) const {
    return at_ + offset < tokens_.size() ? &tokens_[at_ + offset] : nullptr;
  }
  [[nodiscard]] std::string_view text(int offset) const { return token(offset) != nullptr ? token(offset)->text : ""; }
  [[nodiscard]] std::string_view word(int offset) const {
    return token(offset) != nullptr && token(offset)->is_word ? text(offset) : "";
  }

  std::span<const SourceToken> tokens_;
  std::size_t at_;
};

std::string variable_at(const emu::Site* site) {
  const emu::Frame* frame = site != nullptr ? site->frame : nullptr;
  if (frame == nullptr || frame->library || frame->line == 0 || frame->column == 0) return {};
  report::Sources sources(".");
  const std::vector<std::string>& lines = sources.lines_of(frame->file);
  if (frame->line > lines.size() || frame->column > lines[frame->line - 1].size()) return {};
  const std::string& line = lines[frame->line - 1];
  const std::vector<SourceToken> tokens = lex_cxx(line);
  const auto at =
      std::ranges::find(tokens, &line[frame->column - 1], [](const SourceToken& each) { return each.text.data(); });
  if (at == tokens.end()) return {};
  const std::string_view function = frame->function;
  const std::string_view name =
      LineAround(tokens, at - tokens.begin()).variable(function.substr(0, function.find('<')));
  // A macro's expansion has the place of the macro's name.
  return std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; }) || name.size() <= 2
             ? std::string(name)
             : "";
}

std::string name_from(const VectorSites& sites) {
  std::string name = variable_at(sites.constructed_at);
  return name.empty() ? variable_at(sites.allocated_at) : name;
}

}  // namespace

void note_vector(const void* begin, std::size_t capacity, const emu::Site* site) {
  const emu::Object* object = emu::find_object(begin);
  // A vector inside a pool does not give its name to the pool.
  if (object != nullptr && (object->data() != begin || object->size != capacity)) return;
  const std::scoped_lock guard(known_vectors().lock);
  known_vectors().by_storage[reinterpret_cast<std::uintptr_t>(begin)] = {
      site, object != nullptr ? object->allocated_at : nullptr, object != nullptr};
}

void forget_host_vector(const void* begin) {
  const std::scoped_lock guard(known_vectors().lock);
  auto& all = known_vectors().by_storage;
  const auto found = all.find(reinterpret_cast<std::uintptr_t>(begin));
  if (found != all.end() && !found->second.is_allocation) all.erase(found);
}

std::string name_of_vector(const emu::Object& object) {
  const std::optional<VectorSites> sites = sites_of(object.begin);
  // Another allocation may have the address by now.
  return sites && sites->allocated_at == object.allocated_at ? name_from(*sites) : "";
}

std::string name_of_vector_at(std::uintptr_t begin) {
  const std::optional<VectorSites> sites = sites_of(begin);
  return sites ? name_from(*sites) : "";
}

}  // namespace warpsan::detect
