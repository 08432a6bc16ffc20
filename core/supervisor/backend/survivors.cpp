#include "core/supervisor/backend/survivors.h"

#include "core/base/sys/files.h"
#include "core/supervisor/backend/namespaces.h"

#include <unistd.h>

namespace paddock::backend {
namespace {

const std::string unreadPrefix = "unread-";

} // namespace

std::string keeperSocket(const sys::Places& places, const std::string& sandbox)
{
    return places.run() + "/keepers/" + sandbox;
}

std::string unreadOutputSocket(const sys::Places& places, const std::string& session)
{
    return keeperSocket(places, unreadPrefix + session);
}

Survivors Survivors::find(const sys::Places& places)
{
    Survivors found;
    ignore(sys::makeFolders(keeperSocket(places, {})));
    const auto folder = sys::openFolder(keeperSocket(places, {}));
    if (!folder)
        return found;
    for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{})) {
        if (entry.name.starts_with(unreadPrefix)) {
            if (auto linked = Keeper::adopt(keeperSocket(places, entry.name)))
                found.unread.emplace(entry.name.substr(unreadPrefix.size()), std::move(linked->keeper));
            else
                ::unlinkat(folder->get(), entry.name.c_str(), 0);
            continue;
        }
        auto adopted = Namespaces::adopt(keeperSocket(places, entry.name));
        if (adopted) {
            (*adopted)->addPathsInUse(found.pathsInUse);
            found.adopted.emplace(entry.name, std::move(*adopted));
        } else {
            // A keeper that is still there ends its sandbox when it finds the file gone.
            ::unlinkat(folder->get(), entry.name.c_str(), 0);
            found.ended.emplace(entry.name, adopted.error());
        }
    }
    return found;
}

} // namespace paddock::backend
