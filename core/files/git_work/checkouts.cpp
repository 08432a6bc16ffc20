#include "core/files/git_work/checkouts.h"

#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/git_work/walk.h"
#include "core/files/workspace/file_kinds.h"

#include <algorithm>
#include <dirent.h>
#include <optional>
#include <set>
#include <unistd.h>

namespace paddock::git_work {
namespace {

using Entries = std::vector<sys::FolderEntry>;
using Role = Checkout::Role;

bool hasEntry(const Entries& entries, std::string_view name)
{
    return std::ranges::find(entries, name, &sys::FolderEntry::name) != entries.end();
}

void dropEntry(Entries& entries, std::string_view name)
{
    std::erase_if(entries, [&](const sys::FolderEntry& entry) { return entry.name == name; });
}

/// Whether the path leads through a folder that is named as builds, caches and tests name theirs.
bool isScratchPath(const std::string& path)
{
    static const auto marks = text::split("tmp temp cache caches scratch test tests testing testdata fixture "
                                          "fixtures pytest",
                                          ' ');
    return std::ranges::any_of(text::split(path, '/'), [](const std::string& name) {
        auto words = text::lowerAscii(name);
        std::ranges::replace_if(words, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
        return workspace::regionNamed(name) != workspace::Region::Own ||
               workspace::regionNamedIfUntracked(name) != workspace::Region::Own ||
               std::ranges::any_of(text::split(words, ' '),
                                   [](const auto& word) { return std::ranges::count(marks, word) > 0; });
    });
}

/// Whether a new repository at this folder of a place may be the user's concern. Tools keep their clones in
/// the home's hidden folders, and Go's beside its modules.
bool mayHoldWork(const Place& place, const std::string& folder)
{
    return place.own.empty() && (place.isTemporary || !folder.starts_with('.')) &&
           !folder.contains("pkg/mod/");
}

/// Whether it is work there even if it came from nowhere.
bool isLastingPlace(const Place& place, const std::string& folder)
{
    return mayHoldWork(place, folder) && !place.isTemporary && !isScratchPath(folder);
}

class CheckoutFinder {
public:
    CheckoutFinder(review::Trees& trees, tree::Root upper)
        : m_trees(trees), m_workspace(trees.context.workspace), m_upper(std::move(upper))
    {}

    Result<Checkouts> run(const std::vector<Place>& places)
    {
        TRY(walk(m_upper, {}, std::bind_front(&CheckoutFinder::visitInProject, this)));
        // A restore or a prune can take a worktree out of the repository, and leave its files.
        const bool mayHaveMore = !m_touched.empty() || sys::exists(m_workspace.folder + "/snapshots");
        for (const auto& place : places)
            if (sys::isFolder(place.stored))
                TRY(searchPlace(place, mayHaveMore));
        for (auto& checkout : m_linkedElsewhere) {
            const auto owner = std::ranges::find_if(m_found.all, [&](const Checkout& other) {
                return (other.role == Role::Made || other.role == Role::Doubtful) &&
                       tree::isBeneath(checkout.gitFolder, other.gitFolder);
            });
            if (owner == m_found.all.end())
                continue;
            if (owner->role == Role::Doubtful)
                checkout.role = Role::Doubtful;
            m_found.all.push_back(std::move(checkout));
        }
        for (const auto& place : places)
            if (sys::isFolder(place.stored))
                TRY(addUnlinked(place));

        for (const auto& [gitFolder, files] : m_registered) {
            if (isListed(gitFolder) || !files.starts_with('/'))
                continue;
            if (!tree::isBeneath(files, m_workspace.project))
                m_found.unlocated.push_back(files);
            // It lies in a git folder, or has lost its ".git" file.
            else if (TRY(has(relative(files) + "/.git")) ||
                     (S_ISDIR(TRY(m_trees.sandbox.find(relative(files))).mode) &&
                      TRY(m_trees.base.find(relative(files))).mode == 0 &&
                      (files.contains("/.git/") || m_trees.isIgnored(relative(files), true))))
                m_found.all.push_back({gitFolder, files, Role::Worktree});
        }
        for (const auto& gitFolder : m_touched)
            if (!isListed(gitFolder) && !liesInTemporary(gitFolder))
                m_found.all.push_back({.gitFolder = gitFolder});
        std::erase_if(m_found.all, [&](const Checkout& checkout) {
            return (checkout.role == Role::Reviewed && !m_touched.contains(checkout.gitFolder)) ||
                   (checkout.role != Role::Doubtful && liesInTemporary(checkout.gitFolder));
        });
        for (const auto& checkout : m_found.all)
            TRY(noteFiles(checkout));
        TRY(m_trees.judged());
        if (!m_racy)
            m_found.fingerprint = m_fingerprint;
        return std::move(m_found);
    }

private:
    std::string absolute(const std::string& path) const
    {
        return path.empty() ? m_workspace.project : m_workspace.project + '/' + path;
    }

    std::string relative(const std::string& path) const
    {
        return path.substr(std::min(path.size(), m_workspace.project.size() + 1));
    }

    bool isListed(const std::string& gitFolder) const
    {
        return std::ranges::find(m_found.all, gitFolder, &Checkout::gitFolder) != m_found.all.end();
    }

    bool liesInTemporary(const std::string& gitFolder) const
    {
        return std::ranges::any_of(m_temporary,
                                   [&](const auto& own) { return sys::isWithin(gitFolder, own); });
    }

    Result<bool> has(const std::string& path) { return TRY(m_trees.sandbox.find(path)).mode != 0; }

    Result<> visitInProject(const std::string& folder, Entries& entries)
    {
        const bool inBase = folder.empty() || (m_inBase.contains(sys::parentPath(folder)) &&
                                               S_ISDIR(TRY(m_trees.base.find(folder)).mode));
        if (inBase)
            m_inBase.insert(folder);
        if (!inBase && !hasEntry(entries, ".git"))
            return {};
        dropEntry(entries, ".git");

        const auto dotGit = sys::joinPath(folder, ".git");
        const auto node = TRY(m_trees.sandbox.find(dotGit));
        if (!S_ISDIR(node.mode) && !S_ISREG(node.mode))
            return {};
        Checkout checkout{absolute(dotGit), absolute(folder)};
        if (S_ISREG(node.mode))
            checkout.gitFolder =
                linkedGitFolder(checkout.files, m_trees.sandbox.readIfFile(dotGit, 64 << 10));
        if (!tree::isBeneath(checkout.gitFolder, m_workspace.project))
            return {};
        const auto gitFolder = relative(checkout.gitFolder);
        const bool isIgnored = !folder.empty() && m_trees.isIgnored(folder, true);

        if (TRY(m_trees.base.find(dotGit)).mode != 0) {
            checkout.role = isIgnored ? Role::Users : Role::Reviewed;
        } else if (S_ISREG(node.mode) && gitFolder.contains("/worktrees/")) {
            checkout = TRY(asWorktree(std::move(checkout)));
        } else if (isWorkInWorktree(checkout.files)) {
            checkout.role = Role::Worktree;
        } else if (isIgnored && S_ISDIR(node.mode) && !isScratchPath(folder) && !liesInMarked(folder)) {
            checkout.role = Role::Made;
        } else if (isIgnored) {
            checkout.role = Role::Doubtful;
            m_temporary.push_back(checkout.gitFolder);
            // With nowhere to have come from, it is a test's or a build's.
            if (!TRY(has(gitFolder + "/HEAD")) ||
                (!m_trees.sandbox.readIfFile(gitFolder + "/config").contains("[remote ") &&
                 !mayBeCopy(m_upper, gitFolder)))
                return {};
        }
        if (S_ISDIR(node.mode) || !gitFolder.contains(".git/"))
            TRY(walk(m_upper, gitFolder, std::bind_front(&CheckoutFinder::visitInGit, this, gitFolder)));
        m_found.all.push_back(std::move(checkout));
        return {};
    }

    /// Tools mark the folders that they make, whatever those are called.
    bool liesInMarked(std::string folder)
    {
        while (!(folder = sys::parentPath(folder)).empty())
            for (const auto mark : workspace::outputMarks)
                if (m_upper.stat(sys::joinPath(folder, mark)))
                    return true;
        return false;
    }

    /// Whether a repository lies in a worktree, at a place that git would not ignore in the project.
    bool isWorkInWorktree(const std::string& files)
    {
        return std::ranges::any_of(m_found.all, [&](const Checkout& outer) {
            return outer.isLinked() && tree::isBeneath(files, outer.files) &&
                   !m_trees.isIgnored(files.substr(outer.files.size() + 1), true);
        });
    }

    Result<Checkout> asWorktree(Checkout checkout)
    {
        checkout.role = Role::Worktree;
        if (!TRY(has(relative(checkout.gitFolder) + "/HEAD"))) {
            checkout.role = Role::Orphan;
            checkout.gitFolder.resize(checkout.gitFolder.rfind("/worktrees/"));
        }
        return checkout;
    }

    /// A git folder holds those of its submodules and worktrees.
    Result<> visitInGit(const std::string& top, const std::string& folder, Entries& entries)
    {
        const bool isLinked = TRY(has(folder + "/commondir"));
        if (folder == top || isLinked || (TRY(has(folder + "/objects")) && TRY(has(folder + "/HEAD")))) {
            m_touched.insert(absolute(folder));
            if (isLinked) {
                const auto named = "gitdir: " + m_trees.sandbox.readIfFile(folder + "/gitdir", 64 << 10);
                m_registered[absolute(folder)] = sys::parentPath(linkedGitFolder(absolute(folder), named));
            }
            if (hasEntry(entries, "objects"))
                TRY(noteObjects(folder + "/objects"));
            dropEntry(entries, "objects");
        }
        for (const auto& entry : entries) {
            note(m_upper, sys::joinPath(folder, entry.name));
            if (entry.type != DT_DIR && entry.name != "index" && !entry.name.starts_with("sharedindex."))
                m_found.touchesGit = true;
        }
        return {};
    }

    Result<> noteObjects(const std::string& folder)
    {
        m_found.touchesGit = true;
        for (const auto& name : TRY(m_trees.sandbox.topNames(folder)))
            m_found.lastObject = std::max(m_found.lastObject, note(m_upper, folder + '/' + name).mtime);
        return {};
    }

    /// Gives a checkout outside the project its layers. False if it lacks the file `witness`.
    bool locate(Checkout& checkout, const Place& place, tree::Root& root, const std::string& witness)
    {
        const auto folder = checkout.files.substr(sys::joinPath(place.inside, "x").size() - 1);
        const auto status = root.stat(sys::joinPath(folder, witness));
        if (!status || S_ISDIR(status->st_mode))
            return false;
        checkout.stored = {sys::joinPath(place.stored, folder)};
        if (auto own = tree::Root::at(place.own, m_trees.context.locked.get()); own && own->folder(folder))
            checkout.stored.insert(checkout.stored.begin(), sys::joinPath(place.own, folder));
        checkout.witness = witness;
        checkout.witnessNode = tree::Node::of(*status);
        return true;
    }

    bool isFree(const std::string& files) const
    {
        return !sys::isWithin(m_workspace.project, files) && !sys::isWithin(files, m_workspace.project) &&
               std::ranges::count(m_found.all, files, &Checkout::files) == 0;
    }

    bool mayBeClone(const std::string& config)
    {
        return config.contains("url") &&
               m_trees.orEmpty(m_trees.worker.ask(jobs::NamesRemote{config, m_workspace.project}));
    }

    /// A copy of the project has no remote to show it, so git is asked about the history. This only spares
    /// that for the many repositories of a test suite, whose reflogs begin with a commit of their own.
    bool mayBeCopy(tree::Root& root, const std::string& gitFolder)
    {
        const auto projects = m_trees.ignoring().gitFoldersOf("").own;
        if (projects.empty() || !root.stat(gitFolder + "/objects") || !root.stat(gitFolder + "/refs"))
            return false;
        const auto projectsLog = projects + "/logs/HEAD";
        const auto log = root.openFile(gitFolder + "/logs/HEAD");
        if (!log)
            return m_trees.orEmpty(m_trees.base.find(projectsLog)).mode == 0;
        std::string start(200, '\0');
        start.resize(std::max<ssize_t>(0, ::read(log->get(), start.data(), start.size())));
        const auto first = m_trees.orEmpty(m_trees.worker.ask(jobs::FirstCommit{start}));
        if (!first)
            return true;
        if (!m_projectsLog)
            m_projectsLog = m_trees.base.readIfFile(projectsLog, 64 << 20) +
                            m_trees.sandbox.readIfFile(projectsLog, 64 << 20);
        return m_projectsLog->contains(*first);
    }

    void addRepositoryIn(const Place& place, tree::Root& root, const std::string& folder)
    {
        Checkout checkout{.files = sys::joinPath(place.inside, folder)};
        checkout.gitFolder = checkout.files + "/.git";
        if (isWorkInWorktree(checkout.files)) {
            checkout.role = Role::Worktree;
            return m_found.all.push_back(std::move(checkout));
        }
        if (!mayHoldWork(place, folder))
            return;
        const bool isLasting = isLastingPlace(place, folder);
        checkout.role = isLasting ? Role::Made : Role::Doubtful;
        if ((isLasting || mayBeClone(readSmall(root, folder + "/.git/config")) ||
             mayBeCopy(root, folder + "/.git")) &&
            locate(checkout, place, root, ".git/HEAD"))
            m_found.all.push_back(std::move(checkout));
    }

    /// A bare repository is found only through its worktrees.
    void addBareOwner(const Place& place, tree::Root& root, const std::string& linkedFolder)
    {
        const auto bare = linkedFolder.substr(0, linkedFolder.rfind("/worktrees/"));
        Checkout owner{.gitFolder = bare, .files = bare, .role = Role::Made};
        if (tree::isBeneath(bare, place.inside) && isFree(bare) && locate(owner, place, root, "HEAD"))
            m_found.all.push_back(std::move(owner));
    }

    /// Without `mayHaveWorktrees`, only new repositories are looked for.
    Result<> searchPlace(const Place& place, bool mayHaveWorktrees)
    {
        auto root = TRY(tree::Root::at(place.stored, m_trees.context.locked.get()));
        const auto visit = [&](const std::string& folder, Entries& entries) -> Result<> {
            const bool hasDotGit = hasEntry(entries, ".git");
            std::erase_if(entries, [&](const sys::FolderEntry& entry) {
                return entry.name == ".git" ||
                       (!mayHaveWorktrees &&
                        ((folder.empty() && !place.isTemporary && entry.name.starts_with('.')) ||
                         workspace::regionNamed(entry.name) != workspace::Region::Own));
            });
            Checkout checkout{.files = sys::joinPath(place.inside, folder), .role = Role::Worktree};
            if (!hasDotGit || folder.empty() || !isFree(checkout.files))
                return {};
            const auto dotGit = sys::joinPath(folder, ".git");
            if (const auto status = root.stat(dotGit); status && S_ISDIR(status->st_mode)) {
                addRepositoryIn(place, root, folder);
                return {};
            }
            checkout.gitFolder = linkedGitFolder(checkout.files, readSmall(root, dotGit));
            if (!checkout.gitFolder.contains("/.git/") && !checkout.gitFolder.contains("/worktrees/"))
                return {};
            if (!locate(checkout, place, root, ".git"))
                return {};
            if (!tree::isBeneath(checkout.gitFolder, m_workspace.project)) {
                if (!checkout.gitFolder.contains("/.git/") && isLastingPlace(place, folder))
                    addBareOwner(place, root, checkout.gitFolder);
                m_linkedElsewhere.push_back(std::move(checkout));
            } else if (checkout.gitFolder.contains("/worktrees/")) {
                checkout = TRY(asWorktree(std::move(checkout)));
                // An older one came with a shared home, from another sandbox.
                if (checkout.role == Role::Worktree || place.own.empty() ||
                    checkout.witnessNode.mtime >= m_workspace.frozenAt)
                    m_found.all.push_back(std::move(checkout));
            }
            return {};
        };
        if (place.own.empty())
            return walk(root, {}, visit);
        for (const auto& [gitFolder, files] : m_registered)
            if (!isListed(gitFolder) && tree::isBeneath(files, place.inside))
                TRY(walk(root, files.substr(place.inside.size() + 1), visit));
        return {};
    }

    /// Adds the worktrees that git still knows of, and whose ".git" file is gone.
    Result<> addUnlinked(const Place& place)
    {
        auto root = TRY(tree::Root::at(place.stored, m_trees.context.locked.get()));
        const auto prefix = sys::joinPath(place.inside, "x").size() - 1;
        for (const auto& [gitFolder, files] : m_registered) {
            if (isListed(gitFolder) || files.size() <= prefix || !sys::isWithin(files, place.inside) ||
                !isFree(files))
                continue;
            const auto top = files.substr(prefix);
            std::string witness;
            TRY(walk(root, top, [&](const std::string& folder, Entries& entries) -> Result<> {
                if (const auto file = std::ranges::find(entries, DT_REG, &sys::FolderEntry::type);
                    witness.empty() && file != entries.end())
                    witness = sys::joinPath(folder, file->name).substr(top.size() + 1);
                if (!witness.empty())
                    entries.clear();
                return {};
            }));
            if (Checkout checkout{gitFolder, files, Role::Worktree};
                !witness.empty() && locate(checkout, place, root, witness))
                m_found.all.push_back(std::move(checkout));
        }
        return {};
    }

    Result<> noteFiles(const Checkout& checkout)
    {
        m_fingerprint += std::hash<std::string>()(checkout.gitFolder + checkout.files);
        const bool inProject = sys::isWithin(checkout.files, m_workspace.project);
        // One that lies in a worktree is read with that.
        if (checkout.role == Role::Reviewed || (!inProject && checkout.stored.empty()))
            return {};
        auto root = TRY(tree::Root::at(inProject ? m_workspace.upper : checkout.stored.front(),
                                       m_trees.context.locked.get()));
        return walk(root, inProject ? relative(checkout.files) : "",
                    [&](const std::string& folder, Entries& entries) -> Result<> {
                        for (const auto& entry : entries)
                            note(root, sys::joinPath(folder, entry.name));
                        return {};
                    });
    }

    tree::Node note(tree::Root& root, const std::string& path)
    {
        const auto status = root.stat(path);
        const auto node = status ? tree::Node::of(*status) : tree::Node();
        m_racy = m_racy || tree::isRacy(node.ctime, m_start);
        m_fingerprint +=
            std::hash<std::string>()(path + ' ' + std::to_string(node.inode) + ' ' +
                                     std::to_string(node.size) + ' ' + std::to_string(node.ctime));
        return node;
    }

    review::Trees& m_trees;
    const workspace::Workspace& m_workspace;
    tree::Root m_upper;
    Checkouts m_found;
    std::set<std::string> m_inBase;                  ///< Folders of the upper layer that the base has too.
    std::set<std::string> m_touched;                 ///< Git folders with something in the upper layer.
    std::map<std::string, std::string> m_registered; ///< Of those, where each worktree's has its files.
    std::vector<std::string> m_temporary;            ///< Git folders whose worktrees are not work.
    std::vector<Checkout>
        m_linkedElsewhere; ///< Worktrees and submodules of repositories outside the project.
    std::optional<std::string> m_projectsLog; ///< The reflog of its HEAD, as it was and as it is.
    std::int64_t m_start = tree::fileClock();
    std::size_t m_fingerprint = 0;
    bool m_racy = false;
};

} // namespace

Result<Checkouts> findCheckouts(review::Trees& trees, const std::vector<Place>& places)
{
    auto upper = TRY(tree::Root::at(trees.context.workspace.upper, trees.context.locked.get()));
    return CheckoutFinder(trees, std::move(upper)).run(places);
}

} // namespace paddock::git_work
