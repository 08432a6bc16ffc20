#include "core/base/sys/exceptions.h"

#include <algorithm>
#include <cstdio>

namespace paddock::sys {

Error caughtError()
{
    constexpr std::size_t longestCause = 300;
    std::string cause = "an unknown exception";
    try {
        throw;
    } catch (const std::exception& exception) {
        cause = std::string_view(exception.what()).substr(0, longestCause);
    } catch (...) { // NOLINT(bugprone-empty-catch): it has nothing more to say.
    }
    // A parser's exception may quote what a sandbox wrote.
    std::ranges::replace_if(cause, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
    Error error(Error::Code::System, "Paddock met an internal error (" + cause + ")");
    std::fprintf(stderr, "%s\n", error.message().c_str());
    return error;
}

} // namespace paddock::sys
