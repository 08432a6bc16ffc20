#pragma once

#include <string>
#include <variant>
#include <vector>

/// Where each value is in the text of a TOML file. toml++ keeps no comments and tells no byte offsets.
namespace paddock::editing {

/// A name in a table, or a position in a list.
using Step = std::variant<std::string, std::size_t>;
using Path = std::vector<Step>;

bool startsWith(const Path& path, const Path& prefix);

struct Span {
    enum class Kind {
        Section, ///< From a [header] to the end of its last entry. The first span is the one with no header.
        Entry,   ///< key = value
        Element, ///< Of a list in brackets.
    };

    Kind kind = Kind::Section;
    Path path;
    std::size_t parent = 0; ///< The span that it is written in.
    std::size_t begin = 0;
    std::size_t value = 0; ///< Where the value begins, or the header ends.
    std::size_t end = 0;
};

/// In the order of the text, which must be valid TOML.
std::vector<Span> findSpans(std::string_view text);

/// The first position from `at` that is neither space nor in a comment.
std::size_t skipBlank(std::string_view text, std::size_t at);

} // namespace paddock::editing
