#include "core/base/text/masks.h"

#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::text {
namespace {

/// Shorter values are switches such as "true", and masking them would garble the record.
constexpr std::size_t shortestSecret = 8;
/// The lines of a key's body are longer than this, and have no spaces, unlike those around it.
constexpr std::size_t shortestKeyLine = 32;
constexpr std::string_view keyLineSuffix = ", one line";

} // namespace

void Masks::learn(const std::string& name, const std::string& value)
{
    if (value.size() < shortestSecret)
        return;
    names.emplace(value, name);
    // A key of several lines looks like this on a terminal.
    std::string shown;
    for (const char byte : value)
        shown.append(byte == '\n' ? 1 : 0, '\r').push_back(byte);
    names.emplace(std::move(shown), name);
    // Programs indent such a key, number its lines, or show only some.
    for (const auto& whole : split(value, '\n'))
        if (const auto line = trim(whole);
            line.size() >= shortestKeyLine && !line.contains(' ') && line != trim(value))
            names.emplace(line, name + std::string(keyLineSuffix));
}

std::string Masks::mask(std::string text) const
{
    // Whole values go first, since only they can be put back.
    for (const bool lines : {false, true}) {
        for (const auto& [value, name] : names) {
            if (name.ends_with(keyLineSuffix) != lines)
                continue;
            for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;) {
                const std::string mark = std::string(opening) + name + ']';
                text.replace(at, value.size(), mark);
                at += mark.size();
            }
        }
    }
    return text;
}

std::size_t Masks::settledLength(std::string_view stream) const
{
    std::size_t cut = stream.size();
    // Moving the cut for one secret may put it into the middle of another.
    for (std::size_t before = cut + 1; cut < before;) {
        before = cut;
        for (const auto& [value, name] : names)
            for (std::size_t at = cut - std::min(cut, value.size() - 1); at < cut; ++at)
                if (value.starts_with(stream.substr(at, value.size())))
                    cut = at;
    }
    return cut;
}

Masks Masks::foundIn(const std::vector<std::string>& texts) const
{
    Masks found;
    for (const auto& secret : names)
        if (std::ranges::any_of(texts, [&](const std::string& text) { return text.contains(secret.first); }))
            found.names.insert(secret);
    return found;
}

} // namespace paddock::text
