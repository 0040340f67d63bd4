// How the runtime has a batch of deferred kernels compiled. It runs
//
//   warpsan compile-batch DIGEST NUMBER FORMS
//
// with the module's bitcode in a file on standard input, and one socket as standard output and standard error. The
// command writes the path of a shared library between the two bytes below, and keeps that file until the socket is shut
// down. If it fails, it writes a message and exits.
#pragma once

namespace warpsan::abi {

inline constexpr const char* kBatchCommand = "compile-batch";
// FORMS is one of these. A process runs all its deferred kernels one way, so it has no use for both.
inline constexpr const char* kWarpForms = "warps";
inline constexpr const char* kThreadForms = "threads";
inline constexpr char kStartOfPath = '\2';
inline constexpr char kEndOfPath = '\0';

}  // namespace warpsan::abi
