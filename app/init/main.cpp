#include "app/init/init.h"

#include <cstdio>
#include <unistd.h>

int main()
{
    if (::getpid() != 1) {
        std::fputs("paddock-init is the first process of a sandbox. Start one with `paddock run`.\n", stderr);
        return 2;
    }
    return paddock::init::runInit() ? 0 : 1;
}
