#include "core/isolation/keeper/keeper.h"

#include <unistd.h>

int main()
{
    // Without the destructors of statics, since a lookup may still be under way.
    ::_exit(paddock::keeper::runKeeper());
}
