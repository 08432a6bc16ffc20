#pragma once

#include "core/base/sys/fd.h"

#include <sys/types.h>
#include <utility>

namespace paddock::journal {

/// The right to read and change a folder with no other export in between. Whoever merges into the folder
/// takes it before reading the files to merge with. A thread that holds the lock can take it again.
class FolderLock {
public:
    /// Waits for other threads for as long as it takes, or until it is cancelled. For another program it
    /// waits only a while, since anyone can lock a folder; each file is still checked as it is replaced.
    static Result<FolderLock> take(const std::string& folder);

    FolderLock(FolderLock&&) noexcept = default;
    FolderLock& operator=(FolderLock&&) = delete;
    ~FolderLock();

private:
    using Identity = std::pair<dev_t, ino_t>;
    FolderLock(sys::UniqueFd folder, Identity identity)
        : m_folder(std::move(folder)), m_identity(std::move(identity))
    {}

    sys::UniqueFd m_folder; ///< Not open if an outer lock holds the folder.
    Identity m_identity;
};

/// Waits a while for flock(), and goes on without it. Fails only if it is cancelled.
Result<> awaitLock(int fd);

} // namespace paddock::journal
