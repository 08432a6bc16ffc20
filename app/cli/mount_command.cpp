#include "app/cli/mount_command.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/paths.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <fmt/format.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

struct MountArguments {
    std::string name;
    std::string path;
    std::string scope = "run";
    bool copy = false;
    bool confirm = false;
    bool json = false;
};

Result<int> mountPath(const MountArguments& arguments)
{
    std::string named = arguments.path;
    if (!named.empty() && !named.starts_with('/') && !named.starts_with('~'))
        named = sys::joinPath(TRY(sys::realPath(".")), named);
    auto daemon = TRY(connectDaemon());
    const auto found = TRY(daemon.call(api::PathInspect{.sandbox = arguments.name, .path = named}));
    bool confirmed = arguments.confirm;
    if (!found.confirmation.empty() && !confirmed && ::isatty(STDIN_FILENO) != 0) {
        say(text::visible(found.confirmation));
        confirmed = ask("Type \"yes\" to grant it all the same: ") == "yes";
        if (!confirmed)
            return fail(Error::Code::Cancelled, "nothing was granted");
    }
    const auto granted =
        TRY(daemon.call(api::PathGrant{.sandbox = arguments.name,
                                       .path = found.path,
                                       .mode = arguments.copy ? api::PathMode::Copy : api::PathMode::ReadOnly,
                                       .scope = api::named<api::Scope>(arguments.scope),
                                       .confirm = confirmed}));
    if (arguments.json)
        printJson(granted);
    else
        printLine(fmt::format("It is at {} in the sandbox, {}. `paddock revoke {}` takes it back.",
                              text::visible(granted.target), arguments.copy ? "as a copy" : "read-only",
                              granted.id));
    return exit_status::done;
}

} // namespace

void addMountCommand(Command top)
{
    const auto arguments = std::make_shared<MountArguments>();
    top.command("mount", "Show one of your folders or files in a running sandbox")
        .sandbox(arguments->name)
        .option("path", "PATH", arguments->path, "The folder or file")
        .flag("--copy", arguments->copy, "Let the sandbox change a copy of it; yours stays as it is")
        .choice("--for", {"run", "1h", "project"}, arguments->scope,
                "How long it stays; by default for this run")
        .flag("--confirm", arguments->confirm, "Grant it even if it holds keys, logins or your whole home")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return mountPath(*arguments); });
}

} // namespace paddock::cli
