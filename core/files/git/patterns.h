#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paddock::git {

/// A list of patterns in the language of .gitignore.
///
/// libgit2 applies such rules only to a checkout on disk, looking at each rule file again for every
/// path. A base is a stack of layers, and every start matches every file, so matching is done here.
class Patterns {
public:
    Patterns() = default;
    explicit Patterns(const std::vector<std::string>& lines);

    void add(std::string_view line);
    void addFile(std::string_view content);
    bool empty() const { return m_patterns.empty(); }

    /// The word of the last pattern that matches this very path: false if it is negated.
    std::optional<bool> match(std::string_view path, bool isFolder, bool anyCase = false) const;
    /// Whether the path or a folder above it matches.
    bool covers(std::string_view path, bool isFolder) const;

private:
    struct Pattern {
        std::vector<std::string> parts;
        bool anchored = false; ///< Otherwise it has one part, for the last component.
        bool foldersOnly = false;
        bool negated = false;
    };
    std::vector<Pattern> m_patterns;
};

} // namespace paddock::git
