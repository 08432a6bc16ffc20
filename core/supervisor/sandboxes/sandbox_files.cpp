#include "core/api/types/file_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/transfer/editor_copy.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/sandbox.h"

#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/vfs.h>

namespace paddock::supervisor {
namespace {

Result<sys::UniqueFd> openMountedProject(int root, const std::string& project)
{
    auto folder =
        TRY(sys::openResolved(root, project, O_PATH | O_DIRECTORY, RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS));
    struct statfs fileSystem{};
    if (::fstatfs(folder.get(), &fileSystem) < 0 || fileSystem.f_type != OVERLAYFS_SUPER_MAGIC)
        return fail(Error::Code::State,
                    "the sandbox no longer has the project in its place; stop it and try again");
    return folder;
}

struct CarriedEdits {
    std::vector<std::string> paths;
    std::optional<std::size_t> changes;
};

} // namespace

// The descriptor keeps the overlay alive if the run ends. A later start queues behind the work on the strand,
// so a layer that is not mounted now stays so.
std::move_only_function<Result<sys::UniqueFd>()> Sandbox::mountOpener() const
{
    return [root = m_backend ? m_backend->openFiles() : sys::UniqueFd(), project = project(),
            unmounted = m_unmounted]() mutable -> Result<sys::UniqueFd> {
        // Closed here, since the last descriptor of a mount waits for the disk.
        const auto held = TRY(std::move(root));
        if (unmounted.valid())
            unmounted.wait();
        return held ? openMountedProject(held.get(), project) : sys::UniqueFd();
    };
}

std::function<Result<std::shared_ptr<void>>()> Sandbox::pauser() const
{
    return [freezer = m_run ? m_run->freezer() : nullptr, files = m_files,
            unmounted = m_unmounted]() -> Result<std::shared_ptr<void>> {
        if (unmounted.valid())
            unmounted.wait();
        auto hold = freezer ? TRY(freezer()) : nullptr;
        // The watcher may still be rebuilding a folder for a process that is now frozen.
        std::unique_lock rebuilt(files->rebuilding);
        auto worktrees = TRY(files->gitWork.holdWorktrees());
        using Held = std::tuple<decltype(hold), decltype(rebuilt), decltype(worktrees)>;
        return std::make_shared<Held>(std::move(hold), std::move(rebuilt), std::move(worktrees));
    };
}

void Sandbox::queueAfterEdits(loop::Task task)
{
    if (!m_hasEditorCopy || m_removed)
        return m_strand.start(std::move(task));
    const auto queue = [this, shared = std::make_shared<loop::Task>(std::move(task))] {
        if (!m_removed)
            carryEdits();
        m_strand.start(std::move(*shared));
    };
    // During a start, nobody can say whether the files will be mounted.
    if (state() == State::Starting)
        whenSettled(queue);
    else
        queue();
}

void Sandbox::carryEdits()
{
    const auto noteCarried = [self = shared_from_this()](const Result<CarriedEdits>& carried) {
        self->replaceNotice("Your edits in the editor's copy have not reached the sandbox: ",
                            carried ? "" : text::visible(carried.error().message()));
        if (!carried || carried->paths.empty())
            return;
        self->m_recorder->record(api::EditEvent{carried->paths});
        self->noteFilesChanged(carried->changes);
    };
    withFilesAsTheyAre(
        [openMount = mountOpener()](Files& files) mutable -> Result<CarriedEdits> {
            if (const auto workspace = files.workspace(); !workspace || !inbound::hasCopy(**workspace))
                return CarriedEdits();
            const auto mount = TRY(openMount());
            auto& review = *TRY(files.review());
            CarriedEdits carried;
            carried.paths = TRY(inbound::carryEdits(review, {mount.get(), nullptr}));
            if (!carried.paths.empty())
                if (const auto changes = review.countChanges())
                    carried.changes = *changes;
            return carried;
        },
        noteCarried);
}

void Sandbox::afterEdits(std::function<void()> then)
{
    if (m_hasEditorCopy)
        withFiles([](Files&) {}, [then = std::move(then)](const Result<>&) { then(); });
    else
        then();
}

void Sandbox::withFilesAsTheyAre(std::move_only_function<void(Files&)> work)
{
    m_strand.start([files = m_files, work = std::move(work)]() mutable {
        const Files::ReopenOnException guard(*files);
        work(*files);
    });
}

void Sandbox::afterFileWork(std::function<void()> then)
{
    m_strand.run([] {}, [then = std::move(then)](const Result<>&) { then(); });
}

} // namespace paddock::supervisor
