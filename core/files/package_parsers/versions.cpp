#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/package_parsers/lock.h"

#include <algorithm>
#include <tuple>

namespace paddock::locks {
namespace {

constexpr std::string_view versionDigits = "0123456789";

/// In their order. A number sorts by its length first.
enum class PieceRank { Development, Word, End, Post, Number, Label };
using VersionPiece = std::tuple<PieceRank, std::size_t, std::string_view>;

std::vector<VersionPiece> piecesOf(std::string_view text, bool isSemantic = false)
{
    std::vector<VersionPiece> pieces;
    while (!text.empty()) {
        const bool isNumber = versionDigits.contains(text[0]);
        const auto end =
            isNumber ? text.find_first_not_of(versionDigits) : text.find_first_of("0123456789.-_");
        auto piece = text.substr(0, end);
        text.remove_prefix(std::max<std::size_t>(piece.size(), 1));
        if (isNumber) {
            piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
            pieces.emplace_back(PieceRank::Number, piece.size(), piece);
        } else if (!piece.empty()) {
            pieces.emplace_back(isSemantic        ? PieceRank::Label
                                : piece == "dev"  ? PieceRank::Development
                                : piece == "post" ? PieceRank::Post
                                                  : PieceRank::Word,
                                0, piece);
        }
    }
    return pieces;
}

auto orderOf(std::string_view version)
{
    version.remove_prefix(version.starts_with('v') ? 1 : 0);
    version = version.substr(0, version.find('+'));
    const auto epochEnd = version.contains('!') ? version.find('!') + 1 : 0;
    const auto epoch = piecesOf(version.substr(0, epochEnd));
    version.remove_prefix(epochEnd);
    const auto releaseEnd = std::min(version.find_first_not_of("0123456789."), version.size());
    auto release = piecesOf(version.substr(0, releaseEnd));
    while (!release.empty() && std::get<1>(release.back()) == 0)
        release.pop_back();
    // After a dash, even a number marks a version before the release.
    const bool isEarly = version.substr(releaseEnd).starts_with('-');
    auto rest = piecesOf(version.substr(releaseEnd), isEarly);
    rest.emplace_back(PieceRank::End, 0, "");
    return std::tuple(epoch, release, !isEarly, rest);
}

} // namespace

int compareVersions(std::string_view one, std::string_view other)
{
    const auto first = std::pair(orderOf(one), one);
    const auto second = std::pair(orderOf(other), other);
    return first < second ? -1 : first == second ? 0 : 1;
}

Result<> requireVersion(const Node& version, std::string_view known)
{
    if (std::ranges::count(text::split(known, ' '), version.text.substr(0, version.text.find('.'))) > 0)
        return {};
    if (version.text.empty())
        return fail(Error::Code::Unsupported, "it does not say which version of the format it has");
    return fail(Error::Code::Unsupported, "Paddock does not know version " +
                                              text::visible(version.text.substr(0, 20)) + " of its format");
}

} // namespace paddock::locks
