// Reading inputs and writing reports. Failures throw UsageError, naming the path and the cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsan {

std::string read_file(const std::string& path);
// Instead of throwing, this leaves the cause in errno.
std::optional<std::string> try_read_file(const std::string& path);

// Whether the path names a device or pipe.
bool is_stream(const std::string& path);

// Readers see the old file or the whole new one. A symbolic link is followed, and a device or pipe is written in place.
void write_file(const std::string& path, std::string_view content);

// Throws if write_file() would be refused. It leaves an existing file as it is.
void require_writable(const std::string& path);

// False if some of the text could not be written.
bool write_all(int descriptor, std::string_view text);

// Replaces %p with the process id, %e with the program's name and %% with a percent sign.
std::string expand_placeholders(std::string_view path);

// Empty if it has been removed.
std::string working_directory();

// The tidy absolute form of a path that may be relative to `directory`. An empty path stays empty.
std::string full_path(const std::string& path, const std::string& directory);

// The path from `directory` if the file lies below it; otherwise the absolute path.
std::string display_path(const std::string& path, const std::string& directory);

}  // namespace warpsan
