#pragma once

#include "core/base/serving/serve.h"
#include "core/files/git/package_jobs.h"

/// Carries out the jobs of core/files/git/package_jobs.h. Only paddock-worker links this.
namespace paddock::parsers {

Result<locks::Summary> compareLocks(const jobs::CompareLocks& job);
jobs::ReadInstallSteps::Reply readInstallSteps(const jobs::ReadInstallSteps& job);

inline confined::Handlers packageHandlers()
{
    return {confined::handler(compareLocks), confined::handler(readInstallSteps)};
}

} // namespace paddock::parsers
