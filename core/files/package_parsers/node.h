#pragma once

#include "core/base/sys/result.h"

#include <string>
#include <vector>

namespace paddock::locks {

/// A value of a JSON, YAML, TOML or similar file, which knows the lines that it stands on.
struct Node {
    std::string key;
    std::string text; ///< Of a scalar.
    bool isScalar = false;
    /// From 1, or 0 for none. Its children's lines are not its own.
    int line = 0;
    int closingLine = 0;
    std::vector<Node> children;

    /// The last of that name, as these formats' own readers take it. An empty node if there is none.
    const Node& operator[](std::string_view name) const;
    bool exists() const { return isScalar || line > 0 || !children.empty(); }
    /// All that it holds, whatever its key and its layout.
    std::string content() const;
};

/// Deeper nesting is an error.
constexpr std::size_t deepestNode = 100;

/// An error's message goes on from "The file cannot be read:".
Result<Node> readJson(std::string_view text);
/// Its children are the documents.
Result<Node> readYaml(std::string_view text);
Result<Node> readToml(std::string_view text);

std::string_view withoutMark(std::string_view text);
/// Without their endings. Empty ones are kept.
std::vector<std::string_view> linesOf(std::string_view text);

} // namespace paddock::locks
