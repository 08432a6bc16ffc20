// Parses what a sandbox wrote, for the daemon. See docs/internals/workers.md.
#include "core/files/package_parsers/parsers.h"
#include "core/files/parsers/parsers.h"
#include "core/setup/parsers/parsers.h"

int main()
{
    using namespace paddock;
    auto handlers = parsers::fileHandlers();
    handlers.merge(parsers::settingsHandlers());
    handlers.merge(parsers::packageHandlers());
    confined::serve(handlers);
}
