#include "core/inbound/deliver.h"

#include "core/journal/direct.h"

namespace paddock::inbound {

Result<> deliver(review::Look& look, const review::Access& access, journal::Steps steps)
{
    const auto& context = look.context;
    if (access.mounted >= 0) {
        tree::Root root(TRY(sys::openAt(access.mounted, ".", O_RDONLY | O_DIRECTORY)), context.locked.get());
        return journal::writeIntoFolder(root, std::move(steps), context.blobs);
    }
    auto layers = context.workspace.lower;
    layers.insert(layers.begin(), context.workspace.upper);
    return journal::writeIntoLayer(layers, context.locked.get(), std::move(steps), context.blobs);
}

} // namespace paddock::inbound
