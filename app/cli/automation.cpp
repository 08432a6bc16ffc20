#include "app/cli/automation.h"

#include "core/base/text/bytes.h"

#include <charconv>
#include <csignal>
#include <sys/signalfd.h>

namespace paddock::cli {

Result<sys::UniqueFd> catchRequestsToEnd()
{
    ::signal(SIGPIPE, SIG_IGN);
    sigset_t caught;
    ::sigemptyset(&caught);
    for (const int number : {SIGTERM, SIGINT, SIGHUP})
        ::sigaddset(&caught, number);
    ::sigprocmask(SIG_BLOCK, &caught, nullptr);
    return sys::ownFd(::signalfd(-1, &caught, SFD_CLOEXEC), "catching signals");
}

Result<int> wholeNumber(const std::string& what, const std::string& typed)
{
    int number = 0;
    const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), number);
    if (error != std::errc() || end != typed.data() + typed.size())
        return fail(Error::Code::Invalid, what + " is a number, not \"" + text::visible(typed) + '"');
    return number;
}

} // namespace paddock::cli
