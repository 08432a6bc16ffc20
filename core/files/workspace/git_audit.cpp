#include "core/files/workspace/git_audit.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/objects.h"
#include "core/files/workspace/git_refs.h"

#include <algorithm>
#include <ranges>

namespace paddock::workspace {
namespace {

/// Of a longer history, the trees of only the newest commits and of the loose ones are walked. Git packs a
/// commit together with its files, so the older ones need no loose object that those do not.
constexpr std::size_t mostCommitsWalked = 3000;
/// Looking for a few paths is cheaper, and goes further back.
constexpr std::size_t mostCommitsSearched = 50'000;
constexpr std::size_t mostFilesSearched = 500;
constexpr std::uint64_t mostBytesRead = 256 << 20;

/// A line of `rev-list --objects`.
struct ListedObject {
    std::string id;
    std::string name;

    explicit ListedObject(const std::string& line)
        : id(line.substr(0, line.find(' '))), name(line.substr(std::min(id.size() + 1, line.size())))
    {}
};

ObjectIds unionOf(ObjectIds ids, const ObjectIds& more)
{
    ids.insert(more.begin(), more.end());
    return ids;
}

class Auditor {
public:
    Auditor(const GitSubject& subject, FileFilter& fileFilter, git::Command git)
        : m_subject(subject), m_filter(fileFilter), m_git(std::move(git)), m_common(subject.repository.common)
    {
        for (const auto& [inside, entry] : subject.files) {
            if (auto id = looseIdOf(inside); !id.empty())
                m_loose.insert(std::move(id));
            else if (inside.starts_with("objects/pack/") && inside.ends_with(".idx"))
                m_audit.walk.packs.insert(entry->source.empty() ? sys::joinPath(m_common, inside)
                                                                : entry->source);
            else if (inside == "shallow" || inside == "info/grafts")
                m_audit.walk.premise += std::to_string(entry->facts.ctime) + '\0';
        }
        for (const auto& [inside, file] : subject.hidden)
            m_audit.walk.premise += file.path + (file.tracked ? '\1' : '\0');
    }

    Result<GitAudit> run(const GitWalk& earlier, const std::string& scratch)
    {
        const auto refs = TRY(readRefs(m_subject, m_git, m_filter.project));
        const auto isLong = [](const std::string& id) { return id.size() == 64; };
        if (std::ranges::any_of(m_loose, isLong) ||
            std::ranges::any_of(refs.views.at(""), isLong, &GitRefs::Ref::id))
            m_digits = 64;
        identifyHiddenFiles();

        const auto stashed = TRY(secretsAmong(refs.stash, refs.history));
        for (const auto& [id, path] : stashed) {
            m_audit.stashed.insert(path);
            if (TRY(isPacked(id)))
                m_audit.readable.insert(path);
        }
        m_audit.withheldRefs = refs.plaintextCaches;
        if (!stashed.empty())
            m_audit.withheldRefs.insert("refs/stash");
        // A log may lead to the stash too.
        m_audit.dropsLogs = !m_audit.withheldRefs.empty() || refs.logsHoldToken ||
                            !TRY(secretsAmong(refs.logs, refs.history)).empty();
        m_audit.walk.tips = unionOf(unionOf(refs.history, stashed.empty() ? refs.stash : ObjectIds()),
                                    m_audit.dropsLogs ? ObjectIds() : refs.logs);

        TRY(canGoOnFrom(earlier) ? walkOnFrom(earlier) : walkAll());
        TRY(dropStrays());
        m_audit.readable.insert(m_audit.walk.named.begin(), m_audit.walk.named.end());
        // A linked worktree's refs are in two stacks of tables, and a repository of its own has one.
        if (refs.isReftable && (m_audit.dropsLogs || m_subject.repository.own != m_common))
            m_audit.tables = TRY(rebuildReftables(m_subject, refs, m_audit, m_git, scratch, m_digits));
        return std::move(m_audit);
    }

private:
    /// Finds them by content, under whatever name git has them.
    void identifyHiddenFiles()
    {
        std::set<std::uint64_t> largeSizes;
        for (const auto& [inside, entry] : m_subject.files)
            if (inside.starts_with("lfs/objects/"))
                largeSizes.insert(entry->facts.size);
        for (const auto& [inside, file] : m_subject.hidden) {
            const auto source = sys::joinPath(m_filter.project, file.path);
            const auto status = sys::statAt(AT_FDCWD, source);
            if (!status || !S_ISREG(status->st_mode) || status->st_size < 4)
                continue;
            const bool isSought =
                !file.tracked && status->st_size < 4 << 20 && m_hiddenIds.size() < mostFilesSearched;
            const bool mayBeLarge = largeSizes.contains(status->st_size);
            const auto content = isSought || mayBeLarge ? sys::readFile(source, 1 << 30).value_or("") : "";
            if (isSought && !content.empty())
                m_hiddenIds.emplace(git::blobId(content, m_digits), file.path);
            if (const auto id = mayBeLarge ? digest::sha256(content) : ""; !id.empty())
                m_audit.dropped.insert("lfs/objects/" + id.substr(0, 2) + '/' + id.substr(2, 2) + '/' + id);
        }
    }

    /// The hidden file or folder that a path in a commit is, or lies in.
    const HiddenFile* hiddenAt(std::string name) const
    {
        for (; !name.empty() && !m_subject.hidden.empty(); name = sys::parentPath(name))
            if (const auto found = m_subject.hidden.find(name); found != m_subject.hidden.end())
                return found->second.shown == HiddenFile::Shown::Ciphertext ? nullptr : &found->second;
        return nullptr;
    }

    Result<bool> isPacked(const std::string& id) const
    {
        for (const auto& pack : m_audit.walk.packs) {
            const auto holds = git::packHolds(pack, id);
            if (holds ? *holds : holds.error().errnum() != ENOENT)
                return holds;
        }
        return false;
    }

    /// The files that only `from` leads to and that a sandbox would not get, as paths in the project by id.
    Result<std::map<std::string, std::string>> secretsAmong(const ObjectIds& from, const ObjectIds& history)
    {
        std::map<std::string, std::string> secrets;
        std::map<std::string, std::string> doubtful;
        std::string question;
        for (const auto& line : TRY(listRevisions(m_git, {"--objects"}, from, history))) {
            const ListedObject object(line);
            const auto path =
                sys::joinPath(m_subject.tops.empty() ? "" : m_subject.tops.front(), object.name);
            if (const auto known = m_hiddenIds.find(object.id); known != m_hiddenIds.end()) {
                secrets.insert(*known);
            } else if (hiddenAt(object.name)) {
                secrets.emplace(object.id, path);
            } else if (!object.name.empty() &&
                       (m_filter.hidesByName(path, false) ||
                        (fileKindOf(path) != FileKind::Source && m_filter.contentCounts(path) &&
                         !m_filter.checkouts.tracks(path)))) {
                doubtful.emplace(object.id, path);
                question += object.id + '\n';
            }
        }
        if (doubtful.empty())
            return secrets;

        std::vector<std::string> unread;
        std::uint64_t bytes = 0;
        for (const auto& line : text::split(TRY(m_git.run({"cat-file", "--batch-check"}, question)), '\n')) {
            const auto words = text::split(line, ' ');
            if (words.size() != 3 || words[1] != "blob")
                continue;
            bytes += std::stoull(words[2]);
            // What is too much to read is not known to be safe.
            if (m_filter.hidesByName(doubtful[words[0]], false) || bytes > mostBytesRead)
                secrets.insert(doubtful.extract(words[0]));
            else
                unread.push_back(words[0]);
        }
        const auto contents = TRY(readObjects(m_git, unread));
        for (std::size_t at = 0; at < unread.size(); ++at)
            if (const auto& path = doubtful[unread[at]];
                m_filter.verdictOn(path, findingIn(path, contents[at])) >= FileFilter::Verdict::Stripped)
                secrets.emplace(unread[at], path);
        return secrets;
    }

    /// Whether all that was reached then still is, and none of it can have come loose since.
    bool canGoOnFrom(const GitWalk& earlier) const
    {
        const auto& now = m_audit.walk;
        if (earlier.tips.empty() || earlier.premise != now.premise ||
            !std::ranges::includes(now.packs, earlier.packs))
            return false;
        const auto lost = listRevisions(m_git, {"--objects", "--max-count=1"}, earlier.tips, now.tips);
        return lost && lost->empty();
    }

    Result<> walkOnFrom(const GitWalk& earlier)
    {
        auto& walk = m_audit.walk;
        walk.named = earlier.named;
        std::ranges::set_intersection(earlier.reached, m_loose,
                                      std::inserter(walk.reached, walk.reached.end()));
        return noteReached(TRY(listRevisions(m_git, {"--objects"}, walk.tips, earlier.tips)));
    }

    Result<> walkAll()
    {
        const auto commits = TRY(listRevisions(m_git, {}, m_audit.walk.tips));
        auto walked = m_audit.walk.tips;
        for (std::size_t at = 0; at < commits.size(); ++at)
            if (at < mostCommitsWalked || m_loose.contains(commits[at]))
                walked.insert(commits[at]);
        TRY(noteReached(TRY(listRevisions(m_git, {"--objects", "--no-walk=unsorted"}, walked))));
        if (m_subject.hidden.empty() || m_audit.walk.packs.empty())
            return {};
        return commits.size() > mostCommitsWalked ? searchOlder(commits) : searchLostCommits(walked);
    }

    void noteName(const std::string& name)
    {
        // One that git tracks has its own notice.
        if (const auto* file = hiddenAt(name); file && !file->tracked)
            m_audit.walk.named.insert(file->path);
    }

    Result<> noteReached(const std::vector<std::string>& lines)
    {
        // Listed again, since the next walk does not come back to a commit that was made during this one.
        ObjectIds loose = m_subject.repository.lenders.empty() ? ObjectIds() : m_loose;
        const auto objects = TRY(sys::openFolder(m_common + "/objects"));
        for (const auto& [prefix, type] :
             lines.empty() ? std::vector<sys::FolderEntry>() : TRY(sys::listFolder(objects.get()))) {
            const auto folder = sys::openAt(objects.get(), prefix, O_RDONLY | O_DIRECTORY);
            if (!folder && folder.error().errnum() != ENOENT && folder.error().errnum() != ENOTDIR &&
                folder.error().errnum() != EACCES)
                return fail(folder.error());
            if (folder && prefix.size() == 2)
                for (const auto& file : TRY(sys::listFolder(folder->get())))
                    loose.insert(prefix + file.name);
        }
        for (const auto& line : lines) {
            ListedObject object(line);
            noteName(object.name);
            if (loose.contains(object.id))
                m_audit.walk.reached.insert(std::move(object.id));
        }
        return {};
    }

    Result<> searchOlder(const std::vector<std::string>& commits)
    {
        std::vector<std::string> arguments{
            "--literal-pathspecs", "diff-tree",      "--stdin",      "-r", "-z", "--root",
            "--name-only",         "--no-commit-id", "--no-renames", "--"};
        for (const auto& [inside, file] : m_subject.hidden | std::views::take(mostFilesSearched))
            arguments.push_back(inside);
        std::string older;
        for (const auto& commit :
             commits | std::views::take(mostCommitsSearched) | std::views::drop(mostCommitsWalked))
            older += commit + '\n';
        // A clone without trees cannot answer, and holds no such file either.
        for (const auto& name : text::split(m_git.run(arguments, older).value_or(""), '\0'))
            noteName(name);
        return {};
    }

    /// A pack keeps a stash that was dropped, and a commit that was amended.
    Result<> searchLostCommits(const ObjectIds& reached)
    {
        ObjectIds lost;
        const auto all = TRY(m_git.run(
            {"cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objecttype)"}));
        for (const auto& line : text::split(all, '\n'))
            if (ListedObject object(line);
                object.name == "commit" && !reached.contains(object.id) && lost.size() < mostCommitsWalked)
                lost.insert(std::move(object.id));
        for (const auto& line : listRevisions(m_git, {"--objects", "--no-walk=unsorted"}, lost)
                                    .value_or(std::vector<std::string>()))
            if (const ListedObject object(line); hiddenAt(object.name) && TRY(isPacked(object.id)))
                noteName(object.name);
        return {};
    }

    Result<> dropStrays()
    {
        ObjectIds strays;
        std::ranges::set_difference(m_loose, m_audit.walk.reached, std::inserter(strays, strays.end()));
        if (!strays.empty()) {
            std::vector<std::string> arguments{"rev-list", "--missing=allow-any", "--objects",
                                               "--no-object-names", "--indexed-objects"};
            if (m_subject.repository.own != m_common)
                arguments.insert(arguments.begin() + 1, "--single-worktree");
            for (const auto& id : text::split(TRY(m_git.run(arguments)), '\n'))
                strays.erase(id);
        }
        for (const auto& id : strays)
            m_audit.dropped.insert("objects/" + id.substr(0, 2) + '/' + id.substr(2));
        for (const auto& [id, path] : m_hiddenIds)
            if ((m_loose.contains(id) && !strays.contains(id)) || TRY(isPacked(id)))
                m_audit.readable.insert(path);

        // A commit graph must not describe a commit that is not there.
        std::vector<std::string> graphs;
        for (const auto& [inside, entry] : m_subject.files)
            if (inside.starts_with("objects/info/commit-graph"))
                graphs.push_back(inside);
        if (!graphs.empty() && !strays.empty() &&
            m_git
                .run({"cat-file", "--batch-check=%(objecttype)"},
                     text::join({strays.begin(), strays.end()}, "\n") + '\n')
                .value_or("commit")
                .contains("commit"))
            m_audit.dropped.insert(graphs.begin(), graphs.end());
        return {};
    }

    const GitSubject& m_subject;
    FileFilter& m_filter;
    const git::Command m_git;
    const std::string& m_common;
    std::size_t m_digits = 40;
    ObjectIds m_loose;
    std::map<std::string, std::string> m_hiddenIds; ///< Paths in the project, by id.
    GitAudit m_audit;
};

} // namespace

std::string looseIdOf(std::string_view path)
{
    if (!path.starts_with("objects/") || path.size() < 49 || path[10] != '/')
        return {};
    return std::string(path.substr(8, 2)).append(path.substr(11));
}

bool isKeepsake(std::string_view ref)
{
    return ref == "ORIG_HEAD" || ref == "FETCH_HEAD";
}

Result<GitAudit> auditRepository(const GitSubject& subject, const GitWalk& earlier, FileFilter& fileFilter,
                                 const sys::Environment& environment, const std::string& scratch)
{
    // A submodule's settings may name a checkout that is gone, and git will not start without one.
    TRY(sys::makeFolders(scratch + "/.git"));
    return Auditor(subject, fileFilter, TRY(gitForAsking(subject.repository.own, scratch, environment)))
        .run(earlier, scratch);
}

} // namespace paddock::workspace
