#pragma once

#include <string>

namespace paddock::text {

/// A value or a subsection's name, as git's configuration files need it.
inline std::string quotedForGit(std::string_view value)
{
    std::string out = "\"";
    for (const char letter : value) {
        if (letter == '"' || letter == '\\' || letter == '\n')
            out += '\\';
        out += letter == '\n' ? 'n' : letter;
    }
    return out + '"';
}

} // namespace paddock::text
