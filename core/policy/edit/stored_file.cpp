#include "core/policy/edit/stored_file.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/policy/model/settings.h"

#include <cstdio>
#include <unistd.h>

namespace paddock::editing {
namespace {

/// Empty if there is no file.
Result<std::string> realFileOf(const StoredFile& file)
{
    if (const auto status = sys::statAt(AT_FDCWD, file.path); !status && status.error().errnum() == ENOENT)
        return std::string();
    auto real = TRY(sys::realPath(file.path));
    if (!file.within.empty() && !sys::isWithin(real, file.within))
        return fail(Error::Code::Invalid, text::visible(file.path) +
                                              " is a link that leaves the project; edit " +
                                              text::visible(real) + " itself if you mean it");
    if (!S_ISREG(TRY(sys::statAt(AT_FDCWD, real)).st_mode))
        return fail(Error::Code::Invalid, text::visible(file.path) + " is not a regular file; remove it");
    return real;
}

} // namespace

Result<std::optional<std::string>> StoredFile::read() const
{
    const std::string real = TRY(realFileOf(*this));
    if (real.empty())
        return std::nullopt;
    return TRY(sys::readFile(real, policy::maxSettingsSize));
}

Result<> StoredFile::replace(const std::optional<std::string>& expected, std::string_view bytes) const
{
    std::string target = TRY(realFileOf(*this));
    mode_t mode = within.empty() ? 0600 : 0644;
    if (target.empty()) {
        target = path;
        TRY(sys::makeFolders(sys::parentPath(path)));
    } else {
        TRY(check(::access(target.c_str(), W_OK), "saving", target));
        mode = TRY(sys::statAt(AT_FDCWD, target)).st_mode & 0777;
    }
    // The slow part comes before the last look, so that next to no time passes between that and the rename.
    const std::string staged = sys::parentPath(target) + "/.paddock-saving-" + std::to_string(::gettid());
    TRY(sys::replaceFile(staged, bytes, mode));
    const auto finish = [&]() -> Result<> {
        TRY(check(::chmod(staged.c_str(), mode), "saving", target));
        if (TRY(read()) != expected)
            return fail(Error::Code::Conflict,
                        text::visible(path) + " has changed since it was read, so nothing was saved");
        return check(::rename(staged.c_str(), target.c_str()), "saving", target);
    };
    auto finished = finish();
    if (!finished)
        ::unlink(staged.c_str());
    return finished;
}

} // namespace paddock::editing
