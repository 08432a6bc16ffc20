#include "app/init/ask.h"
#include "app/init/init.h"
#include "core/isolation/wire/ask_frames.h"

#include <cstdio>
#include <unistd.h>

int main(int argc, char** argv)
{
    if (argc > 0 && std::string_view(argv[0]).ends_with(paddock::wire::ask::programName))
        return paddock::init::runAsk({argv + 1, argv + argc});
    if (::getpid() != 1) {
        std::fputs("paddock-init is the first process of a sandbox. Start one with `paddock run`.\n", stderr);
        return 2;
    }
    return paddock::init::runInit() ? 0 : 1;
}
