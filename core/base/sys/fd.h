#pragma once

#include "core/base/sys/result.h"

#include <cerrno>
#include <cstddef>

namespace paddock::sys {

/// Owns a descriptor and closes it.
class UniqueFd {
public:
    UniqueFd() = default;
    explicit UniqueFd(int fd) : m_fd(fd) {}
    UniqueFd(UniqueFd&& other) noexcept : m_fd(other.release()) {}
    UniqueFd& operator=(UniqueFd&& other) noexcept
    {
        reset(other.release());
        return *this;
    }
    ~UniqueFd() { reset(); }

    int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }
    int release() { return std::exchange(m_fd, -1); }
    void reset(int fd = -1);

private:
    int m_fd = -1;
};

/// Takes the return value of a system call that yields a descriptor.
Result<UniqueFd> ownFd(long returned, std::string_view operation, std::string_view object = {});

/// Repeats a system call while a signal interrupts it.
template <typename Call>
auto retry(Call call)
{
    for (;;) {
        const auto result = call();
        if (result >= 0 || errno != EINTR)
            return result;
    }
}

struct Pipe {
    UniqueFd read;
    UniqueFd write;
};

Result<Pipe> makePipe();
Result<UniqueFd> duplicate(int fd);
Result<> setNonBlocking(int fd);

/// Reads to the end. More than `limit` bytes is Code::Limit.
Result<std::string> readAll(int fd, std::size_t limit);
/// Writes everything, waiting if the descriptor is non-blocking and full.
Result<> writeAll(int fd, std::string_view bytes);
/// Waits for poll `events`; false on timeout. A negative timeout waits for ever.
bool waitFor(int fd, short events, int timeoutMs);

/// "/proc/self/fd/N", for calls that take only a path.
std::string fdPath(int fd);

/// Bytes from the kernel's random source, as 2 × `bytes` hexadecimal digits.
std::string randomHex(std::size_t bytes);

} // namespace paddock::sys
