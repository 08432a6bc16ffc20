#include "core/policy/model/paths.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

namespace paddock::policy {

Result<std::string> normalPath(std::string_view written)
{
    if (written.empty())
        return fail(Error::Code::Invalid, "the path is empty");
    if (written.starts_with('$'))
        return fail(Error::Code::Invalid, "variables are not expanded in a path, so write ~/ for the home");
    auto parts = text::split(written, '/');
    std::erase(parts, ".");
    const bool absolute = written.starts_with('/');
    if (!absolute && !parts.empty() && parts[0].starts_with('~') && (parts[0] != "~" || written[0] != '~'))
        return fail(Error::Code::Invalid, "a path can start with ~ only as ~/, for your own home");
    for (std::size_t i = 0; i < parts.size(); ++i)
        if (parts[i] == ".." && (i == 0 ? absolute : parts[i - 1] != ".."))
            return fail(Error::Code::Invalid, "write the path without \"..\" inside it");
    if (!absolute && parts.empty())
        return ".";
    return (absolute ? "/" : "") + text::join(parts, "/");
}

std::string expandPath(std::string_view path, const std::string& home, const std::string& project)
{
    const bool fromHome = path.starts_with('~');
    std::string expanded = fromHome ? home : path.starts_with('/') ? "/" : project;
    for (const auto& part : text::split(path.substr(fromHome ? 1 : 0), '/')) {
        if (part == "..")
            expanded = expanded == "/" ? expanded : sys::parentPath(expanded);
        else if (part != ".")
            expanded = sys::joinPath(expanded, part);
    }
    return expanded;
}

} // namespace paddock::policy
