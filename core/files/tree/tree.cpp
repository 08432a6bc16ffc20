#include "core/files/tree/tree.h"

#include <algorithm>
#include <ctime>
#include <ranges>

namespace paddock::tree {
namespace {

class FolderLayer : public Layer {
public:
    explicit FolderLayer(Root root) : m_root(std::move(root)) {}

    Result<struct stat> stat(const std::string& path) override { return m_root.stat(path); }
    Result<bool> isOpaque(const std::string& folder) override
    {
        return TRY(m_root.attribute(folder, opaqueAttribute)) == "y";
    }
    Result<std::vector<sys::FolderEntry>> list(const std::string& folder) override
    {
        return sys::listFolder(TRY(m_root.folder(folder)));
    }
    Result<sys::UniqueFd> openFile(const std::string& path) override { return m_root.openFile(path); }
    Result<std::string> readLink(const std::string& path) override { return m_root.readLink(path); }

private:
    Root m_root;
};

} // namespace

Result<std::shared_ptr<Layer>> Layer::at(const std::string& folder, LockedFiles* locked)
{
    return std::make_shared<FolderLayer>(TRY(Root::at(folder, locked)));
}

std::int64_t nanoseconds(const timespec& time)
{
    // Unsigned, because a sandbox can set any time, and wrapping round does no harm.
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

bool isRacy(std::int64_t ctime, std::int64_t now)
{
    return ctime >= now - (ctime % 10'000'000 == 0 ? 2'000'000'000 : 0);
}

std::int64_t fileClock()
{
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

Node Node::of(const struct stat& status, int layer)
{
    return {status.st_mode,
            static_cast<std::uint64_t>(status.st_size),
            status.st_ino,
            nanoseconds(status.st_mtim),
            nanoseconds(status.st_ctim),
            layer};
}

Result<Tree> Tree::ofLayers(const std::vector<std::string>& layers, LockedFiles* locked)
{
    return ofLayers(nullptr, layers, locked);
}

Result<Tree> Tree::ofLayers(std::shared_ptr<Layer> top, const std::vector<std::string>& layers,
                            LockedFiles* locked)
{
    const auto count = layers.size() + (top ? 1 : 0);
    if (count == 0 || count > 31)
        return fail(Error::Code::Limit, "a workspace has from 1 to 31 layers");
    Tree tree;
    tree.m_overlay = true;
    if (top)
        tree.m_layers.push_back(std::move(top));
    for (const auto& layer : layers)
        tree.m_layers.push_back(TRY(Layer::at(layer, locked)));
    tree.m_masks[""] = (Mask{1} << count) - 1;
    return tree;
}

Result<Tree> Tree::ofFolder(const std::string& path, LockedFiles* locked)
{
    auto tree = TRY(ofLayers({path}, locked));
    tree.m_overlay = false;
    return tree;
}

Result<Tree::Mask> Tree::descend(const std::string& folder, Mask parent)
{
    Mask mask = 0;
    for (std::size_t layer = 0; layer < m_layers.size(); ++layer) {
        if (!(parent >> layer & 1))
            continue;
        const auto status = m_layers[layer]->stat(folder);
        if (!status && isAbsence(status.error()))
            continue;
        if (!status)
            return fail(status.error());
        if (!S_ISDIR(status->st_mode))
            break;
        mask |= Mask{1} << layer;
        if (parent >> layer == 1)
            break;
        const auto opaque = m_layers[layer]->isOpaque(folder);
        if (!opaque && !isAbsence(opaque.error()))
            return fail(opaque.error());
        if (opaque && *opaque)
            break;
    }
    return mask;
}

Result<Tree::Mask> Tree::layersOf(const std::string& folder)
{
    auto known = m_masks.find(folder);
    if (known != m_masks.end())
        return known->second;
    std::vector<std::size_t> ends;
    for (auto path = folder; known == m_masks.end(); known = m_masks.find(path)) {
        ends.push_back(path.size());
        const auto slash = path.rfind('/');
        path.resize(slash == std::string::npos ? 0 : slash);
    }
    auto mask = known->second;
    for (const auto end : std::views::reverse(ends)) {
        auto path = folder.substr(0, end);
        mask = TRY(descend(path, mask));
        m_masks.emplace(std::move(path), mask);
    }
    return mask;
}

Result<Node> Tree::find(const std::string& path)
{
    const auto mask = TRY(layersOf(sys::parentPath(path)));
    for (std::size_t layer = 0; layer < m_layers.size(); ++layer) {
        if (!(mask >> layer & 1))
            continue;
        const auto status = m_layers[layer]->stat(path);
        if (!status && isAbsence(status.error()))
            continue;
        if (!status)
            return fail(status.error());
        const bool whiteout = m_overlay && S_ISCHR(status->st_mode) && status->st_rdev == 0;
        return whiteout ? Node{} : Node::of(*status, static_cast<int>(layer));
    }
    return Node{};
}

Result<std::vector<std::string>> Tree::namesIn(const std::string& folder, Mask layers)
{
    std::vector<std::string> found;
    for (std::size_t layer = 0; layer < m_layers.size(); ++layer) {
        if (!(layers >> layer & 1))
            continue;
        auto entries = m_layers[layer]->list(folder);
        if (!entries && isAbsence(entries.error()))
            continue;
        for (auto& entry : TRY(std::move(entries)))
            found.push_back(std::move(entry.name));
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

Result<std::vector<std::string>> Tree::names(const std::string& folder)
{
    return namesIn(folder, TRY(layersOf(folder)));
}

Result<std::vector<std::string>> Tree::topNames(const std::string& folder)
{
    return namesIn(folder, TRY(layersOf(folder)) & 1);
}

Result<bool> Tree::showsLower(const std::string& folder)
{
    return TRY(layersOf(folder)) > 1;
}

Result<sys::UniqueFd> Tree::open(const std::string& path, const Node& node)
{
    return m_layers.at(node.layer)->openFile(path);
}

Result<std::string> Tree::read(const std::string& path, const Node& node, std::size_t limit)
{
    if (S_ISLNK(node.mode))
        return m_layers.at(node.layer)->readLink(path);
    return sys::readAll(TRY(open(path, node)).get(), limit);
}

std::string Tree::readIfFile(const std::string& path, std::size_t limit)
{
    const auto node = find(path);
    return node && S_ISREG(node->mode) ? read(path, *node, limit).value_or("") : "";
}

} // namespace paddock::tree
