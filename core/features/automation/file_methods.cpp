#include "core/features/common/automation_methods.h"
#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/automation/transfer.h"

#include <climits>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

/// Runs on the sandbox's strand, with its root and the absolute path.
using FileWork = std::function<Result<Json>(int root, const std::string& path)>;

Result<std::string> insidePathOf(const rpc::Call& call, const supervisor::Sandbox& sandbox)
{
    std::string path = TRY(call.params().text("path"));
    if (path.empty() || path.size() >= PATH_MAX || path.contains('\0'))
        return fail(Error::Code::Invalid, "give a path that is absolute, or relative to the project");
    while (path.size() > 1 && path.ends_with('/'))
        path.pop_back();
    return path.starts_with('/') ? path : sys::joinPath(sandbox.record.spec.project, path);
}

void workInRun(const rpc::Call& call, const supervisor::SandboxPtr& sandbox, const std::string& path,
               const FileWork& work)
{
    auto root = sys::duplicate(sandbox->run->instance().peek(wire::Started::Root));
    if (!root)
        return call.fail(root.error());
    sandbox->withFiles(
        [root = std::move(*root), path, work](supervisor::Files&) mutable {
            // Closed here, since the last descriptor of a mount waits for the disk.
            const auto held = std::move(root);
            return work(held.get(), path);
        },
        [call](Result<Json> outcome) {
            if (outcome)
                call.reply(std::move(*outcome));
            else
                call.fail(outcome.error());
        });
}

/// Starts a sandbox that has stopped, as `sandbox.exec` does, if the call has a `context` to do it with.
Result<> workOnFile(Context& context, const rpc::Call& call, const FileWork& work)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto path = TRY(insidePathOf(call, *sandbox));
    std::optional<sys::Caller> caller;
    if (call.params().has("context"))
        caller = TRY(callerOf(call));
    emit context.registry.used(sandbox);
    supervisor::Lifecycle::whenSettled(sandbox, [=, &context] {
        if (sandbox->run)
            return workInRun(call, sandbox, path, work);
        if (sandbox->removed || !caller)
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

Result<> downloadPiece(Context& context, const rpc::Call& call)
{
    const auto recorder = TRY(context.sandboxOf(call))->recorder;
    const auto offset = TRY(call.params().integer("offset", 0, INT64_MAX, 0));
    const auto length =
        TRY(call.params().integer("length", 0, automation::largestPiece, automation::largestPiece));
    return workOnFile(context, call, [=](int root, const std::string& path) -> Result<Json> {
        const auto piece = TRY(automation::readPiece(root, path, offset, length));
        recorder->record("download", {{"path", path}, {"offset", offset}, {"bytes", piece.bytes.size()}});
        return Json{{"data", text::toBase64(piece.bytes)},
                    {"size", piece.fileSize},
                    {"mode", piece.mode},
                    {"end", offset + piece.bytes.size() >= piece.fileSize}};
    });
}

Result<> uploadPiece(Context& context, const rpc::Call& call)
{
    const auto recorder = TRY(context.sandboxOf(call))->recorder;
    const auto upload = std::make_shared<automation::Upload>();
    upload->bytes = TRY(call.params().base64("data"));
    upload->append = TRY(call.params().flag("append"));
    if (call.params().has("mode"))
        upload->mode = TRY(call.params().integer("mode", 0, 0777));
    return workOnFile(context, call, [=](int root, const std::string& path) -> Result<Json> {
        upload->path = path;
        const auto size = TRY(automation::writePiece(root, *upload));
        recorder->record("upload", {{"path", path}, {"bytes", upload->bytes.size()}});
        return Json{{"path", path}, {"size", size}};
    });
}

Result<Json> listingOf(int root, const std::string& path)
{
    Json entries = Json::array();
    for (const auto& entry : TRY(automation::listInside(root, path)))
        entries.push_back({{"name", entry.name}, {"type", entry.type}, {"size", entry.size}});
    return entries;
}

} // namespace

void addFileMethods(rpc::Router& router, Context& context)
{
    router.add("file.download", "sandbox context path offset length",
               std::bind_front(downloadPiece, std::ref(context)));
    router.add("file.upload", "sandbox context path data append mode",
               std::bind_front(uploadPiece, std::ref(context)));
    router.add("file.list", "sandbox context path",
               [&](const rpc::Call& call) { return workOnFile(context, call, listingOf); });
}

} // namespace paddock::features
