#pragma once

#include "core/base/sys/fd.h"

#include <vector>

/// Finds an image's layers in the forms in which images lie on disk. All but the layers' own digests are
/// checked here. JSON of the wrong shape throws.
namespace paddock::unpack {

struct Blob {
    std::string path; ///< Relative to the image's folder.
    std::string digest;
};

struct Image {
    std::string id;     ///< The digest of its configuration, without "sha256:".
    std::string digest; ///< What pins it.
    std::vector<std::string> environment;
    std::vector<Blob> layers;         ///< The lowest first.
    bool digestsAreOfContent = false; ///< The layers' digests are of their bytes once decompressed.
};

/// Either may be empty.
struct Wanted {
    std::string tag;
    std::string digest;
};

/// An OCI image layout.
Result<Image> readLayout(int folder, const Wanted& wanted);
/// What `docker save` writes, unpacked.
Result<Image> readSaved(int folder, const Wanted& wanted);
/// What skopeo writes to "dir:", after it has checked the digest that it was given.
Result<Image> readPulled(int folder);

/// Opens a regular file beneath the folder.
Result<sys::UniqueFd> openPart(int folder, const std::string& path);

} // namespace paddock::unpack
