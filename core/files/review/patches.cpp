#include "core/files/review/patches.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/patch.h"

namespace paddock::review {

Result<std::string> patchOfRows(Trees& trees, const std::vector<Row>& rows)
{
    constexpr std::uint64_t largestPatch = 256 << 20;
    std::uint64_t size = 0;
    for (const auto& row : rows) {
        size += std::min(row.before.size, largestPatch + 1) + std::min(row.after.size, largestPatch + 1);
        if (size > largestPatch)
            return fail(Error::Code::Limit,
                        "with " + text::visible(row.path) + ", the files come to more than the " +
                            text::showSize(largestPatch) +
                            " that a patch can hold; list the changes, or export them as files");
    }
    std::string patch;
    for (const auto& row : rows) {
        auto before = TRY(trees.contents.read(row.before, largestPatch));
        auto after = TRY(trees.contents.read(row.after, largestPatch));
        const auto from = sys::joinPath(trees.context.prefix, row.source());
        const auto to = sys::joinPath(trees.context.prefix, row.path);
        patch += TRY(diff::patchOf(trees.worker,
                                   {from, row.before.hasContent() ? row.before.mode : 0, std::move(before)},
                                   {to, row.after.hasContent() ? row.after.mode : 0, std::move(after)}));
    }
    return patch;
}

} // namespace paddock::review
