#include "core/files/review/rows.h"

#include "core/base/digest/sha256.h"
#include "core/files/tree/stamp.h"

namespace paddock::review {

Status Row::status() const
{
    if (!oldPath.empty())
        return Status::Renamed;
    if (!before.exists())
        return Status::Added;
    return after.exists() ? Status::Modified : Status::Deleted;
}

Origin originIn(tree::Tree& tree)
{
    return [&tree](const std::string& path) { return Version::in(tree, path); };
}

Result<std::vector<Row>> rowsOf(Trees& trees, const Scan& scan)
{
    std::vector<Row> rows;
    const auto& all = scan.differences;
    for (auto next = all.begin(); next != all.end();) {
        const auto& [path, before, after, ignoredUnder] = *next++;
        Row row{path, {}, before, after, !ignoredUnder.empty()};
        const bool differsInside = next != all.end() && tree::isBeneath(next->path, path);
        if (differsInside && before.isFolder() && !after.isFolder())
            row.before = {};
        else if (differsInside && after.isFolder() && !before.isFolder())
            row.after = {};
        if (!row.before.exists() && !row.after.exists())
            continue;

        if (!row.ignored || (path == ignoredUnder && !differsInside)) {
            rows.push_back(std::move(row));
            continue;
        }
        if (rows.empty() || rows.back().path != ignoredUnder) {
            auto folderBefore = TRY(trees.baseline(ignoredUnder));
            auto folderAfter = TRY(trees.current(ignoredUnder));
            rows.push_back({ignoredUnder, {}, std::move(folderBefore), std::move(folderAfter), true});
        }
        rows.back().members.push_back(std::move(row));
    }
    findRenames(trees, rows);
    return rows;
}

Result<std::string> versionOf(Trees& trees, const Row& row)
{
    using namespace std::string_view_literals;
    digest::Sha256 hash;
    const auto add = [&](std::string_view part) { hash.add(part).add("\0"sv); };
    add(row.path);
    add(row.oldPath);
    for (const auto* side : {&row.before, &row.after}) {
        add(std::to_string(side->mode));
        add(TRY(trees.contents.identity(*side)));
    }
    for (const auto& member : row.members) {
        add(member.path);
        add(tree::stampOf(member.after.node));
    }
    return hash.finish().substr(0, 20);
}

} // namespace paddock::review
