#include "core/files/review/seen.h"

namespace paddock::review {

Seen::Seen(Trees& trees)
    : m_trees(trees), m_shown(loadShown(trees.context.file("shown.json"))), m_saved(m_shown.contents)
{}

Result<Shown::Content> Seen::contentOf(const std::string& path, const Version& version)
{
    auto identity = TRY(m_trees.contents.identity(version));
    return Shown::Content(path, std::to_string(version.mode) + ' ' + identity);
}

Result<bool> Seen::hasContent(const std::string& path, const Version& version)
{
    return m_shown.contents.contains(TRY(contentOf(path, version)));
}

Result<bool> Seen::covers(const Row& row)
{
    const auto shown = m_shown.versions.find(row.path);
    if (shown == m_shown.versions.end() ? !m_shown.whole : shown->second == TRY(versionOf(m_trees, row)))
        return true;
    if (!row.members.empty() || !TRY(hasContent(row.path, row.after)))
        return false;
    return row.oldPath.empty() ? true : hasContent(row.oldPath, {});
}

/// If this fails, the user is only asked to look again.
void Seen::save()
{
    if (m_shown.contents != m_saved)
        ignore(saveShown(m_trees.context.file("shown.json"), m_shown));
    m_saved = m_shown.contents;
}

Result<> Seen::keep(const std::vector<Row>& rows)
{
    for (const auto& row : rows) {
        // A file that is being written at this moment is not as it was read.
        if (!listed(row.path) || !row.members.empty() || !covers(row).value_or(false))
            continue;
        m_shown.contents.insert(TRY(contentOf(row.path, row.after)));
        if (!row.oldPath.empty())
            m_shown.contents.insert(TRY(contentOf(row.oldPath, {})));
    }
    save();
    return {};
}

Result<> Seen::keepThrough(const std::vector<Row>& merged, const Plan& plan, Earlier earlier)
{
    if (!m_shown.whole && m_shown.versions.empty())
        return {};
    TRY(keep(TRY(rowsOf(m_trees, TRY(scan(m_trees, Depth::Visible))))));
    // Each file is examined once, so that the content which is vouched for is the one that was judged.
    std::map<std::string, Version> examined;
    for (const auto& [path, write] : plan.writes)
        examined.emplace(path, write.before);
    const auto now = [&](const std::string& path) -> Result<Version> {
        if (!examined.contains(path))
            examined.emplace(path, TRY(m_trees.current(path)));
        return examined.at(path);
    };
    const auto isKnown = [&](const std::string& path) -> Result<bool> {
        const auto version = TRY(now(path));
        return TRY(hasContent(path, version)) ? true
                                              : m_trees.contents.same(version, TRY(m_trees.baseline(path)));
    };
    std::set<std::string> touched;
    std::set<Shown::Content> results;
    for (const auto& row : merged) {
        touched.insert({row.path, row.source()});
        if (!TRY(isKnown(row.path)) || !TRY(isKnown(row.source())))
            continue;
        for (const auto& path : {row.path, row.source()}) {
            const auto write = plan.writes.find(path);
            const auto result = write == plan.writes.end() ? TRY(now(path)) : write->second.after;
            results.insert(TRY(contentOf(path, result)));
        }
    }
    if (earlier == Earlier::Forgotten)
        std::erase_if(m_shown.contents, [&](const auto& content) { return touched.contains(content.first); });
    m_shown.contents.merge(results);
    save();
    return {};
}

Result<> Seen::keepForOtherSide()
{
    if (!m_shown.whole && m_shown.versions.empty())
        return {};
    for (const auto& [path, baseline] : m_trees.context.ledger.baselines)
        if (baseline.ancestor)
            m_shown.contents.insert(TRY(contentOf(path, TRY(m_trees.baseline(path)))));
    return keep(TRY(rowsOf(m_trees, TRY(scan(m_trees, Depth::Visible)))));
}

void Seen::keepExported(const PastExport& past)
{
    if (!m_shown.whole)
        return;
    for (const auto& [path, before, after] : past.baselines)
        if (auto content =
                contentOf(path, Version::of(after.checkoutIsAhead ? after.ancestor.value_or(after.state)
                                                                  : after.state)))
            m_shown.contents.insert(std::move(*content));
    save();
}

} // namespace paddock::review
