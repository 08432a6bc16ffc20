#pragma once

#include "core/base/sys/fd.h"

#include <mutex>

namespace paddock::sys {

/// A mutex that other processes can share, through a file. One that dies lets go of it.
class ProcessMutex {
public:
    /// A file to share. It has no name and no content.
    static Result<UniqueFd> makeFile();
    /// From now on it also excludes all others who were given `file`, which it does not keep.
    Result<> share(int file);
    /// Whether any of them holds it now.
    static bool isHeld(int file);

    void lock();
    void unlock();

private:
    std::mutex m_threads;
    UniqueFd m_file;
};

} // namespace paddock::sys
