#include "core/files/git_work/pulled.h"

#include "core/base/sys/files.h"

#include <algorithm>

namespace paddock::git_work {
namespace {

Result<bool> isAsPulled(review::Trees& trees, const Piece& piece, tree::Tree& pulled, const std::string& path)
{
    const auto holdsOne = [&] {
        const auto first = std::ranges::lower_bound(piece.paths, path + '/');
        return first != piece.paths.end() && first->starts_with(path + '/');
    };
    const bool isListed = std::ranges::binary_search(piece.paths, path);
    if (!isListed && !holdsOne())
        return false;
    const auto own = TRY(trees.current(path));
    const auto theirs = TRY(review::Version::in(pulled, path));
    if (!own.hasContent() || !theirs.hasContent())
        return own.hasContent() == theirs.hasContent();
    // A file that is being written says nothing.
    return ((own.mode ^ theirs.mode) & (S_IFMT | S_IXUSR)) == 0 &&
           trees.contents.sameContent(own, theirs).value_or(false);
}

} // namespace

bool mayHavePulled(const workspace::Workspace& workspace)
{
    const auto upper = sys::openFolder(workspace.upper);
    return upper && sys::openBeneath(upper->get(), ".git/FETCH_HEAD", O_PATH);
}

Result<> takeOutPulled(review::Trees& trees, std::vector<Piece>& pieces, std::vector<std::string>& changes)
{
    const auto isPulled = [](const Piece& piece) { return piece.kind == Piece::Kind::Pulled; };
    for (const auto& piece : pieces) {
        if (!isPulled(piece))
            continue;
        auto pulled = TRY(tree::Tree::ofLayers({piece.after()}, nullptr));
        std::vector<std::string> own;
        for (auto& path : changes)
            if (!TRY(isAsPulled(trees, piece, pulled, path)))
                own.push_back(std::move(path));
        changes = std::move(own);
    }
    std::erase_if(pieces, isPulled);
    return {};
}

} // namespace paddock::git_work
