#include "core/base/sys/process_mutex.h"

#include "core/base/sys/files.h"

#include <sys/file.h>
#include <sys/mman.h>

namespace paddock::sys {

Result<UniqueFd> ProcessMutex::makeFile()
{
    auto file = TRY(ownFd(::memfd_create("mutex", MFD_CLOEXEC | MFD_ALLOW_SEALING), "making a lock"));
    TRY(check(::fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_WRITE), "making a lock"));
    return file;
}

Result<> ProcessMutex::share(int file)
{
    // Opened again, since copies of a descriptor would hold the lock together.
    auto own = TRY(openAt(AT_FDCWD, fdPath(file), O_RDONLY));
    const std::scoped_lock held(m_threads);
    m_file = std::move(own);
    return {};
}

bool ProcessMutex::isHeld(int file)
{
    const auto own = openAt(AT_FDCWD, fdPath(file), O_RDONLY);
    return own && ::flock(own->get(), LOCK_SH | LOCK_NB) < 0;
}

void ProcessMutex::lock()
{
    m_threads.lock();
    if (m_file)
        retry([&] { return ::flock(m_file.get(), LOCK_EX); });
}

void ProcessMutex::unlock()
{
    if (m_file)
        ::flock(m_file.get(), LOCK_UN);
    m_threads.unlock();
}

} // namespace paddock::sys
