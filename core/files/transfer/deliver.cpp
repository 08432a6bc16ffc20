#include "core/files/transfer/deliver.h"

#include "core/base/text/bytes.h"
#include "core/files/transfer/editor_copy.h"

#include <linux/openat2.h>
#include <sys/statvfs.h>

namespace paddock::inbound {

Result<std::unique_ptr<review::Trees>> openForDelivery(review::Context& context, const review::Access& access)
{
    TRY(context.recoverSandbox(access.mounted));
    return review::Trees::take(context);
}

// A read-only path is a mount. From outside the sandbox's namespace a file could even be renamed over one,
// which would lift its protection.
Result<bool> isReadOnly(const review::Access& access, const std::string& path)
{
    if (access.mounted < 0)
        return false;
    struct statvfs mount{};
    TRY(check(::fstatvfs(access.mounted, &mount), "examining the workspace"));
    const auto plain = sys::openResolved(access.mounted, path, O_PATH | O_NOFOLLOW,
                                         RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
    return (mount.f_flag & ST_RDONLY) != 0 || (!plain && plain.error().errnum() == EXDEV);
}

Result<> deliver(review::Trees& trees, const review::Access& access, journal::Steps steps,
                 review::Ledger ledger, Source source)
{
    for (const auto& step : steps)
        if (TRY(isReadOnly(access, step.path)))
            return fail(Error::Code::State,
                        text::visible(step.path) +
                            " is read-only while the sandbox runs, so nothing was written; stop it first");
    if (source != Source::EditorCopy && !steps.empty())
        TRY(outdateCopy(trees.context.workspace));
    return trees.context.commitInSandbox(std::move(ledger), access.mounted, std::move(steps));
}

} // namespace paddock::inbound
