#pragma once

#include <string>
#include <vector>

namespace paddock::diff {

struct Hunk {
    std::string id; ///< Names this change of this file, wherever other changes move it.
    int oldStart = 0;
    int oldLines = 0;
    int newStart = 0;
    int newLines = 0;
    std::string heading;
    /// Each starts with a space, '+' or '-', and keeps its line ending if it has one.
    std::vector<std::string> lines;
};

} // namespace paddock::diff
