#include "core/files/git/similarity.h"

#include <algorithm>

namespace paddock::diff {

Signature::Signature(std::string_view content) : m_size(content.size())
{
    while (!content.empty()) {
        auto piece = content.substr(0, 128);
        piece = piece.substr(0, std::min(piece.find('\n'), piece.size()) + 1);
        m_pieces.push_back({static_cast<std::uint32_t>(std::hash<std::string_view>()(piece)),
                            static_cast<std::uint32_t>(piece.size())});
        content.remove_prefix(piece.size());
    }
    std::ranges::sort(m_pieces, {}, &Piece::hash);
}

int Signature::similarity(const Signature& other) const
{
    std::size_t shared = 0;
    for (auto a = m_pieces.begin(), b = other.m_pieces.begin();
         a != m_pieces.end() && b != other.m_pieces.end();) {
        if (a->hash < b->hash) {
            ++a;
        } else if (b->hash < a->hash) {
            ++b;
        } else {
            shared += (a++)->size;
            ++b;
        }
    }
    return static_cast<int>(100 * shared / std::max({m_size, other.m_size, std::size_t{1}}));
}

} // namespace paddock::diff
