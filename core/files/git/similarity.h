#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace paddock::diff {

/// A file's lines in short, for finding the file that it was renamed from.
class Signature {
public:
    explicit Signature(std::string_view content);

    /// How much of the larger file the two have in common, from 0 to 100.
    int similarity(const Signature& other) const;

private:
    struct Piece {
        std::uint32_t hash;
        std::uint32_t size;
    };
    std::vector<Piece> m_pieces; ///< Sorted by hash.
    std::size_t m_size;
};

} // namespace paddock::diff
