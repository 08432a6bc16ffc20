#include "core/api/types/policy_proposals.h"
#include "core/base/sys/files.h"
#include "core/features/common/values.h"
#include "core/features/policy/methods.h"
#include "core/files/workspace/project.h"
#include "core/policy/edit/import.h"

namespace paddock::features {
namespace {

Result<> writeNewPolicy(const std::string& path, const std::string& text)
{
    const auto file = sys::openAt(AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (!file && file.error().errnum() == EEXIST)
        return fail(Error::Code::Conflict,
                    path + " exists; see what the import gives with --dry-run, and copy from there");
    if (!file)
        return fail(file.error());
    auto written = sys::writeAll(file->get(), text);
    if (!written)
        ::unlink(path.c_str());
    return written;
}

Result<api::PolicyImport::Reply> importSettings(const sys::Caller& caller, importer::Request request,
                                                bool dryRun)
{
    request.home = caller.home();
    request.project = TRY(workspace::findProject(caller.folder, request.home));
    const auto sources = importer::findSources(request.project, request.home);
    if (request.file.empty() && sources.empty())
        return fail(Error::Code::NotFound, "there is no devcontainer.json here, and no sandbox settings of "
                                           "sandbox-runtime or Claude Code; name the file to import");
    if (request.file.empty())
        request.file = sources.front();
    else if (!request.file.starts_with('/'))
        request.file = sys::joinPath(TRY(sys::realPath(caller.folder)), request.file);

    const auto imported = TRY(importer::importFile(request));
    const std::string path = request.project + "/paddock.toml";
    if (!dryRun)
        TRY(writeNewPolicy(path, imported.text));
    return api::PolicyImport::Reply{.file = request.file,
                                    .sources = sources,
                                    .format = imported.format,
                                    .blueprint = imported.blueprint,
                                    .text = imported.text,
                                    .leftOut = imported.leftOut,
                                    .path = path};
}

Result<> importPolicy(Context& context, const rpc::CallOf<api::PolicyImport>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const importer::Request request{.file = call->file, .machineMounts = call->machineMounts};
    context.services.workers.run(
        [caller, request, dryRun = call->dryRun] { return importSettings(caller, request, dryRun); },
        [call](const Result<api::PolicyImport::Reply>& imported) { call.answer(imported); });
    return {};
}

} // namespace

void addImportMethods(rpc::Router& router, Context& context)
{
    router.add(importPolicy, context);
}

} // namespace paddock::features
