#pragma once

#include "core/base/sys/result.h"

#include <string>

namespace paddock::storage {

/// The layers of containers' images that a project's sandboxes have downloaded. A sandbox only offers files,
/// and each is stored under the hash of its copy. So none can decide what another's image holds.
class ImageLayers {
public:
    explicit ImageLayers(const std::string& state) : m_folder(state + "/image-layers") {}

    struct Folders {
        std::string shared;  ///< For the sandbox to read.
        std::string offered; ///< For it alone to write to.
    };
    /// Takes in what the project's sandboxes have offered so far. It blocks, and is thread-safe.
    Result<Folders> open(const std::string& project, const std::string& sandboxId) const;

    /// It holds those of all projects, and can be deleted at any time.
    const std::string& folder() const { return m_folder; }

private:
    std::string m_folder;
};

} // namespace paddock::storage
