#include "core/isolation/rootfs/private_folder.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/tree.h"
#include "core/isolation/rootfs/home_layout.h"

#include <cstdio>
#include <dirent.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

void unlockFolder(int folder)
{
    if (const auto status = sys::statAt(folder); status && (status->st_mode & S_IRWXU) != S_IRWXU)
        ::chmod(sys::fdPath(folder).c_str(), (status->st_mode & 07777) | S_IRWXU);
}

/// A home that sandboxes once wrote together has no marks, but a copy of each offer beside it.
bool wasOffered(const std::string& layer, const std::string& path, const std::string& content)
{
    const std::string name = sys::baseName(layer);
    const std::string top = name == "home" ? sys::parentPath(layer) : sys::parentPath(sys::parentPath(layer));
    const auto offered = sys::readFile(top + "/offered/" + name + '/' + digest::sha256(path).substr(0, 16));
    return offered && *offered == content;
}

Result<> placeFile(int folder, const std::string& name, const std::string& content)
{
    const std::string draft = ".paddock-" + sys::randomHex(8);
    const auto file = TRY(sys::openBeneath(folder, draft, O_WRONLY | O_CREAT | O_EXCL, 0600));
    auto written = sys::writeAll(file.get(), content);
    markAsPlaced(file.get());
    if (written)
        written = check(::renameat(folder, draft.c_str(), folder, name.c_str()), "writing", name);
    if (!written)
        ::unlinkat(folder, draft.c_str(), 0);
    return written;
}

} // namespace

Result<PrivateFolder> PrivateFolder::open(const std::string& path, const std::vector<std::string>& beneath)
{
    TRY(sys::makeFolders(path));
    PrivateFolder folder;
    folder.m_layers = beneath;
    folder.m_layers.insert(folder.m_layers.begin(), path);
    for (const auto& layer : folder.m_layers) {
        folder.m_tops.push_back(TRY(sys::openAt(AT_FDCWD, layer, O_PATH | O_DIRECTORY)));
        unlockFolder(folder.m_tops.back().get());
    }
    return folder;
}

void PrivateFolder::removeFifoDotfiles() const
{
    for (const auto& layer : m_tops)
        if (const auto top = sys::openBeneath(layer.get(), ".", O_RDONLY | O_DIRECTORY))
            for (const auto& entry : sys::listFolder(top->get()).value_or(std::vector<sys::FolderEntry>{}))
                if (entry.type == DT_FIFO && entry.name.starts_with('.'))
                    ::unlinkat(top->get(), entry.name.c_str(), 0);
}

void PrivateFolder::unlockWayTo(const std::string& path)
{
    const std::string parent = sys::parentPath(path);
    if (parent.empty() || !m_unlocked.insert(parent).second)
        return;
    unlockWayTo(parent);
    for (const auto& top : m_tops)
        if (const auto folder = sys::openBeneath(top.get(), parent, O_PATH | O_DIRECTORY))
            unlockFolder(folder->get());
}

Result<sys::UniqueFd> PrivateFolder::makeFolder(const std::string& path) const
{
    if (path.empty())
        return sys::duplicate(m_tops.front().get());
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    ::mkdirat(parent.get(), sys::baseName(path).c_str(), 0755);
    return sys::openBeneath(parent.get(), sys::baseName(path), O_PATH | O_DIRECTORY);
}

bool PrivateFolder::liesBeneath(const std::string& path) const
{
    auto lower = tree::Tree::ofLayers({std::next(m_layers.begin()), m_layers.end()}, nullptr);
    return lower && lower->find(path).value_or(tree::Node{}).mode != 0;
}

Result<> PrivateFolder::offer(const std::string& path, const std::string& content) const
{
    auto view = TRY(tree::Tree::ofLayers(m_layers, nullptr));
    const auto node = TRY(view.find(path));
    if (node.mode == 0 && content.empty())
        return {};
    if (node.mode != 0) {
        const auto file = TRY(view.open(path, node));
        const auto present = TRY(sys::readAll(file.get(), 1 << 20));
        if (present == content || !(isPlaced(file.get()) || wasOffered(m_layers[node.layer], path, present)))
            return {};
    }
    // A new folder would hide what a lower layer has in its place.
    for (auto above = sys::parentPath(path); !above.empty(); above = sys::parentPath(above))
        if (const auto mode = TRY(view.find(above)).mode; mode != 0 && !S_ISDIR(mode))
            return {};
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    const std::string name = sys::baseName(path);
    if (!content.empty())
        return placeFile(parent.get(), name, content);
    ::unlinkat(parent.get(), name.c_str(), 0);
    return liesBeneath(path) ? tree::makeWhiteout(parent.get(), name) : Result<>();
}

void PrivateFolder::standIn(const std::string& name, bool make) const
{
    const int top = m_tops.front().get();
    if (!liesBeneath(name)) {
        if (make)
            ignore(placeFile(top, name, ""));
    } else if (const auto file = sys::openBeneath(top, name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
               file && isPlaced(file->get())) {
        ::unlinkat(top, name.c_str(), 0);
    }
}

} // namespace paddock::rootfs
