#include "core/workspace/survey.h"

#include "core/text/bytes.h"
#include "core/text/words.h"
#include "core/tree/tree.h"
#include "core/workspace/hiding.h"
#include "core/workspace/ignoring.h"

#include <algorithm>
#include <climits>
#include <set>

namespace paddock::workspace {
namespace {

/// Leaves room for a layer's own path in front.
constexpr std::size_t longestPath = PATH_MAX - 256;

/// Of a repository's common folder, what every worktree shares. The rest is the main worktree's own.
bool isSharedByWorktrees(std::string_view name)
{
    const auto shared = {"objects", "refs", "packed-refs", "config",   "hooks",   "info",    "logs",
                         "shallow", "lfs",  "rr-cache",    "reftable", "remotes", "branches"};
    return std::ranges::find(shared, name) != shared.end();
}

/// `path` is relative to a ".git", which may hold further repositories in modules/ and worktrees/.
Treatment treatmentInGit(std::string_view path)
{
    const auto under = [&](const std::string& folder) {
        return path.starts_with(folder + '/') || path.contains('/' + folder + '/');
    };
    const auto name = path.substr(path.rfind('/') + 1);
    if ((name == "config" || name == "config.worktree") && !under("refs") && !under("hooks"))
        return Treatment::GitConfig;
    if (under("objects") && (name.starts_with("pack-") ||
                             (name.size() >= 38 && name.find_first_not_of("0123456789abcdef") == name.npos)))
        return Treatment::GitObject;
    return under("logs") || name == "FETCH_HEAD" ? Treatment::GitLog : Treatment::Copy;
}

class Surveyor {
public:
    Surveyor(const std::string& project, const Options& options, const std::function<bool()>& goOn)
        : m_project(project), m_hiding(project, options), m_goOn(goOn)
    {}

    Result<Survey> run()
    {
        m_root = TRY(sys::openFolder(m_project));
        TRY(visit({}, {}, 0));
        if (m_grafted) {
            // A worktree's own files were added last, and win over the common folder's.
            auto& entries = m_survey.manifest.entries;
            std::ranges::reverse(entries);
            std::ranges::stable_sort(entries, tree::PathOrder(), &Entry::path);
            entries.erase(std::ranges::unique(entries, {}, &Entry::path).begin(), entries.end());
        }
        for (const auto& checkout : m_survey.checkouts)
            treatAs(checkout.gitFolder + "/index", Treatment::GitIndex);
        for (const auto& config : m_standalone)
            treatAs(config, Treatment::StandaloneConfig);
        settleHidden();
        return std::move(m_survey);
    }

private:
    using Filter = bool (*)(std::string_view name);

    /// `source` is empty for a folder that is at `folder` in the project. `gitPrefix` is the length of
    /// "…/.git/" inside one, and else 0.
    Result<> visit(const std::string& folder, const std::string& source, std::size_t gitPrefix,
                   Filter filter = nullptr)
    {
        if (!m_goOn())
            return fail(Error::Code::Cancelled, "the start was cancelled");
        auto children = examine(folder, source);
        if (!children && folder.empty())
            return fail(children.error().during("reading", m_project));
        if (!children) {
            if (!tree::isAbsence(children.error()))
                m_survey.unreadable.push_back(folder);
            return {};
        }
        for (auto& child : *children)
            if (!filter || filter(sys::baseName(child.path)))
                TRY(gitPrefix ? addInGit(std::move(child), gitPrefix) : add(std::move(child)));
        return {};
    }

    /// The folder is closed again before its children are entered, so depth costs no descriptors.
    Result<std::vector<Entry>> examine(const std::string& folder, const std::string& source)
    {
        const auto dir = TRY(source.empty() ? sys::openBeneath(m_root.get(), folder.empty() ? "." : folder,
                                                               O_RDONLY | O_DIRECTORY)
                                            : sys::openFolder(source));
        auto names = TRY(sys::listFolder(dir.get()));
        std::ranges::sort(names, {}, &sys::FolderEntry::name);
        std::vector<Entry> children;
        children.reserve(names.size());
        for (const auto& [name, type] : names) {
            auto path = sys::joinPath(folder, name);
            const auto status = sys::statAt(dir.get(), name);
            if (!status && tree::isAbsence(status.error()))
                continue;
            if (!status || path.size() > longestPath)
                m_survey.unreadable.push_back(std::move(path));
            else if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode))
                children.push_back({std::move(path), factsOf(*status),
                                    source.empty() ? source : sys::joinPath(source, name)});
        }
        return children;
    }

    Facts factsOf(const struct stat& status) const
    {
        const auto node = tree::Node::of(status);
        return {.size = node.size,
                .inode = node.inode,
                .mtime = node.mtime,
                .ctime = node.ctime,
                .mode = node.mode,
                .racy = tree::isRacy(node.ctime, m_start)};
    }

    Result<> add(Entry entry)
    {
        const bool isFolder = S_ISDIR(entry.facts.mode);
        if (m_hiding.isLeftOut(entry.path))
            return {};
        if (entry.path == ".git" || entry.path.ends_with("/.git"))
            return addDotGit(std::move(entry));
        const auto verdict = m_hiding.judge(entry.path, isFolder);
        if (verdict == Hiding::Verdict::Hidden) {
            m_survey.hidden.push_back({std::move(entry.path)});
            return {};
        }
        if (verdict == Hiding::Verdict::HiddenUnlessTracked)
            m_doubtful.push_back(entry.path);
        return keep(std::move(entry), 0);
    }

    Result<> addInGit(Entry entry, std::size_t gitPrefix)
    {
        // A lock belongs to a git that is running on the host, and would never be released inside.
        if (entry.path.ends_with(".lock") || m_hiding.isLeftOut(entry.path))
            return {};
        if (entry.path.ends_with("/objects/info/alternates"))
            m_survey.notices.push_back(
                "Git borrows objects from another repository, which the sandbox cannot "
                "see; `git repack -a` gives the project its own");
        if (S_ISREG(entry.facts.mode))
            entry.facts.treatment = treatmentInGit(std::string_view(entry.path).substr(gitPrefix));
        return keep(std::move(entry), gitPrefix);
    }

    Result<> keep(Entry entry, std::size_t gitPrefix)
    {
        const auto& kept = m_survey.manifest.entries.emplace_back(std::move(entry));
        return S_ISDIR(kept.facts.mode) ? visit(std::string(kept.path), std::string(kept.source), gitPrefix)
                                        : Result<>();
    }

    Result<> addDotGit(Entry entry)
    {
        const auto path = entry.path;
        const auto top = sys::parentPath(path);
        if (S_ISDIR(entry.facts.mode)) {
            m_survey.checkouts.push_back({top, path});
            return keep(std::move(entry), path.size() + 1);
        }
        const auto own = follow(sys::joinPath(m_project, top), ".git", "gitdir: ");
        if (own.empty() || !sys::exists(own + "/HEAD"))
            return keep(std::move(entry), 0);
        if (tree::isBeneath(own, m_project) && own.contains("/.git/")) {
            m_survey.checkouts.push_back({top, own.substr(m_project.size() + 1)});
            return keep(std::move(entry), 0);
        }
        const auto common = follow(own, "commondir", "");
        if (!sys::isFolder((common.empty() ? own : common) + "/objects"))
            return keep(std::move(entry), 0);

        // The repository lies elsewhere, so the checkout gets a copy of it as its own ".git".
        m_grafted = true;
        m_survey.checkouts.push_back({top, path});
        m_standalone.insert(m_standalone.end(), {path + "/config", path + "/config.worktree"});
        entry.facts.mode = S_IFDIR | 0755;
        m_survey.manifest.entries.push_back(std::move(entry));
        if (!common.empty())
            TRY(visit(path, common, path.size() + 1, isSharedByWorktrees));
        return visit(path, own, path.size() + 1, [](std::string_view name) {
            return name != "commondir" && name != "gitdir" && name != "locked" && name != "modules" &&
                   name != "worktrees";
        });
    }

    /// The real path that a file in `folder` names after `prefix`, or "".
    static std::string follow(const std::string& folder, const char* name, std::string_view prefix)
    {
        const auto content = sys::readFile(sys::joinPath(folder, name), 8192).value_or("");
        if (content.empty() || !content.starts_with(prefix))
            return {};
        const std::string target(text::trim(std::string_view(content).substr(prefix.size())));
        return sys::realPath(target.starts_with('/') ? target : sys::joinPath(folder, target)).value_or("");
    }

    void treatAs(const std::string& path, Treatment treatment)
    {
        auto& entries = m_survey.manifest.entries;
        if (const auto* entry = m_survey.manifest.find(path); entry && S_ISREG(entry->facts.mode))
            entries[entry - entries.data()].facts.treatment = treatment;
    }

    void settleHidden()
    {
        Ignoring git(m_project, {}, [&](const std::string& path) { return m_survey.read(m_project, path); });
        for (auto& file : m_survey.hidden)
            file.tracked = git.isTracked(file.path);
        std::set<std::string> untracked;
        for (const auto& path : m_doubtful)
            if (!git.isTracked(path))
                m_survey.hidden.push_back({*untracked.insert(path).first});
        if (!untracked.empty())
            std::erase_if(m_survey.manifest.entries,
                          [&](const Entry& entry) { return untracked.contains(entry.path); });
        std::ranges::sort(m_survey.hidden, {}, &HiddenFile::path);
    }

    const std::string& m_project;
    const Hiding m_hiding;
    const std::function<bool()>& m_goOn;
    const std::int64_t m_start = tree::fileClock();
    sys::UniqueFd m_root;
    Survey m_survey;
    std::vector<std::string> m_doubtful;
    std::vector<std::string> m_standalone;
    bool m_grafted = false;
};

} // namespace

std::string Survey::sourceOf(const std::string& project, const Entry& entry)
{
    return entry.source.empty() ? sys::joinPath(project, entry.path) : entry.source;
}

std::string Survey::read(const std::string& project, const std::string& path) const
{
    const auto* entry = manifest.find(path);
    if (!entry || !S_ISREG(entry->facts.mode))
        return {};
    return sys::readFile(sourceOf(project, *entry), 1 << 30).value_or("");
}

Result<Survey> survey(const std::string& project, const Options& options, const std::function<bool()>& goOn)
{
    return Surveyor(project, options, goOn).run();
}

} // namespace paddock::workspace
