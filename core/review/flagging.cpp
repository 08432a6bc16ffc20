#include "core/review/flagging.h"

#include "core/git/config.h"
#include "core/text/words.h"

#include <algorithm>
#include <filesystem>

namespace paddock::review {

flags::Flags Flagger::of(const Row& row)
{
    flags::Flags found;
    if (!row.members.empty())
        return found;
    flags::addForPath(found, row.path, row.after.isLink());
    if (!row.oldPath.empty())
        flags::addForPath(found, row.oldPath, false);
    if (isRunByGit(row.path))
        flags::add(found, "git-hook");
    if (row.after.isLink() && leavesProject(row))
        flags::add(found, "link-outside");
    if (makesRepository(row))
        flags::add(found, "bare-repository");
    if (m_look.isHidden(row.path))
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
    const auto& project = m_look.context.workspace.project;
    std::string at = sys::parentPath(row.path);
    std::vector<std::string> ahead; ///< The next part last.
    Version link = row.after;
    for (int followed = 0; link.isLink(); ++followed) {
        auto target = m_look.orEmpty(m_look.contents.read(link));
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
            if (m_look.isSealed(next))
                return true;
            named = true;
            link = m_look.orEmpty(m_look.current(next));
            if (!link.isLink())
                link = m_look.orEmpty(m_look.baseline(next));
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
        return m_look.orEmpty(m_look.current(sys::joinPath(sys::parentPath(row.path), other))).exists();
    };
    if (name != "head")
        return has("HEAD");
    const auto head = m_look.orEmpty(m_look.contents.read(row.after, 4096));
    return row.after.isLink() || head.starts_with("ref:") || has("refs") || has("objects") ||
           has("commondir");
}

/// The user's repository can point git at files of the project: by core.hooksPath, by an included
/// configuration file, or by hooks that are links.
bool Flagger::isRunByGit(const std::string& path)
{
    if (!m_runByGit) {
        const auto& project = m_look.context.workspace.project;
        const auto add = [&, &paths = m_runByGit.emplace()](const std::string& from,
                                                            const std::string& target) {
            auto full = (std::filesystem::path(from) / target).lexically_normal().string();
            if (full.ends_with('/'))
                full.pop_back();
            if (tree::isBeneath(full, project))
                paths.push_back(full.substr(project.size() + 1));
        };
        const auto dotGit = project + "/.git";
        if (const auto config = m_look.orEmpty(m_look.base.find(".git/config")); S_ISREG(config.mode)) {
            const auto copy = m_look.context.workspace.lower.at(config.layer) + "/.git/config";
            for (const auto& setting : m_look.orEmpty(git::readConfig(copy))) {
                if (setting.name == "core.hookspath")
                    add(project, setting.value);
                else if (setting.name.starts_with("include") && setting.name.ends_with(".path"))
                    add(dotGit, setting.value);
            }
        }
        add(project, m_look.orEmpty(sys::realPath(dotGit + "/hooks")));
        for (const auto& hook : m_look.orEmpty(m_look.base.names(".git/hooks")))
            add(project, m_look.orEmpty(sys::realPath(dotGit + "/hooks/" + hook)));
    }
    return std::ranges::any_of(*m_runByGit, [&](const auto& folder) { return sys::isWithin(path, folder); });
}

} // namespace paddock::review
