#pragma once

#include "core/base/sys/result.h"

#include <vector>

namespace paddock::storage {

struct Volume {
    std::string name;
    std::string project; ///< Empty for one that projects share, whose name starts with "@".
    std::string folder;  ///< Sandboxes write here, so all that is in it is hostile.
};

/// The named volumes of one state folder. Thread-safe.
class Volumes {
public:
    explicit Volumes(const std::string& stateFolder) : m_folder(stateFolder + "/volumes") {}

    /// The folder of the volume that a sandbox of `project` means by `name`, made if need be.
    Result<std::string> open(const std::string& project, const std::string& name) const;
    /// Sorted by project and name.
    Result<std::vector<Volume>> list() const;

    /// Quick: from now on the name means a new, empty volume. purge() frees the files.
    Result<> unlist(const Volume& volume) const;
    Result<> purge() const;

private:
    std::string m_folder;
};

} // namespace paddock::storage
