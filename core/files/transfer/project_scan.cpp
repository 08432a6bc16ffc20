#include "core/files/transfer/project_scan.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/files/workspace/encrypted.h"
#include "core/files/workspace/notices.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace paddock::inbound {
namespace {

class ProjectScanner {
public:
    ProjectScanner(review::Trees& trees, tree::Tree& project)
        : m_trees(trees), m_project(project), m_workspace(trees.context.workspace),
          m_git(
              m_workspace.project, trees.gitVariables,
              [this](const std::string& path) { return readForGit(path); }, trees.hostileFiles()),
          m_filter(m_workspace.project, m_workspace.options)
    {}

    Result<ProjectScan> run()
    {
        TRY(enter({}));
        while (!m_waiting.empty()) {
            TRY(sys::checkCancelled());
            const auto path = std::move(m_waiting.back());
            m_waiting.pop_back();
            if (const auto visited = visit(path); !visited && visited.error().errnum() == EACCES)
                m_found.scan.notes.push_back(text::visible(path) + " cannot be read, and was left as it is");
            else if (!visited)
                return fail(visited.error());
        }
        TRY(filterDifferences());
        TRY(m_git.answered());
        TRY(m_trees.judged());
        return std::move(m_found);
    }

private:
    /// Lets a linked worktree's ".git" file pass for the folder that it names.
    std::string readForGit(const std::string& path)
    {
        const auto folder = sys::parentPath(path);
        if (sys::baseName(folder) == ".git") {
            const auto link = m_project.readIfFile(folder, 8192);
            if (link.starts_with("gitdir: ")) {
                const auto target = std::filesystem::path(m_workspace.project) / sys::parentPath(folder) /
                                    link.substr(8, link.find_first_of("\r\n") - 8) / sys::baseName(path);
                return sys::readFile(target, 1 << 30).value_or("");
            }
        }
        auto content = m_project.readIfFile(path, 1 << 30);
        return content.empty() && path.ends_with(".git/info/exclude") ? m_trees.base.readIfFile(path)
                                                                      : content;
    }

    Result<> enter(const std::string& folder)
    {
        auto names = TRY(m_project.names(folder));
        if (std::ranges::binary_search(names, ".git"))
            m_found.checkouts.push_back(folder);
        std::ranges::move(TRY(m_trees.base.names(folder)), std::back_inserter(names));
        std::ranges::move(m_trees.movedNames(folder), std::back_inserter(names));
        std::ranges::sort(names, std::greater());
        names.erase(std::unique(names.begin(), names.end()), names.end());
        for (const auto& name : names)
            m_waiting.push_back(sys::joinPath(folder, name));
        return {};
    }

    /// What was hidden whole at the start stays so, whatever it holds by now.
    bool isHidden(const std::string& path, bool isFolder)
    {
        if (m_filter.hiding.isRevealed(path))
            return false;
        return m_filter.hidesByName(path, isFolder) ||
               std::ranges::any_of(m_workspace.hidden, [&](const workspace::HiddenFile& file) {
                   return file.shown == workspace::HiddenFile::Shown::Nothing &&
                          sys::isWithin(path, file.path);
               });
    }

    /// Puts what a start would give of each new file in its place, or leaves it out.
    Result<> filterDifferences()
    {
        using Shown = workspace::HiddenFile::Shown;
        using Verdict = workspace::FileFilter::Verdict;
        std::vector<std::string> files;
        for (const auto& difference : m_found.scan.differences)
            if (difference.after.isFile())
                files.push_back(difference.path);
        const auto ciphertexts = TRY(ciphertextsOf(m_filter, files, m_trees.gitVariables));

        std::vector<std::string> suspects;
        for (auto& difference : std::exchange(m_found.scan.differences, {})) {
            const auto& path = difference.path;
            auto decision = workspace::FileFilter::Decision();
            const auto encrypted = ciphertexts.find(path);
            if (encrypted != ciphertexts.end())
                decision = {encrypted->second ? Verdict::Stripped : Verdict::Hidden,
                            encrypted->second.value_or("")};
            else if (difference.after.isFile())
                decision = TRY(m_filter.rule(path));

            if (decision.verdict == Verdict::Hidden) {
                leaveOut(path);
                continue;
            }
            if (decision.verdict == Verdict::Stripped) {
                difference.after = review::Version::of(difference.after.mode, std::move(decision.content));
                if (TRY(m_trees.contents.same(difference.before, difference.after)))
                    continue;
                m_withheld.push_back(
                    {.path = path,
                     .shown = encrypted == ciphertexts.end() ? Shown::Stripped : Shown::Ciphertext});
            } else if (decision.verdict == Verdict::Suspect) {
                suspects.push_back(path);
            }
            m_found.scan.differences.push_back(std::move(difference));
        }
        std::ranges::move(noticesOf(m_withheld), std::back_inserter(m_found.scan.notes));
        if (!suspects.empty())
            m_found.scan.notes.push_back(workspace::noticeOfSuspects(suspects));
        return {};
    }

    void leaveOut(const std::string& path)
    {
        m_found.hidden.push_back(path);
        if (!m_trees.isHidden(path) && !m_trees.context.ledger.baselines.contains(path))
            m_withheld.push_back({path, m_filter.checkouts.tracks(path)});
    }

    /// Whether a blueprint's set-up wrote or deleted it, and the project still has what it had then.
    Result<bool> isStillSetUps(const std::string& path, const review::Version& then,
                               const review::Version& now)
    {
        const auto over = std::ssize(m_workspace.laidOver);
        if (over == 0 || m_trees.context.ledger.baselines.contains(path) ||
            (then.exists() && then.node.layer >= over))
            return false;
        const auto frozen = TRY(review::Version::in(*TRY(m_trees.frozen()), path));
        if (now.isFolder())
            return frozen.isFolder() && !then.isFolder();
        return m_trees.contents.same(frozen, now);
    }

    Result<> visit(const std::string& path)
    {
        if (m_trees.isSealed(path) || path.size() > review::longestReviewedPath)
            return {};
        auto now = TRY(review::Version::in(m_project, path));
        if (now.exists() && !now.isFolder() && !now.hasContent())
            return {};
        auto then = TRY(m_trees.ancestor(path));
        if (now.exists() ? m_git.isIgnored(path, now.isFolder()) : m_trees.isIgnored(path, then.isFolder()))
            return {};
        if (now.exists() && isHidden(path, now.isFolder())) {
            leaveOut(path);
            return {};
        }
        // A start has copied only what git needs of it.
        if (now.isFolder() && m_filter.isBareRepository(path))
            return {};

        if (TRY(isStillSetUps(path, then, now)))
            return {};

        // A copy has its original's mtime, and an edit since the copy shows in the ctime.
        const bool untouched = then.tree && then.mode == now.mode && then.size == now.size &&
                               then.node.mtime == now.node.mtime &&
                               !tree::isRacy(now.node.ctime, m_workspace.frozenAt);
        if (now.isFolder() || then.isFolder())
            TRY(enter(path));
        if (untouched || TRY(m_trees.contents.same(then, now)))
            return {};
        if (now.isFile())
            TRY(m_project.open(path, now.node));
        m_found.scan.differences.push_back({path, std::move(then), std::move(now)});
        return {};
    }

    review::Trees& m_trees;
    tree::Tree& m_project;
    const workspace::Workspace& m_workspace;
    workspace::Ignoring m_git;
    workspace::FileFilter m_filter;
    std::vector<workspace::HiddenFile> m_withheld; ///< Those that the user has not been told of.
    ProjectScan m_found;
    std::vector<std::string> m_waiting;
};

} // namespace

Result<ProjectScan> scanProject(review::Trees& trees, tree::Tree& project)
{
    return ProjectScanner(trees, project).run();
}

} // namespace paddock::inbound
