#include "core/inbound/deliver.h"

#include "core/journal/direct.h"
#include "core/sys/cancellation.h"
#include "core/text/bytes.h"

#include <linux/openat2.h>
#include <sys/statvfs.h>

namespace paddock::inbound {
namespace {

/// A read-only path is a mount. From outside the sandbox's namespace a file could even be renamed over one,
/// which would lift its protection.
Result<> requireWritable(int mounted, const journal::Steps& steps)
{
    struct statvfs mount{};
    TRY(check(::fstatvfs(mounted, &mount), "examining the workspace"));
    for (const auto& step : steps) {
        const auto plain = sys::openResolved(mounted, step.path, O_PATH | O_NOFOLLOW,
                                             RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
        if (mount.f_flag & ST_RDONLY || (!plain && plain.error().errnum() == EXDEV))
            return fail(Error::Code::State, text::visible(step.path) +
                                                " is read-only while the sandbox runs, so "
                                                "nothing was written; stop it first");
    }
    return {};
}

} // namespace

Result<> deliver(review::Look& look, const review::Access& access, journal::Steps steps)
{
    const auto& context = look.context;
    TRY(sys::passPointOfNoReturn());
    if (access.mounted >= 0) {
        TRY(requireWritable(access.mounted, steps));
        tree::Root root(TRY(sys::openAt(access.mounted, ".", O_RDONLY | O_DIRECTORY)), context.locked.get());
        return journal::writeIntoFolder(root, std::move(steps), context.blobs);
    }
    auto layers = context.workspace.lower;
    layers.insert(layers.begin(), context.workspace.upper);
    return journal::writeIntoLayer(layers, context.locked.get(), std::move(steps), context.blobs);
}

} // namespace paddock::inbound
