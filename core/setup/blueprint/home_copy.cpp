#include "core/setup/blueprint/home_copy.h"

#include "core/base/text/words.h"
#include "core/files/tree/tree.h"

#include <sys/file.h>
#include <unistd.h>

namespace paddock::blueprint {
namespace {

/// `copied` has each file's time and path, ended by a NUL.
void removeUnchanged(int kept, const std::string& copied)
{
    for (const auto& entry : text::split(copied, '\0')) {
        const std::string path = entry.substr(entry.find(' ') + 1);
        const auto parent = sys::openBeneath(kept, sys::parentPath(path), O_PATH | O_DIRECTORY);
        const auto there = parent ? sys::statAt(parent->get(), sys::baseName(path)) : fail(parent.error());
        if (there && entry.starts_with(std::to_string(tree::nanoseconds(there->st_mtim)) + ' '))
            ::unlinkat(parent->get(), sys::baseName(path).c_str(), 0);
    }
}

} // namespace

Result<> dropHomeCopies(const std::string& kept)
{
    if (!sys::exists(kept + "/copied"))
        return {};
    const auto top = TRY(sys::openFolder(kept));
    const auto copied = sys::openAt(top.get(), "copied", O_RDONLY);
    if (!copied)
        return {};
    TRY(check(sys::retry([&] { return ::flock(copied->get(), LOCK_EX); }), "locking", kept));
    removeUnchanged(top.get(), TRY(sys::readAll(copied->get(), 1 << 30)));
    return sys::removeTree(kept + "/copied");
}

} // namespace paddock::blueprint
