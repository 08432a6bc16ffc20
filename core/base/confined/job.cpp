#include "core/base/confined/job.h"

namespace paddock::confined {

Error complaintFrom(const Error& said)
{
    constexpr std::size_t longestComplaint = 300;
    auto words = said.message().substr(0, longestComplaint);
    std::ranges::replace_if(words, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
    return {Error::Code::Protocol, "failed (" + words + ")"};
}

} // namespace paddock::confined
