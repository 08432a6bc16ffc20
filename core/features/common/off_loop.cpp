#include "core/features/common/off_loop.h"

#include "core/features/common/values.h"
#include "core/files/workspace/project.h"

namespace paddock::features {

Result<std::string> findProjectOf(const api::Context& caller)
{
    const auto checked = TRY(callerOf(caller));
    return workspace::findProject(checked.folder, checked.home());
}

} // namespace paddock::features
