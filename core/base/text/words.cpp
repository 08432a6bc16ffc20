#include "core/base/text/words.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <fmt/core.h>
#include <span>

namespace paddock::text {
namespace {

using Unit = std::pair<std::string_view, double>;

/// Takes one number and its unit off the front of lower-case text.
std::optional<double> takeAmount(std::string_view& text, std::span<const Unit> units)
{
    double number = 0;
    if (text.empty() || text[0] < '0' || text[0] > '9')
        return std::nullopt;
    const auto parsed = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    if (parsed.ec != std::errc())
        return std::nullopt;
    text = trim({parsed.ptr, text.end()});
    const auto name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    text = trim(text.substr(name.size()));
    const auto unit = std::ranges::find(units, name, &Unit::first);
    if (unit == units.end() || (name.empty() && !text.empty()))
        return std::nullopt;
    return number * unit->second;
}

} // namespace

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    while (!text.empty()) {
        const auto part = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        if (!part.empty())
            parts.emplace_back(part);
    }
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator)
{
    std::string out;
    for (const auto& part : parts)
        out.append(&part == parts.data() ? "" : separator).append(part);
    return out;
}

std::string_view trim(std::string_view text)
{
    const auto first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lowerAscii(std::string_view text)
{
    std::string out(text);
    for (char& letter : out)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return out;
}

std::string count(std::uint64_t number, std::string_view noun)
{
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string showCommand(const std::vector<std::string>& argv)
{
    std::vector<std::string> words;
    for (const auto& argument : argv) {
        const std::string shown = visible(argument);
        if (!shown.empty() && shown.find_first_of(" '\"\\$`!*?[]{}()<>|&;#~") == std::string::npos) {
            words.push_back(shown);
            continue;
        }
        if (shown != argument) {
            // In plain quotes, a line break would look like a backslash and an n.
            std::string escaped;
            for (const char letter : argument)
                escaped.append(letter == '\\' || letter == '\'' ? 1 : 0, '\\').push_back(letter);
            words.push_back("$'" + visible(escaped) + "'");
            continue;
        }
        std::string quoted = "'";
        for (const char letter : shown)
            quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
        words.push_back(quoted + "'");
    }
    return join(words, " ");
}

Result<std::chrono::milliseconds> parseDuration(std::string_view text)
{
    static constexpr std::array<Unit, 8> units{{{"", 1e3},
                                                {"ms", 1},
                                                {"s", 1e3},
                                                {"sec", 1e3},
                                                {"m", 6e4},
                                                {"min", 6e4},
                                                {"h", 36e5},
                                                {"d", 864e5}}};
    const std::string lower = lowerAscii(trim(text));
    std::string_view rest = lower;
    double total = 0;
    do {
        const auto amount = takeAmount(rest, units);
        if (!amount)
            return fail(
                Error::Code::Invalid,
                fmt::format("\"{}\" is not a length of time; write it like 30s, 5m or 2h", visible(text)));
        total += *amount;
    } while (!rest.empty());
    if (total < 1 || total > 365 * 864e5)
        return fail(Error::Code::Invalid, fmt::format("\"{}\" must be between 1ms and 365d", visible(text)));
    return std::chrono::milliseconds(static_cast<std::int64_t>(total));
}

Result<std::uint64_t> parseSize(std::string_view text)
{
    constexpr double k = 1024;
    constexpr double m = k * k;
    constexpr double g = m * k;
    constexpr double t = g * k;
    static constexpr std::array<Unit, 14> units{{{"", 1},
                                                 {"b", 1},
                                                 {"k", k},
                                                 {"kb", k},
                                                 {"kib", k},
                                                 {"m", m},
                                                 {"mb", m},
                                                 {"mib", m},
                                                 {"g", g},
                                                 {"gb", g},
                                                 {"gib", g},
                                                 {"t", t},
                                                 {"tb", t},
                                                 {"tib", t}}};
    const std::string lower = lowerAscii(trim(text));
    std::string_view rest = lower;
    const auto amount = takeAmount(rest, units);
    if (!amount || !rest.empty() || *amount > t * k)
        return fail(Error::Code::Invalid,
                    fmt::format("\"{}\" is not a size; write it like 512M or 2G", visible(text)));
    return static_cast<std::uint64_t>(*amount);
}

std::string showSize(std::uint64_t bytes)
{
    constexpr std::array<std::string_view, 5> names{"B", "kB", "MB", "GB", "TB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < names.size(); ++unit)
        amount /= 1024;
    std::string number = fmt::format("{:.{}f}", amount, amount < 10 ? 1 : 0);
    if (number.ends_with(".0"))
        number.resize(number.size() - 2);
    return fmt::format("{} {}", number, names[unit]);
}

std::int64_t nowMs()
{
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

std::string timestamp(std::int64_t ms)
{
    const std::time_t seconds = ms / 1000;
    std::tm parts{};
    ::gmtime_r(&seconds, &parts);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                       parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, ms % 1000);
}

} // namespace paddock::text
