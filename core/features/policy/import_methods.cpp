#include "core/features/common/automation_methods.h"
#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/files/workspace/project.h"
#include "core/policy/edit/import.h"

#include <nlohmann/json.hpp>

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

Result<Json> importPolicy(const sys::Caller& caller, importer::Request request, bool dryRun)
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
    Json leftOut = Json::array();
    for (const auto& [key, reason] : imported.leftOut)
        leftOut.push_back({{"key", key}, {"reason", reason}});
    return Json{{"file", request.file},
                {"sources", sources},
                {"format", imported.format},
                {"blueprint", text::textOrNull(imported.blueprint)},
                {"text", imported.text},
                {"left_out", leftOut},
                {"path", path}};
}

} // namespace

void addImportMethods(rpc::Router& router, Context& context)
{
    router.add("policy.import", "context file host_mounts dry_run", [&](const rpc::Call& call) -> Result<> {
        const auto caller = TRY(callerOf(call));
        const bool dryRun = TRY(call.params().flag("dry_run"));
        importer::Request request;
        request.file = TRY(call.params().text("file", ""));
        request.machineMounts = TRY(call.params().flag("host_mounts"));
        context.services.workers.run([=] { return importPolicy(caller, request, dryRun); },
                                     [call](Result<Json> imported) {
                                         if (imported)
                                             call.reply(std::move(*imported));
                                         else
                                             call.fail(imported.error());
                                     });
        return {};
    });
}

} // namespace paddock::features
