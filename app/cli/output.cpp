#include "app/cli/output.h"

#include "core/base/sys/fd.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::cli {
namespace {

std::size_t characterCount(std::string_view utf8)
{
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

void appendEscape(std::string& out, char32_t value)
{
    if (value > 0xFFFF) {
        appendEscape(out, 0xD800 + ((value - 0x10000) >> 10));
        return appendEscape(out, 0xDC00 + (value & 0x3FF));
    }
    std::array<char, 8> escape{};
    std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned>(value));
    out += escape.data();
}

} // namespace

void say(std::string_view message)
{
    ignore(sys::writeAll(STDERR_FILENO, "paddock: " + text::visible(message) + '\n'));
}

void printLine(std::string_view line)
{
    printRaw(text::visible(line) + '\n');
}

void printRaw(std::string_view bytes)
{
    if (const auto written = sys::writeAll(STDOUT_FILENO, bytes); !written) {
        // A patch that was cut short by a full disk must not look like success.
        if (written.error().errnum() != EPIPE)
            say(written.error().during("standard output").message());
        std::exit(1);
    }
}

void printJson(const Json& value)
{
    const std::string encoded = text::encodeJson(value);
    std::string out;
    for (std::string_view rest = encoded; !rest.empty();) {
        const auto [character, length] = text::decodeUtf8(rest);
        if (text::isHiddenCharacter(character))
            appendEscape(out, character);
        else
            out += rest.substr(0, length);
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    printRaw(out + '\n');
}

void printTable(const std::vector<std::vector<std::string>>& rows)
{
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows)
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], characterCount(text::visible(row[column])));
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = text::visible(row[column]);
            line.append(cell).append(widths[column] - characterCount(cell) + 2, ' ');
        }
        printRaw(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
    }
}

std::optional<std::string> ask(std::string_view prompt)
{
    printRaw(prompt);
    std::string line;
    // Byte by byte, so that no later line is taken along.
    for (char byte = 0; byte != '\n'; line += byte)
        if (sys::retry([&] { return ::read(STDIN_FILENO, &byte, 1); }) != 1)
            return std::nullopt;
    return text::lowerAscii(text::trim(line));
}

} // namespace paddock::cli
