#pragma once

#include "core/files/tree/root.h"

#include <memory>
#include <unordered_map>

namespace paddock::tree {

/// The attribute that makes a layer's folder hide those below it.
constexpr const char* opaqueAttribute = "user.overlay.opaque";

/// Nanoseconds since 1970.
std::int64_t nanoseconds(const timespec& time);
/// Whether a file with this ctime could still be written without its times changing. File systems
/// stamp files from a coarse clock, and some keep only whole seconds.
bool isRacy(std::int64_t ctime, std::int64_t now);
std::int64_t fileClock();

struct Node {
    std::uint32_t mode = 0; ///< 0 if nothing is there.
    std::uint64_t size = 0;
    std::uint64_t inode = 0;
    std::int64_t mtime = 0;
    std::int64_t ctime = 0;
    int layer = 0;

    static Node of(const struct stat& status, int layer = 0);
    bool operator==(const Node&) const = default;
};

/// One layer of a Tree. Its calls are those of a Root, and fail in the same ways.
class Layer {
public:
    static Result<std::shared_ptr<Layer>> at(const std::string& folder, LockedFiles* locked);
    virtual ~Layer() = default;

    virtual Result<struct stat> stat(const std::string& path) = 0;
    virtual Result<bool> isOpaque(const std::string& folder) = 0;
    virtual Result<std::vector<sys::FolderEntry>> list(const std::string& folder) = 0;
    virtual Result<sys::UniqueFd> openFile(const std::string& path) = 0;
    virtual Result<std::string> readLink(const std::string& path) = 0;
};

/// Reads a folder, or a stack of layers as overlayfs would show them, mounted or not.
///
/// It remembers which layers each folder is made of, so make a new one for each look at a tree that
/// changes. What vanishes in the middle of a look is simply absent.
class Tree {
public:
    /// Topmost first.
    static Result<Tree> ofLayers(const std::vector<std::string>& layers, LockedFiles* locked);
    /// With `top` over them, unless that is null.
    static Result<Tree> ofLayers(std::shared_ptr<Layer> top, const std::vector<std::string>& layers,
                                 LockedFiles* locked);
    static Result<Tree> ofFolder(const std::string& path, LockedFiles* locked);

    Result<Node> find(const std::string& path);
    /// Sorted names that may be in a folder: find() tells which are. None if it is not a folder.
    Result<std::vector<std::string>> names(const std::string& folder);
    /// The same for the top layer alone, whiteouts included.
    Result<std::vector<std::string>> topNames(const std::string& folder);
    /// Whether the layers below the top one show in this folder.
    Result<bool> showsLower(const std::string& folder);

    Result<sys::UniqueFd> open(const std::string& path, const Node& node);
    /// A file's content or a link's target. More than `limit` bytes is Code::Limit.
    Result<std::string> read(const std::string& path, const Node& node, std::size_t limit);
    /// The content of a regular file; empty if there is none, or it cannot be read within the limit.
    std::string readIfFile(const std::string& path, std::size_t limit = 4 << 20);

private:
    using Mask = std::uint32_t; ///< One bit for each layer.

    Result<Mask> layersOf(const std::string& folder);
    Result<Mask> descend(const std::string& folder, Mask parent);
    Result<std::vector<std::string>> namesIn(const std::string& folder, Mask layers);

    std::vector<std::shared_ptr<Layer>> m_layers;
    bool m_overlay = false;
    std::unordered_map<std::string, Mask> m_masks;
};

} // namespace paddock::tree
