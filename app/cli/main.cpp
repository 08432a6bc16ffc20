#include "app/cli/audit_command.h"
#include "app/cli/automation.h"
#include "app/cli/blueprint_commands.h"
#include "app/cli/command_line.h"
#include "app/cli/mount_command.h"
#include "app/cli/network_commands.h"
#include "core/base/sys/core_dumps.h"

#include <fcntl.h>

int main(int argc, char** argv)
{
    using namespace paddock::cli;
    paddock::sys::leaveNoCoreDump();
    // With a standard stream closed, the daemon's socket would take its number and get its bytes.
    for (const int stream : {0, 1, 2})
        if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0)
            return exit_status::failed;

    // Declaring every command takes as long as running one in a sandbox, so those that scripts repeat go
    // alone.
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "run" || first == "exec" || first == "pool")
        return runCommandLine(argc, argv, first == "pool" ? addPoolCommands : addRunCommands);

    return runCommandLine(argc, argv, [](Command top) {
        addRunCommands(top);
        addSandboxCommands(top);
        addEventCommands(top);
        addAuditCommand(top);
        addMountCommand(top);
        addRequestCommands(top);
        addReviewCommands(top);
        addPolicyCommands(top);
        addBlueprintCommands(top);
        addSecretCommands(top);
        addLimitCommands(top);
        addTransferCommands(top);
        addPoolCommands(top);
        addAgentCommands(top);
        addNetworkCommands(top);
        addPortCommands(top);
        addAttemptCommands(top);
        addEvalCommands(top);
        addMcpCommand(top);
        addImportCommand(top);
        addDemoCommand(top);
        addDoctorCommand(top);
        addDaemonCommands(top);
    });
}
