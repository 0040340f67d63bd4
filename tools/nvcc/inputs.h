// Checks the files and folders that a command line names against the file system, once all its flags have been read.
#pragma once

#include <optional>
#include <string>

#include "tools/common/failure.h"
#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

// A word that follows an input file and does not look like one.
class StrayWord : public Failure {
 public:
  using Failure::Failure;
};

// Gives each input file its language: `forced`, which comes from -x, or else the one that its name implies.
void classify_inputs(Request& request, std::optional<Language> forced);

// Adds the folders that the environment names, keeps a real toolkit out of the search, and moves a project's own copy
// of Thrust behind warpsan's back end.
void arrange_header_folders(Request& request);

}  // namespace warpsan::nvcc
