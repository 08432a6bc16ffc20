#include "core/files/tree/delivery.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/direct.h"
#include "core/files/tree/stage.h"

#include "core/files/tree/stamp.h"
#include <algorithm>
#include <climits>
#include <map>
#include <ranges>
#include <unistd.h>

namespace paddock::journal {
namespace {

constexpr std::size_t mostSyncedSingly = 64;

Result<State> stateAt(tree::Tree& tree, const std::string& path)
{
    const auto node = TRY(tree.find(path));
    State state{plainMode(node.mode)};
    if (S_ISLNK(node.mode))
        state.blob = digest::sha256(TRY(tree.read(path, node, PATH_MAX)));
    else if (S_ISREG(node.mode))
        state.blob = TRY(hashFile(TRY(tree.open(path, node)).get()));
    state.size = hasContent(state) ? node.size : 0;
    return state;
}

/// Whether the step leaves its path so, in the end or on the way.
bool leaves(const Step& step, const State& now)
{
    if (S_ISDIR(now.mode))
        return S_ISDIR(step.before.mode) || S_ISDIR(step.after.mode);
    return now == step.after || (now.mode == 0 && S_ISDIR(step.before.mode) != S_ISDIR(step.after.mode));
}

} // namespace

bool isOpenForWriting(tree::Root& upper, const std::string& path)
{
    const auto file = upper.openFile(path);
    return file && tree::writersOf(file->get()) == tree::Writers::Some;
}

Delivery::Delivery(std::string journal, Overlay overlay, const Blobs& blobs, LastCommitted lastCommitted)
    : m_journal(std::move(journal)), m_overlay(std::move(overlay)), m_blobs(blobs),
      m_lastCommitted(std::move(lastCommitted))
{}

std::string Delivery::tornMark(const std::string& path) const
{
    return m_journal + ".torn/" + digest::sha256(path);
}

/// A program that holds the file open would otherwise go on writing to one that has no name any more.
Result<bool> Delivery::rewriteIfOpen(tree::Root& mount, const Step& step)
{
    auto upper = TRY(tree::Root::at(m_overlay.layers.front(), m_overlay.locked));
    if (!S_ISREG(step.before.mode) || !S_ISREG(step.after.mode) || !isOpenForWriting(upper, step.path))
        return false;
    const auto mark = tornMark(step.path);
    TRY(sys::makeFolders(sys::parentPath(mark)));
    TRY(sys::replaceFile(mark, {}));
    const auto from = TRY(m_blobs.open(step.after.blob));
    const auto file = TRY(mount.openFile(step.path));
    const auto name = text::visible(step.path);
    TRY(check(::fchmod(file.get(), (step.after.mode & 0777) | 0200), "writing", name));
    const auto to =
        TRY(sys::openAt(AT_FDCWD, "/proc/self/fd/" + std::to_string(file.get()), O_WRONLY | O_TRUNC));
    TRY(tree::copyContent(from.get(), to.get()));
    TRY(check(::fchmod(to.get(), step.after.mode & 0777), "writing", name));
    TRY(sys::removeTree(mark));
    return true;
}

Result<> Delivery::write(const Steps& steps)
{
    if (m_overlay.mounted < 0) {
        TRY(writeIntoLayer(m_overlay.layers, m_overlay.locked, steps, m_blobs));
    } else {
        tree::Root mount(TRY(sys::openAt(m_overlay.mounted, ".", O_RDONLY | O_DIRECTORY)), m_overlay.locked);
        TRY(writeIntoFolder(mount, steps, m_blobs,
                            [&](const Step& step) { return rewriteIfOpen(mount, step); }));
    }
    return sync(steps);
}

/// After a power cut, baselines that are ahead of the files would pass for the agent's work.
Result<> Delivery::sync(const Steps& steps)
{
    auto upper = TRY(tree::Root::at(m_overlay.layers.front(), m_overlay.locked));
    if (steps.size() > mostSyncedSingly)
        return check(::syncfs(upper.fd()), "syncing");
    std::map<std::string, std::vector<std::string>> files;
    for (const auto& step : steps)
        if (auto& names = files[sys::parentPath(step.path)]; S_ISREG(step.after.mode))
            names.push_back(sys::baseName(step.path));
    for (const auto& [path, names] : files) {
        if (const auto folder = upper.folder(path))
            TRY(syncFiles(*folder, names));
        else if (!tree::isAbsence(folder.error()))
            return check(::syncfs(upper.fd()), "syncing");
    }
    return {};
}

Result<> Delivery::run(Steps steps, const Commit& commit)
{
    Intent intent{sys::randomHex(8), {}, std::move(steps)};
    TRY(sys::passPointOfNoReturn());
    if (intent.steps.empty())
        return commit(intent.id);
    auto outcome = [&]() -> Result<> {
        auto shown = TRY(tree::Tree::ofLayers(m_overlay.layers, m_overlay.locked));
        TRY(addFoldersOnTheWay(intent.steps, shown));
        TRY(intent.save(m_journal));
        TRY(write(intent.steps));
        return commit(intent.id);
    }();
    return afterRecovery(std::move(outcome), recover());
}

bool Delivery::isPending() const
{
    const auto there = sys::statAt(AT_FDCWD, m_journal);
    return there || there.error().errnum() != ENOENT;
}

Result<> Delivery::forget()
{
    TRY(sys::removeTree(sys::parentPath(tornMark({}))));
    return sys::removeTree(m_journal);
}

Result<bool> Delivery::forgetIfDone()
{
    const auto intent = TRY(Intent::load(m_journal));
    if (!intent || TRY(m_lastCommitted()) != intent->id)
        return false;
    TRY(forget());
    return true;
}

Result<Steps> Delivery::stepsBack(const Steps& steps)
{
    auto shown = TRY(tree::Tree::ofLayers(m_overlay.layers, m_overlay.locked));
    std::map<std::string, Step, tree::PathOrder> back;
    const auto modeAfter = [&](const std::string& path) -> Result<std::uint32_t> {
        const auto planned = back.find(path);
        return planned == back.end() ? TRY(shown.find(path)).mode : planned->second.after.mode;
    };
    const auto isEmptied = [&](const std::string& folder) -> Result<bool> {
        for (const auto& name : TRY(shown.names(folder)))
            if (TRY(modeAfter(sys::joinPath(folder, name))) != 0)
                return false;
        return true;
    };
    // The sandbox outlives the daemon, and may have written the file since. Then that stays.
    const auto isTorn = [&](const Step& step, const State& now) -> Result<bool> {
        if (!S_ISREG(now.mode) || !sys::exists(tornMark(step.path)))
            return false;
        const auto size = static_cast<std::uint64_t>(TRY(shown.find(step.path)).size);
        for (const State* whole : {&step.after, &step.before})
            if (S_ISREG(whole->mode) && TRY(hashFile(TRY(m_blobs.open(whole->blob)).get(), size)) == now.blob)
                return true;
        return false;
    };
    for (const auto& step : std::views::reverse(steps)) {
        auto now = TRY(stateAt(shown, step.path));
        if (now == step.before || !(leaves(step, now) || TRY(isTorn(step, now))))
            continue;
        if (!S_ISDIR(now.mode) || S_ISDIR(step.before.mode) || TRY(isEmptied(step.path)))
            back.emplace(step.path, Step{step.path, std::move(now), step.before});
    }

    // What belongs in a folder that the sandbox has since removed stays away.
    Steps possible;
    for (auto& [path, step] : back) {
        const auto parent = sys::parentPath(path);
        if (step.after.mode == 0 || parent.empty() || S_ISDIR(TRY(modeAfter(parent))))
            possible.push_back(step);
        else
            step.after = step.before;
    }
    return possible;
}

Result<> Delivery::removeStaged()
{
    const auto& upper = m_overlay.layers.front();
    auto top = TRY(tree::Root::at(upper, m_overlay.locked));
    for (const auto& entry : TRY(sys::listFolder(top.fd()))) {
        if (!entry.name.starts_with(stagingPrefix))
            continue;
        if (m_overlay.mounted < 0)
            TRY(sys::removeTree(sys::joinPath(upper, entry.name)));
        else
            ::unlinkat(m_overlay.mounted, entry.name.c_str(), 0);
    }
    return {};
}

Result<bool> Delivery::recover()
{
    const sys::CancellationScope shield;
    if (TRY(forgetIfDone()))
        return true;
    if (const auto intent = TRY(Intent::load(m_journal))) {
        TRY(removeStaged());
        TRY(write(TRY(stepsBack(intent->steps))));
        TRY(forget());
    }
    return false;
}

} // namespace paddock::journal
