#include "core/files/git/library.h"

#include <git2/errors.h>
#include <git2/global.h>

namespace paddock::git {

void startLibrary()
{
    [[maybe_unused]] static const int started = ::git_libgit2_init();
}

Error libraryError(std::string_view operation)
{
    const auto* last = ::git_error_last();
    return Error(Error::Code::System, last ? last->message : "libgit2 failed").during(operation);
}

} // namespace paddock::git
