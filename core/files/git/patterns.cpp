#include "core/files/git/patterns.h"

#include "core/base/text/words.h"

#include <fnmatch.h>
#include <ranges>

namespace paddock::git {
namespace {

bool isLiteral(std::string_view part)
{
    return part.find_first_of("*?[\\") == std::string_view::npos;
}

bool matchesPart(const std::string& part, std::string_view name, bool anyCase)
{
    if (anyCase)
        return ::fnmatch(part.c_str(), std::string(name).c_str(), FNM_CASEFOLD) == 0;
    const std::string_view view(part);
    if (isLiteral(view))
        return view == name;
    if (view.front() == '*' && isLiteral(view.substr(1)))
        return name.ends_with(view.substr(1));
    if (view.back() == '*' && isLiteral(view.substr(0, view.size() - 1)))
        return name.starts_with(view.substr(0, view.size() - 1));
    return ::fnmatch(part.c_str(), std::string(name).c_str(), 0) == 0;
}

/// Only the latest "**" is ever retried, which is enough and keeps the cost quadratic at worst.
bool matchesParts(const std::vector<std::string>& parts, std::string_view path, bool anyCase)
{
    const auto endOf = [&](std::size_t from) { return std::min(path.find('/', from), path.size()); };
    std::size_t part = 0;
    std::optional<std::pair<std::size_t, std::size_t>> retry;
    for (std::size_t at = 0; at < path.size();) {
        if (part < parts.size() && parts[part] == "**") {
            retry = {++part, at};
        } else if (part < parts.size() &&
                   matchesPart(parts[part], path.substr(at, endOf(at) - at), anyCase)) {
            ++part;
            at = endOf(at) + 1;
        } else if (retry) {
            part = retry->first;
            at = retry->second = endOf(retry->second) + 1;
        } else {
            return false;
        }
    }
    while (part < parts.size() && parts[part] == "**")
        ++part;
    return part == parts.size();
}

} // namespace

Patterns::Patterns(const std::vector<std::string>& lines)
{
    for (const auto& line : lines)
        add(line);
}

void Patterns::add(std::string_view line)
{
    if (line.ends_with('\r'))
        line.remove_suffix(1);
    while (line.ends_with(' ') && !line.ends_with("\\ "))
        line.remove_suffix(1);
    if (line.starts_with('#'))
        return;

    Pattern pattern;
    pattern.negated = line.starts_with('!');
    line.remove_prefix(pattern.negated ? 1 : 0);
    pattern.foldersOnly = line.ends_with('/');
    line.remove_suffix(pattern.foldersOnly ? 1 : 0);
    pattern.anchored = line.contains('/');
    pattern.parts = text::split(line, '/');
    if (pattern.parts.empty())
        return;
    // A final "**" means everything inside, but not the folder itself.
    if (pattern.anchored && pattern.parts.back() == "**")
        pattern.parts.insert(pattern.parts.end() - 1, "*");
    m_patterns.push_back(std::move(pattern));
}

void Patterns::addFile(std::string_view content)
{
    if (content.starts_with("\xef\xbb\xbf"))
        content.remove_prefix(3);
    for (const auto& line : text::split(content, '\n'))
        add(line);
}

std::optional<bool> Patterns::match(std::string_view path, bool isFolder, bool anyCase) const
{
    const auto name = path.substr(path.rfind('/') + 1);
    for (const auto& pattern : std::views::reverse(m_patterns)) {
        if (pattern.foldersOnly && !isFolder)
            continue;
        if (pattern.anchored ? matchesParts(pattern.parts, path, anyCase)
                             : matchesPart(pattern.parts[0], name, anyCase))
            return !pattern.negated;
    }
    return std::nullopt;
}

bool Patterns::covers(std::string_view path, bool isFolder) const
{
    if (empty())
        return false;
    for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1))
        if (match(path.substr(0, slash), true).value_or(false))
            return true;
    return match(path, isFolder).value_or(false);
}

} // namespace paddock::git
