#pragma once

#include "core/base/sys/fd.h"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace paddock::watch {

/// A system call that the filter has paused. What it points to belongs to the sandbox, which can change
/// it at any time: it is good for a record, never for a decision about files or the network.
struct PausedCall {
    std::uint64_t id = 0;
    pid_t thread = 0; ///< As the runner sees it.
    int number = 0;
    std::array<std::uint64_t, 6> arguments{};

    /// At most `limit` bytes, up to the NUL. Empty if the memory cannot be read.
    std::optional<std::string> readString(std::uint64_t address, std::size_t limit) const;

    struct Strings {
        std::vector<std::string> items;
        bool truncated = false;
    };
    /// A null-terminated array of strings, cut off after `limit` bytes in all.
    Strings readStrings(std::uint64_t address, std::size_t limit) const;

    /// "/proc/THREAD/<entry>".
    std::string procPath(std::string_view entry) const;
    /// The path, as the sandbox sees it, that `path` means beside its descriptor `dir` or AT_FDCWD.
    std::string absolutePath(int dir, const std::string& path) const;
};

/// The descriptor on which a sandbox's paused calls arrive. Answers may come from any thread.
class Listener {
public:
    explicit Listener(sys::UniqueFd fd);

    int fd() const { return m_fd.get(); }
    /// Call it when the descriptor is readable. Empty if the caller has gone meanwhile.
    std::optional<PausedCall> receive() const;
    /// Lets the kernel carry the call out. False if its caller has gone, in which case whatever was read
    /// about it may have come from another process.
    bool resume(const PausedCall& call) const;
    /// Fails the call with EPERM, at which most searches along PATH stop.
    void refuse(const PausedCall& call) const;
    bool isWaiting(const PausedCall& call) const;

private:
    sys::UniqueFd m_fd;
};

} // namespace paddock::watch
