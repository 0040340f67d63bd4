// How compiled code proves that it was made for this runtime.
//
// Generated code has the runtime's layouts and fast paths built in, so code from another version of warpsan would give
// wrong verdicts. Every object file that uses the runtime therefore carries a stamp with a hash of the ABI, which the
// build computes (tools/abi_hash). The object's first constructor shows the stamp to the runtime.
//
// Linkers resolve symbols before any constructor runs, and would bury the real cause under a list of undefined ones. So
// an object refers to all of warpsan's own symbols weakly, apart from the function that takes the stamp.
//
// This file is how versions recognise each other. Unlike the rest of the ABI, it must never change.
#pragma once

#include <array>
#include <string_view>

namespace warpsan::abi {

using Hash = std::array<char, 16>;  // hexadecimal digits

// This version's. It is defined in a generated file.
extern const Hash kHash;

struct Stamp {
  Hash hash;
  const char* source;  // the file that was compiled
  const void* marker;  // always null; it keeps the marker in a shared library's symbol table
};

inline constexpr std::string_view kStampFunction = "__warpsan_register_module";

// This and the hash name the marker, a weak symbol that nothing defines. A linker can list the files that refer to it.
inline constexpr std::string_view kMarkerPrefix = "__warpsan_abi_";

// The first release had no stamps. Its CUDA objects pass kStampFunction a record that opens with the 32-bit number 1
// or 2. Its host-only objects register nothing, and are known by these symbols, which later versions do not use.
inline constexpr std::array kUnstampedSymbols = std::to_array<std::string_view>({
    "__warpsan_call_site",
    "__warpsan_host_access",
    "__warpsan_host_escape",
    "__warpsan_host_fence",
    "__warpsan_host_observe",
    "__warpsan_host_openmp",
    "__warpsan_host_publish",
    "__warpsan_host_string",
});

}  // namespace warpsan::abi

// Ends the process unless the stamp is this version's.
extern "C" void __warpsan_register_module(const warpsan::abi::Stamp* stamp);
