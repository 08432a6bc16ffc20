#include "core/base/sys/fd.h"

#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

namespace paddock::sys {

void UniqueFd::reset(int fd)
{
    if (m_fd >= 0) {
        const int saved = errno;
        ::close(m_fd);
        errno = saved;
    }
    m_fd = fd;
}

Result<UniqueFd> ownFd(long returned, std::string_view operation, std::string_view object)
{
    if (returned < 0)
        return failErrno(operation, object);
    return UniqueFd(static_cast<int>(returned));
}

Result<Pipe> makePipe()
{
    std::array<int, 2> ends{};
    TRY(check(::pipe2(ends.data(), O_CLOEXEC), "making a pipe"));
    return Pipe{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Result<UniqueFd> duplicate(int fd)
{
    return ownFd(::fcntl(fd, F_DUPFD_CLOEXEC, 3), "duplicating a descriptor");
}

Result<> setNonBlocking(int fd)
{
    const int flags = ::fcntl(fd, F_GETFL);
    return check(flags < 0 ? flags : ::fcntl(fd, F_SETFL, flags | O_NONBLOCK), "setting up a descriptor");
}

Result<std::string> readAll(int fd, std::size_t limit)
{
    std::string bytes;
    std::array<char, 65536> buffer;
    for (;;) {
        const auto count = retry([&] { return ::read(fd, buffer.data(), buffer.size()); });
        if (count < 0)
            return failErrno("reading");
        if (count == 0)
            return bytes;
        if (static_cast<std::size_t>(count) > limit - bytes.size())
            return fail(Error::Code::Limit, "larger than the limit of " + std::to_string(limit) + " bytes");
        bytes.append(buffer.data(), count);
    }
}

Result<> writeAll(int fd, std::string_view bytes)
{
    while (!bytes.empty()) {
        const auto count = retry([&] { return ::write(fd, bytes.data(), bytes.size()); });
        if (count >= 0)
            bytes.remove_prefix(count);
        else if (errno == EAGAIN)
            waitFor(fd, POLLOUT, -1);
        else
            return failErrno("writing");
    }
    return {};
}

bool waitFor(int fd, short events, int timeoutMs)
{
    pollfd entry{fd, events, 0};
    return retry([&] { return ::poll(&entry, 1, timeoutMs); }) > 0;
}

std::string fdPath(int fd)
{
    return "/proc/self/fd/" + std::to_string(fd);
}

std::string randomHex(std::size_t bytes)
{
    std::string raw(bytes, '\0');
    // A token that is not random is worse than no daemon.
    if (retry([&] { return ::getrandom(raw.data(), raw.size(), 0); }) != static_cast<ssize_t>(bytes))
        std::abort();
    std::string hex;
    for (const unsigned char byte : raw) {
        hex += "0123456789abcdef"[byte >> 4];
        hex += "0123456789abcdef"[byte & 15];
    }
    return hex;
}

} // namespace paddock::sys
