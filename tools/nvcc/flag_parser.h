// What the reading of nvcc's command line (flags.cpp) and the table of its flags (flag_table.cpp) share.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tools/common/failure.h"
#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

struct Parser {
  Request request;
  std::deque<std::string> pending;  // the words that have not been read yet
  std::set<unsigned> architectures;
  std::set<unsigned> specific_architectures;  // those with a suffix, such as sm_90a
  std::optional<Language> language;           // from -x
  bool forward_unknown = false;               // whether an unknown flag is the host compiler's, and not an error
  unsigned option_files = 0;                  // how many have been read
};

using Value = const std::string&;

struct Flag {
  std::string_view long_name;
  std::string_view short_name;
  bool takes_value;
  std::function<void(Parser&, Value)> apply;
};

// `spelling` has its dashes. Null if nvcc has no such flag.
const Flag* find_flag(std::string_view spelling);

// nvcc's lists are separated by commas, except in quotes or after a backslash.
Words split_list(std::string_view list);

// A list of paths is separated by commas, unless the whole of it names something that exists.
void add_paths(Words& paths, Value list);

void pass_to_linker(Parser& parser, const Words& words);

// Puts the files' words in front of those that are pending.
void read_option_files(Parser& parser, Value list);

// Takes a flag of g++. Those that change what a program means are kept. Tuning, sanitizers and warnings are the real
// build's concern, and clang would refuse or misjudge some of them.
void add_host_flag(Parser& parser, Value flag);

// Takes the value of -Xcompiler.
void add_host_flags(Parser& parser, Value list);

}  // namespace warpsan::nvcc
