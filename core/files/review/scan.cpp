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
    Scanner(Look& look, Depth depth) : m_look(look), m_depth(depth) {}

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
        TRY(m_look.judged());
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
        auto names = TRY(m_look.sandbox.topNames(folder));
        const auto add = [&](const std::vector<std::string>& more) {
            names.insert(names.end(), more.begin(), more.end());
        };
        if (!TRY(m_look.sandbox.showsLower(folder)))
            add(TRY(m_look.base.names(folder)));
        add(m_look.movedNames(folder));
        if (m_look.baseChanges)
            add(TRY(m_look.baseChanges(folder)));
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
        if (m_look.isSealed(path))
            return ignoredUnder.empty() && m_depth == Depth::Whole ? noteSealed(path) : Result<>();

        auto before = TRY(m_look.baseline(path));
        auto after = TRY(m_look.current(path));
        if (after.node.mode && !after.exists() && ignoredUnder.empty())
            note(path, "is a socket, FIFO or device, which is not exported");
        if (!before.exists() && !after.exists())
            return {};
        if (ignoredUnder.empty() && m_look.isIgnored(path, (after.exists() ? after : before).isFolder()) &&
            (!before.exists() || m_look.isIgnored(path, before.isFolder())))
            ignoredUnder = path;

        const bool hasInside = before.isFolder() || after.isFolder();
        const bool skipsInside = m_depth != Depth::Whole && !ignoredUnder.empty();
        if (m_depth == Depth::Stat || skipsInside || TRY(differs(before, after)))
            m_scan.differences.push_back({path, std::move(before), std::move(after), ignoredUnder});
        return hasInside && !skipsInside ? enter(path, ignoredUnder) : Result<>();
    }

    Result<bool> differs(const Version& before, const Version& after)
    {
        const auto same = m_look.contents.same(before, after);
        if (!same && same.error().code() != Error::Code::Conflict)
            return fail(same.error());
        return !same.value_or(false);
    }

    Result<> noteSealed(const std::string& path)
    {
        const auto node = TRY(m_look.sandbox.find(path));
        if (!node.mode || node.layer > 0)
            return {};
        if (!git::isDotGit(sys::baseName(path))) {
            note(path, "belongs to git or to Paddock, and is never exported");
        } else if (!S_ISDIR(node.mode) || !TRY(m_look.base.find(path)).mode) {
            note(path, "is a git repository, which is never exported; the files beside it are");
        } else {
            const auto config = path + "/config";
            if (m_look.sandbox.readIfFile(config) != m_look.base.readIfFile(config))
                note(config, "was changed, and is never exported");
            for (const auto& hook : TRY(m_look.sandbox.topNames(path + "/hooks")))
                note(path + "/hooks/" + hook, "was changed, and is never exported");
        }
        return {};
    }

    Look& m_look;
    Depth m_depth;
    Scan m_scan;
    std::size_t m_notes = 0;
    /// Paths with their `ignoredUnder`, the next one last. A stack of our own, as depth is the agent's
    /// choice.
    std::vector<std::pair<std::string, std::string>> m_waiting;
};

} // namespace

Result<Scan> scan(Look& look, Depth depth)
{
    return Scanner(look, depth).run();
}

} // namespace paddock::review
