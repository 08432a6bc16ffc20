#include "core/features/automation/methods.h"

#include "core/api/types/file_events.h"
#include "core/base/sys/files.h"
#include "core/features/automation/transfer.h"
#include "core/features/common/values.h"
#include "core/supervisor/sandboxes/run.h"

#include <climits>

namespace paddock::features {
namespace {

Result<std::string> insidePathOf(std::string path, const supervisor::Sandbox& sandbox)
{
    if (path.empty() || path.size() >= PATH_MAX)
        return fail(Error::Code::Invalid, "give a path that is absolute, or relative to the project");
    while (path.size() > 1 && path.ends_with('/'))
        path.pop_back();
    return path.starts_with('/') ? path : sys::joinPath(sandbox.project(), path);
}

/// Runs on the sandbox's strand, with its root and the absolute path.
template <typename Reply>
using FileWork = std::function<Result<Reply>(int root, const std::string& path)>;

template <typename Reply>
void workInRun(const rpc::Awaiting<Reply>& call, const supervisor::SandboxPtr& sandbox,
               const std::string& path, const FileWork<Reply>& work)
{
    auto root = sandbox->run()->backend().openFiles();
    if (!root)
        return call.fail(root.error());
    sandbox->withFiles(
        [root = std::move(*root), path, work](supervisor::Files&) mutable {
            // Closed here, since the last descriptor of a mount waits for the disk.
            const auto held = std::move(root);
            return work(held.get(), path);
        },
        [call](const Result<Reply>& outcome) { call.answer(outcome); });
}

/// Starts a sandbox that has stopped, as `sandbox.exec` does, if the call has a `context` to do it with.
template <typename Reply>
Result<> workOnFile(Context& context, const rpc::Awaiting<Reply>& call, const api::FileInSandbox& file,
                    const FileWork<Reply>& work)
{
    const auto sandbox = TRY(context.registry.find(file.sandbox));
    const auto path = TRY(insidePathOf(file.path, *sandbox));
    std::optional<sys::Caller> caller;
    if (file.context)
        caller = TRY(callerOf(*file.context));
    emit context.registry.used(sandbox);
    sandbox->whenSettled([=, &context] {
        if (sandbox->run())
            return workInRun(call, sandbox, path, work);
        if (sandbox->isRemoved() || !caller)
            return call.fail(
                {Error::Code::State, "the sandbox \"" + sandbox->name() +
                                         "\" is not running; pass a context to have it started"});
        context.lifecycle.wake(sandbox, *caller, [=](const Result<supervisor::Started>& started) {
            if (started)
                workInRun(call, sandbox, path, work);
            else
                call.fail(started.error());
        });
    });
    return {};
}

Result<> downloadPiece(Context& context, const rpc::CallOf<api::FileDownload>& call)
{
    using Reply = api::FileDownload::Reply;
    const auto recorder = TRY(context.registry.find(call->file.sandbox))->recorder();
    return workOnFile<Reply>(context, call, call->file,
                             [recorder, offset = call->offset,
                              length = call->length](int root, const std::string& path) -> Result<Reply> {
                                 auto piece = TRY(automation::readPiece(root, path, offset, length));
                                 const std::size_t size = piece.bytes.size();
                                 recorder->record(
                                     api::DownloadEvent{.path = path, .offset = offset, .bytes = size});
                                 return Reply{.data = {std::move(piece.bytes)},
                                              .size = piece.fileSize,
                                              .mode = piece.mode,
                                              .end = offset + size >= piece.fileSize};
                             });
}

Result<> uploadPiece(Context& context, const rpc::CallOf<api::FileUpload>& call)
{
    using Reply = api::FileUpload::Reply;
    const auto recorder = TRY(context.registry.find(call->file.sandbox))->recorder();
    const auto upload = std::make_shared<automation::Upload>(
        automation::Upload{.bytes = call->data.data, .append = call->append, .mode = call->mode});
    return workOnFile<Reply>(
        context, call, call->file, [=](int root, const std::string& path) -> Result<Reply> {
            upload->path = path;
            const auto size = TRY(automation::writePiece(root, *upload));
            recorder->record(api::UploadEvent{.path = path, .bytes = upload->bytes.size()});
            return Reply{.path = path, .size = size};
        });
}

Result<> listFolder(Context& context, const rpc::CallOf<api::FileList>& call)
{
    return workOnFile<api::FileList::Reply>(context, call, call->file, automation::listInside);
}

} // namespace

void addFileMethods(rpc::Router& router, Context& context)
{
    router.add(downloadPiece, context);
    router.add(uploadPiece, context);
    router.add(listFolder, context);
}

} // namespace paddock::features
