#pragma once

#include "core/base/confined/worker.h"

namespace paddock::jobs {

/// The one job of paddock-pictures. Empty unless the bytes are a common raster format of a bounded size.
struct DecodePicture {
    static constexpr std::string_view name = "decode-picture";
    static constexpr const char* program = "paddock-pictures";
    static constexpr std::uint64_t mostPixels = 32'000'000;
    static constexpr std::size_t largestReply = 4 * mostPixels + 1024;

    std::string bytes;
    struct Picture {
        std::uint32_t width = 0;
        std::uint32_t height = 0;
        std::string pixels; ///< Rows of 32-bit ARGB values in host order, not premultiplied.
    };
    using Reply = std::optional<Picture>;

    bool admits(const Reply& reply) const
    {
        if (!reply)
            return true;
        const auto count = std::uint64_t{reply->width} * reply->height;
        return count > 0 && count <= mostPixels && reply->pixels.size() == 4 * count;
    }
};

} // namespace paddock::jobs
