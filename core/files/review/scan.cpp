#include "core/files/review/scan.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/files/git/config.h"

#include <algorithm>

namespace paddock::review {
namespace {

constexpr std::size_t mostNotes = 50;

class Scanner {
public:
    Scanner(Trees& trees, Depth depth) : m_trees(trees), m_depth(depth) {}

    Result<Scan> run()
    {
        TRY(enter({}, {}));
        while (!m_waiting.empty()) {
            TRY(sys::checkCancelled());
            const auto [path, ignoredUnder] = std::move(m_waiting.back());
            m_waiting.pop_back();
            const auto visited = visit(path, ignoredUnder);
            if (!visited && visited.error().errnum() != EACCES)
                return fail(visited.error());
            if (!visited) {
                // Whatever was noted about it would pass for an empty folder.
                if (!m_scan.differences.empty() && m_scan.differences.back().path == path)
                    m_scan.differences.pop_back();
                note(path, "cannot be read; give it a mode that allows reading");
                m_scan.complete = m_scan.complete && !ignoredUnder.empty();
            }
        }
        TRY(m_trees.judged());
        if (m_notes > mostNotes)
            m_scan.notes.push_back("… and " + std::to_string(m_notes - mostNotes) + " more like these");
        return std::move(m_scan);
    }

private:
    void note(const std::string& path, std::string_view what)
    {
        if (++m_notes <= mostNotes)
            m_scan.notes.push_back(text::visible(path.size() > 200 ? path.substr(0, 200) + "…" : path) + ' ' +
                                   std::string(what));
    }

    /// Where the base shows through, only what the upper layer or a moved baseline names can differ.
    Result<> enter(const std::string& folder, const std::string& ignoredUnder)
    {
        auto names = TRY(m_trees.sandbox.topNames(folder));
        const auto add = [&](const std::vector<std::string>& more) {
            names.insert(names.end(), more.begin(), more.end());
        };
        if (!TRY(m_trees.sandbox.showsLower(folder)))
            add(TRY(m_trees.base.names(folder)));
        add(m_trees.movedNames(folder));
        if (m_trees.baseChanges)
            add(TRY(m_trees.baseChanges(folder)));
        std::ranges::sort(names, std::greater());
        names.erase(std::unique(names.begin(), names.end()), names.end());
        for (const auto& name : names)
            m_waiting.emplace_back(sys::joinPath(folder, name), ignoredUnder);
        return {};
    }

    Result<> visit(const std::string& path, std::string ignoredUnder)
    {
        if (path.size() > longestReviewedPath) {
            note(path, "is nested too deeply to be reviewed or exported");
            m_scan.complete = false;
            return {};
        }
        if (m_trees.isKnownSame && TRY(m_trees.isKnownSame(path)))
            return {};
        if (m_trees.isSealed(path))
            return ignoredUnder.empty() && m_depth == Depth::Whole ? noteSealed(path) : Result<>();

        auto before = TRY(m_trees.baseline(path));
        auto after = TRY(m_trees.current(path));
        if (after.node.mode && !after.exists() && ignoredUnder.empty())
            note(path, "is a socket, FIFO or device, which is not exported");
        if (!before.exists() && !after.exists())
            return {};
        if (ignoredUnder.empty() && m_trees.isIgnored(path, (after.exists() ? after : before).isFolder()) &&
            (!before.exists() || m_trees.isIgnored(path, before.isFolder())))
            ignoredUnder = path;

        const bool hasInside = before.isFolder() || after.isFolder();
        const bool skipsInside = m_depth != Depth::Whole && !ignoredUnder.empty();
        if (m_depth == Depth::Stat || skipsInside || TRY(differs(before, after)))
            m_scan.differences.push_back({path, std::move(before), std::move(after), ignoredUnder});
        return hasInside && !skipsInside ? enter(path, ignoredUnder) : Result<>();
    }

    Result<bool> differs(const Version& before, const Version& after)
    {
        const auto same = m_trees.contents.same(before, after);
        if (!same && same.error().code() != Error::Code::Conflict)
            return fail(same.error());
        return !same.value_or(false);
    }

    Result<> noteSealed(const std::string& path)
    {
        const auto node = TRY(m_trees.sandbox.find(path));
        if (!node.mode || node.layer > 0)
            return {};
        if (!git::isDotGit(sys::baseName(path))) {
            note(path, "belongs to git or to Paddock, and is never exported");
        } else if (!S_ISDIR(node.mode) || !TRY(m_trees.base.find(path)).mode) {
            note(path, "is a git repository, which is never exported; the files beside it are");
        } else {
            const auto config = path + "/config";
            if (m_trees.sandbox.readIfFile(config) != m_trees.base.readIfFile(config))
                note(config, "was changed, and is never exported");
            for (const auto& hook : TRY(m_trees.sandbox.topNames(path + "/hooks")))
                note(path + "/hooks/" + hook, "was changed, and is never exported");
        }
        return {};
    }

    Trees& m_trees;
    Depth m_depth;
    Scan m_scan;
    std::size_t m_notes = 0;
    /// Paths with their `ignoredUnder`, the next one last. A stack of our own, as depth is the agent's
    /// choice.
    std::vector<std::pair<std::string, std::string>> m_waiting;
};

} // namespace

Result<Scan> scan(Trees& trees, Depth depth)
{
    return Scanner(trees, depth).run();
}

} // namespace paddock::review
