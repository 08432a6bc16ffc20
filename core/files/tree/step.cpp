#include "core/files/tree/step.h"

#include <sstream>
#include <sys/stat.h>

namespace paddock::journal {

std::uint32_t plainMode(std::uint32_t mode)
{
    return S_ISLNK(mode) ? S_IFLNK : mode & (S_IFMT | 0777);
}

bool hasContent(const State& state)
{
    return state.mode != 0 && !S_ISDIR(state.mode);
}

std::string encode(const State& state)
{
    return std::to_string(state.mode) + ' ' + std::to_string(state.size) + ' ' + state.blob;
}

State decode(const std::string& text)
{
    State state;
    std::istringstream(text) >> state.mode >> state.size >> state.blob;
    return state;
}

} // namespace paddock::journal
