#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paddock::audit {

/// One thing that happened on a terminal. It is stored as "TYPE MS LENGTH\n", the data, and "\n".
struct Frame {
    static constexpr int version = 1;

    char type = 'o';     ///< As in asciicast: 'o' for output, and 'r' for a new size, "COLSxROWS".
    std::int64_t ms = 0; ///< Since the command started.
    std::string_view data;
};

void appendFrame(std::string& stored, const Frame& frame);
/// The frames point into `stored`. They end where it is damaged.
std::vector<Frame> readFrames(std::string_view stored);

} // namespace paddock::audit
