#pragma once

#include "core/base/sys/fd.h"

#include <functional>
#include <vector>

namespace paddock::rootfs {

/// What a project keeps for the homes of its sandboxes. It lies beneath each of them, and none writes to it.
///
/// An overlay's lower layers must not change, so each thing that is kept becomes a new layer, `layers/N`,
/// laid out like a sandbox's own folder. The lowest layer is the folder itself, where the home that
/// sandboxes once wrote together is. All calls block, and are thread-safe.
class KeptHome {
public:
    explicit KeptHome(std::string folder) : m_folder(std::move(folder)) {}

    /// No layer is deleted while this is open.
    Result<sys::UniqueFd> lease() const;
    /// The folders that it has for a HomePart's name, topmost first.
    std::vector<std::string> layersOf(const std::string& part) const;
    /// Adds the layer that `fill` writes into an empty folder: whole and synced, or not at all.
    Result<> add(const std::function<Result<>(const std::string& layer)>& fill) const;
    /// Deletes the layers that were merged into a later one, unless somebody holds a lease.
    void sweep() const;

private:
    /// Those that count, highest first.
    std::vector<long> numbers() const;
    std::string layer(long number) const;
    Result<> commit(const std::function<Result<>(const std::string&)>& fill) const;

    std::string m_folder;
};

} // namespace paddock::rootfs
