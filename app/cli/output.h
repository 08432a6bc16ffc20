#pragma once

#include "core/api/types/codec.h"

#include <optional>
#include <vector>

/// Printing. Whatever may come from a sandbox goes through here, and stays text.
namespace paddock::cli {

/// Paddock's own words, on standard error.
void say(std::string_view message);
/// One line on standard output.
void printLine(std::string_view line);
/// Bytes on standard output, as they are.
void printRaw(std::string_view bytes);
/// Hidden characters are written as \u escapes, so the result is safe in a terminal too.
void printJson(const Json& value);
/// A value of the API, as the daemon sends it.
template <typename T>
    requires(!std::is_same_v<T, Json>)
void printJson(const T& value)
{
    printJson(api::encodeAny(value).json());
}
/// Aligned columns; the first row is the heading.
void printTable(const std::vector<std::vector<std::string>>& rows);

/// Reads one line from standard input after a prompt. Empty at the end of the input.
std::optional<std::string> ask(std::string_view prompt);

} // namespace paddock::cli
