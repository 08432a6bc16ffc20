#pragma once

#include "core/base/sys/result.h"

#include <chrono>
#include <cstdint>
#include <vector>

/// Reading and writing the short forms that people use: lists, commands, sizes and times.
namespace paddock::text {

/// Leaves out empty parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lowerAscii(std::string_view text);

/// "1 file", "3 files".
std::string count(std::uint64_t number, std::string_view noun);

/// Arguments as a shell would need them typed, passed through visible().
std::string showCommand(const std::vector<std::string>& argv);

/// "500ms", "30s", "5m", "1h30m", "2d"; a bare number is seconds.
Result<std::chrono::milliseconds> parseDuration(std::string_view text);
/// "512M", "2G", "1.5GiB", in powers of 1024; a bare number is bytes.
Result<std::uint64_t> parseSize(std::string_view text);
/// "612 MB", in powers of 1024.
std::string showSize(std::uint64_t bytes);

/// Milliseconds since 1970.
std::int64_t nowMs();
/// RFC 3339 in UTC with milliseconds, the form of every time in the API.
std::string timestamp(std::int64_t ms);

} // namespace paddock::text
