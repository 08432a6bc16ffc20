#include "core/supervisor/sandboxes/git_remotes.h"

#include "core/base/sys/files.h"

namespace paddock::supervisor {

std::vector<remotes::Remote> remotesOfSandbox(const std::string& state, const Spec& spec,
                                              const sys::Caller& caller)
{
    auto projects = spec.with;
    projects.insert(projects.begin(), spec.project);
    auto environment = caller.environment;
    environment["HOME"] = caller.home();
    auto all = remotes::remotesOf(projects, environment);
    // Sandboxes write there, as into a volume.
    std::erase_if(all, [&](const remotes::Remote& remote) {
        return !remote.localPath.empty() &&
               sys::isWithin(sys::realPath(remote.localPath).value_or(remote.localPath),
                             sys::realPath(state).value_or(state));
    });
    return all;
}

} // namespace paddock::supervisor
