#include "core/supervisor/lifecycle/container_files.h"

#include "core/base/text/bytes.h"
#include "core/isolation/namespaces/owners.h"

#include <QtGlobal>

namespace paddock::supervisor {

void takeContainersFiles(Files& files)
{
    if (const auto workspace = files.workspace())
        if (const auto taken = boot::takeFromContainers(**workspace); !taken)
            qWarning("%s", text::visible(taken.error().during("taking containers' files").message()).c_str());
}

} // namespace paddock::supervisor
