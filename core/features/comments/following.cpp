#include "core/features/comments/following.h"

#include "core/base/sys/files.h"
#include "core/features/comments/line_map.h"
#include "core/files/git/jobs.h"
#include "core/files/review/routing.h"
#include "core/files/review/rows.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace paddock::comments {
namespace {

/// Of the new files that a missing one may have become, so many are compared with it.
constexpr std::size_t mostSuccessors = 8;

/// The files of the sandbox, or of a piece of its git work, at one point.
class FilesAt {
public:
    static Result<FilesAt> open(supervisor::Files& files, const std::string& work, const std::string& point)
    {
        FilesAt at;
        review::Review* review = TRY(files.review());
        if (!work.empty()) {
            at.m_piece = TRY(files.gitWork.reviewOf(*review, work));
            review = at.m_piece.get();
        } else if (point != snapshots::nowPoint) {
            const snapshots::Point then{review->context().workspace, point};
            at.m_then.emplace(TRY(snapshots::PointDiff::between(then, then, review->context().locked)));
        }
        at.m_review = review;
        at.m_trees = TRY(review::Trees::take(review->context()));
        return at;
    }

    /// As a comparison sees it, which also has the files of the agent's worktrees.
    Result<std::string> readNew(const std::string& path)
    {
        if (!m_piece && !m_then) {
            const snapshots::Point now{m_trees->context.workspace, std::string(snapshots::nowPoint)};
            m_then.emplace(TRY(snapshots::PointDiff::between(now, now, m_trees->context.locked)));
        }
        return m_then ? m_then->laterContent(path) : read(path);
    }

    Result<std::string> read(const std::string& path, bool isOld = false)
    {
        const auto [owner, inside] = TRY(route(*m_review, path));
        if (!tree::isPlainPath(inside))
            return fail(Error::Code::Invalid, "a comment's file must be in the project");
        if (m_then)
            return m_then->laterContent(path);
        auto& trees = *TRY(treesOf(*owner));
        return trees.contents.read(TRY(isOld ? trees.baseline(inside) : trees.current(inside)));
    }

    /// The new files that are most like one which is missing, by their names and sizes.
    Result<std::vector<std::string>> successorsOf(const std::string& path, std::uint64_t size)
    {
        const auto [owner, inside] = TRY(route(*m_review, path));
        auto& trees = *TRY(treesOf(*owner));
        if (!m_rows.contains(owner))
            m_rows[owner] = TRY(review::rowsOf(trees, TRY(review::scan(trees, review::Depth::Visible))));
        const auto nameOf = [](std::string_view whole) { return whole.substr(whole.rfind('/') + 1); };
        std::vector<std::tuple<bool, bool, std::uint64_t, std::string>> ranked;
        for (const auto& row : m_rows[owner])
            if (!row.ignored && row.after.isFile() && (!row.oldPath.empty() || !row.before.exists()))
                ranked.emplace_back(row.oldPath != inside, nameOf(row.path) != nameOf(path),
                                    std::max(row.after.size, size) - std::min(row.after.size, size),
                                    row.path);
        std::ranges::sort(ranked);
        std::vector<std::string> paths;
        for (const auto& each : ranked | std::views::take(mostSuccessors))
            paths.push_back(sys::joinPath(trees.context.prefix, std::get<std::string>(each)));
        return paths;
    }

    Result<std::shared_ptr<LineMap>> compare(const std::string& before, const std::string& after)
    {
        if (before == after)
            return std::make_shared<LineMap>(std::vector<diff::Hunk>());
        auto compared = TRY(m_trees->worker.ask(jobs::Compare{before, diff::isBinary(after) ? "" : after}));
        return std::make_shared<LineMap>(std::move(compared.hunks));
    }

private:
    Result<review::Trees*> treesOf(review::Review& repository)
    {
        auto& trees = &repository == m_review ? m_trees : m_siblings[&repository];
        if (!trees)
            trees = TRY(review::Trees::take(repository.context()));
        return trees.get();
    }

    std::unique_ptr<review::Review> m_piece;
    review::Review* m_review = nullptr;
    std::optional<snapshots::PointDiff> m_then;
    std::unique_ptr<review::Trees> m_trees;
    std::map<review::Review*, std::unique_ptr<review::Trees>> m_siblings;
    std::map<review::Review*, std::vector<review::Row>> m_rows;
};

/// What became of a file that was commented on.
struct Trace {
    std::string path;
    std::shared_ptr<LineMap> lines;
};

Result<Trace> traceOf(FilesAt& files, const StoredComment& stored, const std::string& written)
{
    for (const auto& path : {stored.comment.path, stored.movedTo})
        if (const auto now = path.empty() ? std::string() : TRY(files.readNew(path)); !now.empty())
            return Trace{path, TRY(files.compare(written, now))};
    const auto gone = TRY(files.compare(written, {}));
    if (!stored.comment.resolved) {
        for (const auto& path : TRY(files.successorsOf(stored.comment.path, written.size()))) {
            const auto lines = TRY(files.compare(written, files.readNew(path).value_or("")));
            const int kept = gone->removedLines() - lines->removedLines();
            if (kept >= std::max(lines->removedLines(), lines->addedLines()))
                return Trace{path, lines};
        }
    }
    return Trace{stored.comment.path, gone};
}

} // namespace

Result<std::vector<api::Comment>> followAll(supervisor::Files& files, CommentBook& book,
                                            const std::string& point)
{
    std::map<std::string, Result<FilesAt>> byWork;
    std::map<std::vector<std::string>, Result<Trace>> traces;
    std::vector<api::Comment> followed;
    bool hasMoved = false;
    const auto snapshot = snapshots::SnapshotStore(*TRY(files.workspace())).find(point);
    const std::int64_t time = snapshot ? snapshot->time : 0;
    for (auto& stored : book.comments) {
        api::Comment& comment = followed.emplace_back(stored.comment);
        if (!byWork.contains(comment.work))
            byWork.emplace(comment.work, FilesAt::open(files, comment.work, point));
        auto& at = byWork.at(comment.work);
        if (!at && comment.work.empty())
            return fail(at.error());
        const std::vector<std::string> key{comment.work, comment.path, stored.content, stored.movedTo,
                                           comment.resolved ? "resolved" : ""};
        if (!traces.contains(key)) {
            const auto written = at ? book.contentOf(stored) : fail(at.error());
            traces.emplace(key, written ? traceOf(*at, stored, *written) : fail(written.error()));
        }
        // A file that has grown too large, or is being written, must not keep the other comments away.
        // The path of one in a worktree that has been removed is no longer valid.
        const auto& trace = traces.at(key);
        if (!trace) {
            if (comment.fate != api::LinesFate::Removed)
                comment.fate = at && trace.error().code() != Error::Code::Invalid ? api::LinesFate::Changed
                                                                                  : api::LinesFate::Gone;
            continue;
        }
        trace->lines->follow(comment);
        if (point != snapshots::nowPoint && comment.work.empty() && comment.written.ms > time &&
            (comment.fate == api::LinesFate::Changed || comment.fate == api::LinesFate::Gone))
            comment.fate = api::LinesFate::Later;
        if (trace->path != comment.path && std::exchange(stored.movedTo, trace->path) != trace->path)
            hasMoved = true;
        comment.path = trace->path;
    }
    if (hasMoved)
        ignore(book.save());
    return followed;
}

Result<std::string> sideOf(supervisor::Files& files, const std::string& work, const std::string& path,
                           bool isOld)
{
    auto at = TRY(FilesAt::open(files, work, std::string(snapshots::nowPoint)));
    return isOld ? at.read(path, true) : at.readNew(path);
}

} // namespace paddock::comments
