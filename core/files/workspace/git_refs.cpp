#include "core/files/workspace/git_refs.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/workspace/git_layout.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <ranges>

namespace paddock::workspace {
namespace {

constexpr const char* stashRef = "refs/stash";

void addIdsIn(std::string_view content, std::size_t shortest, ObjectIds& ids)
{
    constexpr std::string_view hex = "0123456789abcdef";
    for (auto at = content.find_first_of(hex); at != std::string_view::npos;
         at = content.find_first_of(hex, at)) {
        const auto id = content.substr(at, content.find_first_not_of(hex, at) - at);
        if (id.size() >= shortest && id.size() <= 64)
            ids.emplace(id);
        at += id.size();
    }
}

/// Git has no command that lists what a rebase, a merge or another worktree will still need.
Result<> addStateFiles(const GitSubject& subject, const std::string& project, GitRefs& refs)
{
    for (const auto& [inside, entry] : subject.files) {
        const bool isOthers = inside.starts_with("worktrees/");
        const auto name = std::string_view(inside).substr(isOthers ? inside.find('/', 10) + 1 : 0);
        if (!isRootRef(name) && !name.starts_with("rebase-") && !name.starts_with("sequencer/") &&
            !(isOthers && name.starts_with("refs/")))
            continue;
        const auto content = sys::readFile(Survey::sourceOf(project, *entry), 1 << 30);
        if (!content && content.error().errnum() != ENOENT && content.error().errnum() != EACCES)
            return fail(content.error());
        addIdsIn(content.value_or(""), name.ends_with("todo") ? 7 : 40,
                 isKeepsake(name) ? refs.logs : refs.history);
    }
    return {};
}

git::Command gitInView(const git::Command& git, const GitSubject& subject, const std::string& view)
{
    return view.empty() ? git : git.with("GIT_DIR", sys::joinPath(subject.repository.common, view));
}

bool isOfOneWorktree(const std::string& ref)
{
    return !ref.starts_with("refs/") || !isSharedByWorktrees(ref);
}

/// Its objects are named by the environment.
Result<> makeEmptyReftable(const std::string& folder, std::size_t digits)
{
    TRY(sys::removeTree(folder));
    TRY(sys::makeFolders(folder + "/refs"));
    TRY(sys::makeFolders(folder + "/reftable"));
    TRY(sys::writeFileAt(AT_FDCWD, folder + "/HEAD", "ref: refs/heads/.invalid\n"));
    return sys::writeFileAt(AT_FDCWD, folder + "/config",
                            std::string("[core]\nrepositoryformatversion = 1\nlogAllRefUpdates = false\n"
                                        "hooksPath = /dev/null\n[extensions]\nrefStorage = reftable\n"
                                        "objectFormat = ") +
                                (digits == 40 ? "sha1\n" : "sha256\n"));
}

Result<> writeRefs(const git::Command& from, const git::Command& to, const std::vector<GitRefs::Ref>& refs)
{
    std::string updates;
    for (const auto& [name, id, target] : refs) {
        if (!target.empty() && name != "HEAD")
            TRY(to.run({"symbolic-ref", name, target}));
        else if (target.empty() && name != stashRef)
            updates.append("update ").append(name).append(" ").append(id).append("\n");
    }
    TRY(to.run({"update-ref", "--no-deref", "--stdin"}, updates));
    // HEAD is not listed while its branch has no commit.
    if (const auto branch = from.word({"symbolic-ref", "-q", "HEAD"}))
        TRY(to.run({"symbolic-ref", "HEAD", *branch}));
    if (std::ranges::count(refs, stashRef, &GitRefs::Ref::name) > 0) {
        const auto entries = text::split(
            TRY(from.run({"log", "-g", "--no-show-signature", "--format=%H %gs", stashRef})), '\n');
        for (const auto& entry : std::views::reverse(entries)) {
            const auto space = entry.find(' ');
            TRY(to.run({"update-ref", "--create-reflog", "-m",
                        text::withoutUrlCredentials(entry.substr(space + 1)), stashRef,
                        entry.substr(0, space)}));
        }
    }
    return {};
}

} // namespace

Result<std::vector<std::string>> listRevisions(const git::Command& git, std::vector<std::string> options,
                                               const ObjectIds& from, const ObjectIds& without)
{
    std::string input;
    for (const auto& id : from)
        if (!without.contains(id))
            input += id + '\n';
    if (input.empty())
        return std::vector<std::string>();
    for (const auto& id : without)
        input += '^' + id + '\n';
    options.insert(options.begin(), {"-c", "core.warnAmbiguousRefs=false", "rev-list", "--missing=allow-any",
                                     "--ignore-missing"});
    options.emplace_back("--stdin");
    return text::split(TRY(git.run(options, input)), '\n');
}

Result<GitRefs> readRefs(const GitSubject& subject, const git::Command& git, const std::string& project)
{
    GitRefs refs;
    refs.views.try_emplace("");
    for (const auto& [inside, entry] : subject.files) {
        if (inside.ends_with("reftable/tables.list") &&
            (inside.starts_with("reftable/") || inside.starts_with("worktrees/"))) {
            refs.isReftable = true;
            refs.views.try_emplace(sys::parentPath(sys::parentPath(inside)));
        }
    }
    bool hasStash = false;
    for (auto& [view, listed] : refs.views) {
        const auto asked = gitInView(git, subject, view);
        std::vector<std::string> arguments{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"};
        if (refs.isReftable) {
            arguments.emplace_back("--include-root-refs");
            const auto log = TRY(asked.run(
                {"log", "-g", "--no-show-signature", "--format=%gs", "--single-worktree", "--all"}));
            refs.logsHoldToken = refs.logsHoldToken || text::withoutUrlCredentials(log) != log;
        }
        for (const auto& line : text::split(TRY(asked.run(arguments)), '\n')) {
            auto words = text::split(line, ' ');
            words.resize(3);
            const auto& ref = listed.emplace_back(words[0], words[1], words[2]);
            hasStash = hasStash || ref.name == stashRef;
            if (ref.name.starts_with("refs/notes/textconv/"))
                refs.plaintextCaches.insert(ref.name);
            else
                (ref.name == stashRef   ? refs.stash
                 : isKeepsake(ref.name) ? refs.logs
                                        : refs.history)
                    .insert(ref.id);
        }
    }
    TRY(addStateFiles(subject, project, refs));
    addIdsIn(subject.start, 40, refs.history);
    if (hasStash)
        addIdsIn(TRY(git.run({"rev-list", "--walk-reflogs", stashRef})), 40, refs.stash);
    const bool isLinked = subject.repository.own != subject.repository.common;
    std::vector<std::string> arguments{"rev-list", "--missing=allow-any", "--no-walk=unsorted", "--reflog",
                                       "--stdin"};
    if (isLinked)
        arguments.insert(arguments.begin() + 1, "--single-worktree");
    ObjectIds logged;
    addIdsIn(TRY(git.run(arguments)), 40, logged);
    std::ranges::set_difference(logged, refs.stash, std::inserter(refs.logs, refs.logs.end()));
    return refs;
}

Result<std::map<std::string, std::string>> rebuildReftables(const GitSubject& subject, const GitRefs& refs,
                                                            const GitAudit& audit, const git::Command& git,
                                                            const std::string& scratch, std::size_t digits)
{
    const auto folder = scratch + "/.git";
    const auto writer =
        git.with("GIT_DIR", folder).with("GIT_OBJECT_DIRECTORY", subject.repository.common + "/objects");
    std::map<std::string, std::string> files;
    for (auto [view, listed] : refs.views) {
        std::erase_if(listed, [&, isMain = view.empty()](const GitRefs::Ref& ref) {
            return audit.withheldRefs.contains(ref.name) || (audit.dropsLogs && isKeepsake(ref.name)) ||
                   (!isMain && !isOfOneWorktree(ref.name));
        });
        TRY(makeEmptyReftable(folder, digits));
        TRY(writeRefs(gitInView(git, subject, view), writer, listed));
        const auto list = TRY(sys::readFile(folder + "/reftable/tables.list"));
        for (const auto& name : text::split(list + "\ntables.list", '\n'))
            files[sys::joinPath(view, "reftable/" + name)] =
                TRY(sys::readFile(sys::joinPath(folder + "/reftable", name), 1 << 30));
    }
    return files;
}

} // namespace paddock::workspace
