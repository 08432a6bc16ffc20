#include "core/files/review/flagging.h"

#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/review/lock_files.h"

#include <algorithm>

namespace paddock::review {
namespace {

const char* flagFor(UsersWork::Loss loss)
{
    switch (loss) {
    case UsersWork::Loss::File:
        return "your-file";
    case UsersWork::Loss::Edit:
        return "your-edit";
    case UsersWork::Loss::Unknown:
        return "maybe-your-work";
    case UsersWork::Loss::Way:
        return "your-file-in-the-way";
    case UsersWork::Loss::None:
        break;
    }
    return nullptr;
}

/// Whether a merge into the sandbox has left a conflict in the file.
bool gainsMarkers(Trees& trees, const Row& row)
{
    const auto hasMarkers = [&](const Version& version) {
        if (!version.isFile() || version.size > largestCompared)
            return false;
        const auto lines = '\n' + trees.orEmpty(trees.contents.read(version));
        return lines.contains("\n<<<<<<< sandbox") && lines.contains("\n>>>>>>> project");
    };
    return !row.ignored && hasMarkers(row.after) && !hasMarkers(row.before);
}

} // namespace

flags::Flags Flagger::of(const Row& row)
{
    flags::Flags found;
    if (row.members.empty() && m_installScripts.areChangedBy(row))
        flags::add(found, "install-script");
    if (const auto lock = lockSummaryOf(m_trees, row); lock && lock->bringsInstallScript)
        flags::add(found, "package-install-script");
    for (const auto& flag : apartFromInstalls(row))
        found.push_back(flag);
    return found;
}

flags::Flags Flagger::apartFromInstalls(const Row& row)
{
    flags::Flags found;
    if (!row.members.empty())
        return found;
    if (const auto* id = m_usersWork ? flagFor(m_usersWork->lossBy(row)) : nullptr)
        flags::add(found, id);
    if (isRunByGit(row, row.path) || (!row.oldPath.empty() && isRunByGit(row, row.oldPath)))
        flags::add(found, "git-hook");
    flags::addForPath(found, row.path, row.after.isLink());
    if (!row.oldPath.empty())
        flags::addForPath(found, row.oldPath, false);
    if (row.after.isLink() && leavesProject(row))
        flags::add(found, "link-outside");
    if (makesRepository(row))
        flags::add(found, "bare-repository");
    if (gainsMarkers(m_trees, row))
        flags::add(found, "conflict-markers");
    if (m_trees.isHidden(row.path))
        flags::add(found, "hidden-file");
    if (row.after.isFile() && row.after.mode & 0111 && !(row.before.isFile() && row.before.mode & 0111))
        flags::add(found, "executable");
    if (row.after.isFile() && row.after.node.mode & (S_ISUID | S_ISGID))
        flags::add(found, "setuid");
    return found;
}

/// Follows the link as the kernel would, through other links. Those may be exported or not, so a ".."
/// that comes after any name counts as leaving: where it leads depends on what that name turns out to be.
bool Flagger::leavesProject(const Row& row)
{
    const auto& project = m_trees.context.workspace.project;
    std::string at = sys::parentPath(row.path);
    std::vector<std::string> ahead; ///< The next part last.
    Version link = row.after;
    for (int followed = 0; link.isLink(); ++followed) {
        auto target = m_trees.orEmpty(m_trees.contents.read(link));
        if (target.empty() || target.starts_with('/')) {
            if (!sys::isWithin(target, project))
                return true;
            target.erase(0, project.size());
            at.clear();
        }
        if (followed > 40)
            return false;
        const auto parts = text::split(target, '/');
        ahead.insert(ahead.end(), parts.rbegin(), parts.rend());

        link = {};
        for (bool named = false; !ahead.empty() && !link.isLink(); ahead.pop_back()) {
            const auto& part = ahead.back();
            if (part == ".." && (at.empty() || named))
                return true;
            if (part == "." || part == "..") {
                at = part == "." ? at : sys::parentPath(at);
                continue;
            }
            const auto next = sys::joinPath(at, part);
            if (m_trees.isSealed(next))
                return true;
            named = true;
            link = m_trees.orEmpty(m_trees.current(next));
            if (!link.isLink())
                link = m_trees.orEmpty(m_trees.baseline(next));
            at = link.isLink() ? at : next;
        }
    }
    return false;
}

bool Flagger::makesRepository(const Row& row)
{
    const auto name = text::lowerAscii(sys::baseName(row.path));
    if (!row.after.hasContent() || (name != "head" && name != "config" && name != "commondir"))
        return false;
    const auto has = [&](const char* other) {
        return m_trees.orEmpty(m_trees.current(sys::joinPath(sys::parentPath(row.path), other))).exists();
    };
    if (name != "head")
        return has("HEAD");
    const auto head = m_trees.orEmpty(m_trees.contents.read(row.after, 4096));
    return row.after.isLink() || head.starts_with("ref:") || has("refs") || has("objects") ||
           has("commondir");
}

const GitPrograms& Flagger::programsIn(const std::string& checkout)
{
    const auto [known, isNew] = m_programs.try_emplace(checkout);
    const auto top = sys::joinPath(m_trees.context.workspace.project, checkout);
    if (const auto settings =
            isNew ? m_trees.orEmpty(git::UsersSettings::in(top, m_trees.gitVariables)) : nullptr)
        known->second = m_trees.orEmpty(
            GitPrograms::in(top, *settings, sys::valueOf(m_trees.gitVariables, "PATH"), m_trees.worker));
    return known->second;
}

bool Flagger::isRunByGit(const Row& row, const std::string& path)
{
    const auto whole = sys::joinPath(m_trees.context.workspace.project, path);
    auto checkouts = checkoutsAbove(m_trees, path);
    // The user's own settings can name a file of a project that is no repository.
    if (checkouts.empty() || !checkouts.front().empty())
        checkouts.emplace_back();
    return std::ranges::any_of(checkouts, [&](const std::string& checkout) {
        const auto& programs = programsIn(checkout);
        if (programs.includes(whole) || (row.after.isLink() && programs.liesBeneath(whole)))
            return true;
        const auto scripts = programs.packageScripts.find(whole);
        if (scripts == programs.packageScripts.end())
            return false;
        if (!row.after.isFile() || row.after.size > largestCompared)
            return true;
        const auto before = m_trees.orEmpty(m_trees.contents.read(row.before));
        const auto after = m_trees.orEmpty(m_trees.contents.read(row.after));
        return std::ranges::any_of(scripts->second, [&](const std::string& name) {
            return m_trees.orEmpty(m_trees.worker.ask(jobs::PackageScript{before, name})) !=
                   m_trees.orEmpty(m_trees.worker.ask(jobs::PackageScript{after, name}));
        });
    });
}

} // namespace paddock::review
