#include "core/record/audit/frames.h"

#include <charconv>

namespace paddock::audit {
namespace {

/// Takes a number and the byte after it.
bool takeNumber(std::string_view& rest, auto& number)
{
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    if (error != std::errc() || end == rest.end())
        return false;
    rest.remove_prefix(end - rest.begin() + 1);
    return true;
}

} // namespace

void appendFrame(std::string& stored, const Frame& frame)
{
    stored += frame.type;
    stored += ' ' + std::to_string(frame.ms) + ' ' + std::to_string(frame.data.size()) + '\n';
    stored += frame.data;
    stored += '\n';
}

std::vector<Frame> readFrames(std::string_view stored)
{
    std::vector<Frame> frames;
    while (stored.size() > 2) {
        Frame frame{.type = stored.front()};
        std::size_t length = 0;
        stored.remove_prefix(2);
        if (!takeNumber(stored, frame.ms) || !takeNumber(stored, length) || length >= stored.size())
            break;
        frame.data = stored.substr(0, length);
        stored.remove_prefix(length + 1);
        frames.push_back(frame);
    }
    return frames;
}

} // namespace paddock::audit
