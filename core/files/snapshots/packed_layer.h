#pragma once

#include "core/files/snapshots/packs.h"
#include "core/files/tree/tree.h"

namespace paddock::snapshots {

/// A folder of a snapshot's, read where it is stored.
class PackedLayer : public tree::Layer {
public:
    /// `folder` is a path in `top`.
    PackedLayer(std::string dataFolder, Listing top, std::string folder)
        : m_packs(std::move(dataFolder)), m_top(std::move(top)), m_folder(std::move(folder))
    {}

    Result<struct stat> stat(const std::string& path) override;
    Result<bool> isOpaque(const std::string& folder) override;
    Result<std::vector<sys::FolderEntry>> list(const std::string& folder) override;
    Result<sys::UniqueFd> openFile(const std::string& path) override;
    Result<std::string> readLink(const std::string& path) override;

    /// Whether both have something at the path, which is stored as the same bytes with all beneath it.
    Result<bool> shares(PackedLayer& other, const std::string& path);

private:
    /// ENOENT if there is none, or it is not of that type.
    Result<const Entry*> entryAt(std::string_view path, std::uint32_t type = 0);
    Result<const Listing*> listingOf(const Entry& folder);

    Packs m_packs;
    Listing m_top;
    std::string m_folder;
    std::map<std::string_view, Listing> m_listings; ///< By their entries' data.
};

} // namespace paddock::snapshots
