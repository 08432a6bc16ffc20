#include "core/supervisor/runner/program.h"

#include <unistd.h>

int main()
{
    // Without the handlers of exit(), which a confined process cannot count on.
    ::_exit(paddock::runner::runProgram());
}
