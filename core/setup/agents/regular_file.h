#pragma once

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

namespace paddock::agents {

/// Reads a file that was opened with O_NONBLOCK, so that a FIFO in its place is refused, not waited for.
inline Result<std::string> readRegular(int file, const std::string& name, std::size_t limit)
{
    const auto status = TRY(sys::statAt(file));
    if (!S_ISREG(status.st_mode))
        return fail(Error::Code::Invalid, text::visible(name) + " is not a regular file");
    if (static_cast<std::size_t>(status.st_size) > limit)
        return fail(Error::Code::Limit, text::visible(name) + " is larger than " + text::showSize(limit));
    return sys::readAll(file, limit);
}

/// For the user's own files: it follows links.
inline Result<std::string> readRegularFile(const std::string& path, std::size_t limit)
{
    const auto file = TRY(sys::openAt(AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
    return readRegular(file.get(), path, limit);
}

} // namespace paddock::agents
