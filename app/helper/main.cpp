#include "core/isolation/helper/helper.h"

#include <cstdio>
#include <unistd.h>

int main(int argc, char** argv)
{
    using namespace paddock;
    const std::string_view mode = argc == 2 ? argv[1] : "";
    if (mode != "--rootless" && mode != "--service") {
        std::fputs("paddock-helper applies a sandbox's isolation. It is started by paddockd or by systemd.\n",
                   stderr);
        return 2;
    }
    // systemd passes the connection as descriptor 3 too. It moves up, since init's channel goes there.
    sys::UniqueFd socket(sys::duplicate(wire::channelFd).value_or(sys::UniqueFd()).release());
    ::dup2(STDIN_FILENO, wire::channelFd);
    return isolation::runHelper(
        std::move(socket),
        mode == "--service" ? isolation::Privilege::SystemService : isolation::Privilege::Rootless, {});
}
