#include "core/files/tree/copy.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"

#include <algorithm>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

namespace paddock::tree {
namespace {

constexpr off_t copyStep = 32 << 20;

/// Stops early, with success, if the file has become shorter.
Result<> copyRange(int from, int to, off_t at, off_t end, const std::atomic<bool>* stop)
{
    while (at < end) {
        TRY(sys::checkCancelled());
        if (stop && *stop)
            return fail(Error::Code::Cancelled, "the copy was cancelled");
        const auto count =
            sys::retry([&] { return ::sendfile(to, from, &at, std::min(end - at, copyStep)); });
        if (count == 0)
            break;
        TRY(check(count, "copying"));
    }
    return {};
}

} // namespace

Result<> copyContent(int from, int to, const std::atomic<bool>* stop)
{
    const auto status = TRY(sys::statAt(from));
    if (status.st_size == 0 || ::ioctl(to, FICLONE, from) == 0)
        return {};
    if (status.st_blocks * 512 >= status.st_size)
        return copyRange(from, to, 0, status.st_size, stop);

    for (off_t at = 0; at < status.st_size;) {
        const off_t data = ::lseek(from, at, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        TRY(check(data, "copying"));
        at = std::min(::lseek(from, data, SEEK_HOLE), status.st_size);
        TRY(check(at, "copying"));
        TRY(check(::lseek(to, data, SEEK_SET), "copying"));
        TRY(copyRange(from, to, data, at, stop));
    }
    return check(::ftruncate(to, status.st_size), "copying");
}

bool canShareBlocks(int file, int folder)
{
    const auto trial = sys::openAt(folder, ".", O_TMPFILE | O_WRONLY, 0600);
    return trial && ::ioctl(trial->get(), FICLONE, file) == 0;
}

Result<> makeWhiteout(int dir, const std::string& name)
{
    // Device 0:0 is the only one that needs no privilege.
    return check(::mknodat(dir, name.c_str(), S_IFCHR, 0), "marking as deleted", name);
}

} // namespace paddock::tree
