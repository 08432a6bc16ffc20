#include "core/features/policy/preview.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/workspace/encrypted.h"
#include "core/files/workspace/git_layout.h"
#include "core/isolation/rootfs/machine_paths.h"
#include "core/policy/layers/paths.h"
#include "core/policy/model/paths.h"
#include "core/supervisor/approvals/grants.h"

#include <ranges>

namespace paddock::preview {
namespace {

using MountType = wire::Mount::Type;

std::string ruleWords(const std::string& key, const std::string& value, const policy::Origin& origin)
{
    return key + ' ' + text::visible(value) + " (" + origin.words() + ')';
}

/// Empty if no pattern covers the path.
std::string coveringRule(const std::string& key, const policy::SettingList<std::string>& patterns,
                         const std::string& path, bool isFolder)
{
    for (const auto& [pattern, origin] : patterns)
        if (git::Patterns({pattern}).covers(path, isFolder))
            return ruleWords(key, pattern, origin);
    return {};
}

std::optional<Answer> hidingOf(const Premise& premise, const std::string& path, bool isFolder)
{
    using Filtered = workspace::FileFilter::Verdict;
    const auto& files = premise.policy.files;
    workspace::FileFilter filter(premise.project,
                                 {.hide = valuesOf(files.hide),
                                  .reveal = valuesOf(files.reveal),
                                  .leaveOut = {premise.places.state, premise.places.config}});
    if (filter.hiding.isLeftOut(path))
        return Answer{Verdict::Hidden, "Paddock's own files are never shown"};
    const std::string rule = coveringRule("hide", files.hide, path, isFolder);
    if (sys::isWithin(path, ".git")) {
        if (path == ".git" || filter.hiding.revealsInGit(path))
            return {};
        if (filter.hiding.hidesInGit(path, isFolder))
            return Answer{Verdict::Hidden, rule};
        if (!workspace::isNeededByGit(premise.project + "/.git", path.substr(5)))
            return Answer{Verdict::Hidden, "default: only what git needs of .git comes in"};
        return {};
    }
    const auto encrypted = ciphertextsOf(filter, {path}, premise.caller.environment);
    if (encrypted && !encrypted->empty() && !filter.hidesByName(path, isFolder))
        return Answer{Verdict::Hidden, "default: what git keeps encrypted is not shown decrypted"};
    const auto ruling = filter.rule(path);
    if (ruling && ruling->verdict == Filtered::Stripped)
        return Answer{Verdict::Hidden, "default: this file holds a secret",
                      "The sandbox gets the rest of the file."};
    if (!ruling || ruling->verdict != Filtered::Hidden)
        return {};
    return Answer{Verdict::Hidden,
                  rule.empty() ? "default: .env files, private keys and other secrets are hidden" : rule,
                  filter.checkouts.tracks(path) ? "Git tracks it, so it can still be read from the history."
                                                : ""};
}

Result<Answer> aboutProjectPath(const Premise& premise, const std::string& whole)
{
    const auto& files = premise.policy.files;
    const std::string path = whole.substr(std::min(premise.project.size() + 1, whole.size()));
    const bool isFolder = sys::isFolder(whole);
    if (files.workspace.value == policy::WorkspaceMode::Empty)
        return Answer{Verdict::Hidden, ruleWords("workspace", "empty", files.workspace.origin)};
    if (auto hidden = path.empty() ? std::nullopt : hidingOf(premise, path, isFolder))
        return *hidden;
    if (files.workspace.value == policy::WorkspaceMode::ReadOnly)
        return Answer{Verdict::Read, ruleWords("workspace", "read-only", files.workspace.origin)};
    std::vector<std::string> notices;
    for (const auto& [pattern, origin] : files.readOnly) {
        // Only a pattern that could match is worth a walk through the project.
        if (!git::Patterns({pattern}).covers(isFolder ? path + "/\x01" : path, false))
            continue;
        if (!sys::isFolder(premise.project) ||
            rootfs::liesInAny(path, TRY(layers::matchingPaths({premise.project}, {pattern}, notices))))
            return Answer{Verdict::Read, ruleWords("read_only", pattern, origin)};
    }
    const std::string revealed = coveringRule("reveal", files.reveal, path, isFolder);
    return Answer{Verdict::Write,
                  revealed.empty() ? ruleWords("workspace", "copy", files.workspace.origin) : revealed,
                  "It changes a copy. Your file stays as it is until you export."};
}

/// The real plan of a root, with a home that is thrown away.
Result<std::vector<wire::Mount>> plannedMounts(const Premise& premise, rootfs::Planner& planner,
                                               const std::string& scratch)
{
    rootfs::Request request{.caller = premise.caller,
                            .project = premise.project,
                            .workspace = {MountType::Overlay, premise.project},
                            .scratch = scratch,
                            .lastingHome = false};
    const auto expand = [&](const std::string& path) {
        return policy::expandPath(path, premise.caller.home(), premise.project);
    };
    for (const auto& mount : valuesOf(premise.policy.files.mounts))
        request.granted.push_back(
            {expand(mount.source), expand(mount.target), mount.mode == policy::MountMode::Copy});
    auto plan = planner.plan(request);
    ignore(sys::removeTree(scratch));
    if (!plan)
        return fail(plan.error());
    return std::move(plan->mounts);
}

/// An overlay's upper layers hide a name with a character device.
bool isWhitedOut(const wire::Mount& mount, const std::string& rest)
{
    for (std::string path = rest; mount.sources.size() > 1 && path.size() > 1; path = sys::parentPath(path))
        if (const auto status = sys::statAt(AT_FDCWD, mount.sources.front() + path);
            status && S_ISCHR(status->st_mode))
            return true;
    return false;
}

Answer aboutPlannedPath(const wire::Mount& mount, const std::string& path, const std::string& granting)
{
    const std::string rest = path.substr(mount.target.size());
    const std::string where = text::visible(mount.target);
    if (mount.type == MountType::Mask)
        return {Verdict::Hidden, "Paddock covers " + where};
    if (mount.type == MountType::Device)
        return {Verdict::Write, "every sandbox has " + where};
    if (mount.type != MountType::Overlay && mount.type != MountType::BindReadOnly)
        return {Verdict::Own, "a sandbox has its own " + where, "Nothing of yours is there."};
    if (isWhitedOut(mount, rest))
        return {Verdict::Hidden, "credentials are left out of " + where};
    if (mount.target == "/etc" && sys::exists(path) && !sys::statAt(AT_FDCWD, mount.sources.front() + rest))
        return {Verdict::Hidden, "the sandbox's /etc leaves out what is private"};
    if (!mount.upper.empty())
        return {Verdict::Write,
                granting.empty() ? "your package cache " + where + " is shown as a copy" : granting,
                "It changes a copy. Yours stays as it is."};
    return {Verdict::Read, granting.empty() ? where + " is part of the system or your tools" : granting};
}

} // namespace

Result<Answer> aboutPath(const Premise& premise, std::string_view written, rootfs::Planner& planner,
                         const std::string& scratch)
{
    const auto& files = premise.policy.files;
    const auto expand = [&](const std::string& path) {
        return policy::expandPath(path, premise.caller.home(), premise.project);
    };
    const auto resolve = [&](const std::string& path) {
        return rootfs::MachinePaths().resolve(expand(path)).path;
    };
    const std::string path = resolve(TRY(policy::normalPath(text::trim(written))));
    for (const auto& [volume, origin] : files.volumes)
        if (sys::isWithin(path, resolve(volume.target)))
            return Answer{Verdict::Write, ruleWords("volume", volume.name, origin),
                          "Other sandboxes that name it see the changes."};

    std::string granting;
    std::string moved;
    for (const auto& [mount, origin] : files.mounts) {
        if (sys::isWithin(path, resolve(mount.target)) &&
            !sys::isWithin(premise.project, resolve(mount.target)))
            granting = ruleWords("mount", mount.source, origin);
        else if (const auto source = resolve(mount.source);
                 sys::isWithin(path, source) && !sys::isWithin(path, premise.project)) {
            granting = ruleWords("mount", mount.source, origin);
            moved = resolve(mount.target) + path.substr(source.size());
        }
    }
    if (granting.empty() && sys::isWithin(path, premise.project))
        return aboutProjectPath(premise, path);
    for (const auto& grant : premise.grants)
        if (grant.kind == api::RequestKind::Path && grant.allow && sys::isWithin(path, grant.target))
            return Answer{grant.choice == "copy" ? Verdict::Write : Verdict::Read, approvals::describe(grant),
                          "Folders with keys in it stay hidden."};
    if (granting.empty() && premise.hasImage)
        return Answer{Verdict::Own, "the blueprint's image stands in for your system",
                      "Nothing of yours is there."};

    const std::string inside = moved.empty() ? path : moved;
    const auto mounts = TRY(plannedMounts(premise, planner, scratch));
    for (const auto& mount : mounts | std::views::reverse) {
        if (mount.type == MountType::Seal || mount.type == MountType::Link ||
            !sys::isWithin(inside, mount.target))
            continue;
        Answer answer = aboutPlannedPath(mount, inside, granting);
        if (answer.verdict == Verdict::Own && sys::exists(path) && mount.type == MountType::BindWritable)
            answer.verdict = Verdict::Hidden;
        if (inside != path)
            answer.note = "The sandbox has it at " + text::visible(inside) + ". " + answer.note;
        return answer;
    }
    return Answer{Verdict::Hidden,
                  "nothing shows it: it is not in the project, the system, your tools or a mount"};
}

} // namespace paddock::preview
