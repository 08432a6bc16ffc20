#pragma once

#include "core/api/types/comments.h"
#include "core/files/git/hunk.h"

#include <map>
#include <string_view>

namespace paddock::comments {

/// Says from a diff's hunks where the lines of its old side are in the new one.
class LineMap {
public:
    explicit LineMap(std::vector<diff::Hunk> hunks);
    LineMap(const LineMap&) = delete;
    LineMap& operator=(const LineMap&) = delete;

    /// Moves the comment's lines, and sets their fate.
    void follow(api::Comment& comment) const;
    int removedLines() const;
    int addedLines() const;

private:
    /// Lines that were removed, and those that were added in their place.
    struct Block {
        int oldFirst = 0;
        int newFirst = 0;
        std::vector<std::string_view> removed;
        std::vector<std::string_view> added;
    };
    struct Found {
        int line = 0;
        api::LinesFate fate = api::LinesFate::Same;
    };

    Found find(int line) const;
    Found findRemoved(const Block& block, int offset) const;

    std::vector<diff::Hunk> m_hunks;
    std::vector<Block> m_blocks;
    /// The number and text of each added line, by its text without the white space around it.
    std::multimap<std::string_view, std::pair<int, std::string_view>> m_added;
};

} // namespace paddock::comments
