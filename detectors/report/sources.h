// What a finding takes from the user's source files: its excerpts and its fingerprint.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/report/finding.h"

namespace warpsan::report {

// Where the fault is, as opposed to where its memory was declared or its kernel launched.
std::vector<const Location*> guilty_locations(const Finding& finding);

// The location itself, then the frames of the user's code that led to it.
std::vector<StackFrame> user_frames(const Location& location);

class Sources {
 public:
  // Relative paths are taken from `directory`.
  explicit Sources(std::string directory) : directory_(std::move(directory)) {}

  // Makes the paths absolute, quotes the line, and moves the column to the start of the expression.
  void annotate(Location& location);
  // The same for each location, and sets the fingerprint.
  void annotate(Finding& finding);

  // Empty if the file cannot be read.
  const std::vector<std::string>& lines_of(const std::string& path) { return load(path).lines; }

 private:
  struct LineIdentity {
    std::string function;
    unsigned equal_lines = 0;  // in the function, up to and including this one
  };

  struct File {
    std::vector<std::string> lines;
    bool has_byte_order_mark = false;
    std::vector<LineIdentity> identities;  // empty until a fingerprint needs one
  };

  File& load(const std::string& path);
  static std::vector<LineIdentity> identify(const std::vector<std::string>& lines);
  std::string identity_of(const StackFrame& frame);
  std::string fingerprint_of(const Finding& finding);

  std::string directory_;
  std::map<std::string, File> files_;
};

}  // namespace warpsan::report
