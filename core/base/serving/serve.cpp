#include "core/base/serving/serve.h"

#include "core/base/serving/confine.h"
#include "core/base/sys/exceptions.h"
#include "core/base/sys/fd.h"

#include <cstdio>
#include <sys/stat.h>
#include <unistd.h>

namespace paddock::confined {
namespace {

// Here and below, _exit() skips the handlers of libraries and sanitizers, which would need other calls.
std::string readOrLeave(std::size_t size)
{
    std::string bytes(size, '\0');
    for (std::size_t filled = 0; filled < size;) {
        const auto count = sys::retry([&] { return ::read(0, bytes.data() + filled, size - filled); });
        if (count <= 0)
            ::_exit(0);
        filled += count;
    }
    return bytes;
}

} // namespace

std::string answer(const Handlers& handlers, std::string_view request)
{
    auto reply = sys::catching([&]() -> Result<std::string> {
        const auto end = request.find('\0');
        const auto found = handlers.find(request.substr(0, end));
        if (end == std::string_view::npos || found == handlers.end())
            return fail(Error::Code::Protocol, "it is from another release, so restart Paddock");
        return found->second(request.substr(end + 1));
    });
    return reply ? std::move(*reply) : codec::encode(reply);
}

void serve(const Handlers& handlers)
{
    if (struct stat input{}; ::fstat(0, &input) < 0 || !S_ISSOCK(input.st_mode)) {
        std::fputs("This program reads a sandbox's files for Paddock, which starts it.\n", stderr);
        ::_exit(2);
    }
    if (!confine())
        ::_exit(cannotConfine);
    for (;;) {
        const auto size = codec::decode<Length>(readOrLeave(sizeof(Length))).value_or(0);
        // A string is encoded behind its length.
        if (!sys::writeAll(0, codec::encode(answer(handlers, readOrLeave(size)))))
            ::_exit(0);
    }
}

} // namespace paddock::confined
