#include "tests/isolation/runner/subverted/subverted.h"

#include "core/base/sys/files.h"

#include <cstring>
#include <sys/sysmacros.h>

namespace paddock::subverted {
namespace {

/// Sets the mode that it has, which needs the same rights as any change to the file.
int changeOwnProgram()
{
    const auto program = sys::openAt(AT_FDCWD, "/proc/self/exe", O_RDONLY).value();
    return ::fchmod(program.get(), sys::statAt(program.get()).value().st_mode & 07777) == 0 ? 0 : errno;
}

int findNullDevice(const std::vector<int>& held)
{
    for (const int fd : held)
        if (const auto status = sys::statAt(fd); status && status->st_rdev == makedev(1, 3))
            return 0;
    return ENODEV;
}

} // namespace

std::optional<std::string> reach(const Words& words)
{
    using enum confinement::Attempt::Kind;
    const auto held = confinement::heldDescriptors().value();
    const std::string& verb = words.at(0);
    int errnum = 0;
    if (verb == "open")
        errnum = confinement::make({OpenFile, words.at(1)}, held);
    else if (verb == "climb")
        errnum = confinement::make({ClimbToFile, words.at(1)}, held);
    else if (verb == "connect")
        errnum = confinement::make({ConnectByPath, words.at(1)}, held);
    else if (verb == "signal")
        errnum = confinement::make({SignalProcess, {}, std::stoi(words.at(1))}, held);
    else if (verb == "change-own-program")
        errnum = changeOwnProgram();
    else if (verb == "find-null-device")
        errnum = findNullDevice(held);
    else
        return std::nullopt;
    return errnum == 0 ? "ok" : ::strerrorname_np(errnum);
}

} // namespace paddock::subverted
