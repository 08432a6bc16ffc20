#include "app/cli/mount_command.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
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
    const Json found = TRY(daemon.call("path.inspect", {{"sandbox", arguments.name}, {"path", named}}));
    bool confirmed = arguments.confirm;
    if (found["confirmation"].is_string() && !confirmed && ::isatty(STDIN_FILENO) != 0) {
        say(text::visible(found["confirmation"].get<std::string>()));
        confirmed = ask("Type \"yes\" to grant it all the same: ") == "yes";
        if (!confirmed)
            return fail(Error::Code::Cancelled, "nothing was granted");
    }
    const Json granted = TRY(daemon.call("path.grant", {{"sandbox", arguments.name},
                                                        {"path", found["path"]},
                                                        {"mode", arguments.copy ? "copy" : "read-only"},
                                                        {"scope", arguments.scope},
                                                        {"confirm", confirmed}}));
    if (arguments.json)
        printJson(granted);
    else
        printLine(fmt::format("It is at {} in the sandbox, {}. `paddock revoke {}` takes it back.",
                              text::visible(granted["target"].get<std::string>()),
                              arguments.copy ? "as a copy" : "read-only", granted["id"].get<std::string>()));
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
