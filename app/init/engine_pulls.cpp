#include "app/init/engine_pulls.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/isolation/wire/containers.h"

#include <csignal>
#include <cstdlib>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::init {
namespace {

std::string parameterOf(std::string_view path, const std::string& name)
{
    auto at = path.find('?' + name + '=');
    if (at == std::string_view::npos)
        at = path.find('&' + name + '=');
    if (at == std::string_view::npos)
        return {};
    std::string value;
    for (at += name.size() + 2; at < path.size() && path[at] != '&'; ++at) {
        if (path[at] != '%') {
            value += path[at];
            continue;
        }
        value += static_cast<char>(std::strtol(std::string(path.substr(at + 1, 2)).c_str(), nullptr, 16));
        at += 2;
    }
    return value;
}

} // namespace

std::string imagePulledBy(std::string_view path)
{
    if (path.starts_with("/libpod/images/pull?"))
        return parameterOf(path, "arch").empty() && parameterOf(path, "policy") != "never"
                   ? parameterOf(path, "reference")
                   : "";
    if (!path.starts_with("/images/create?") || !parameterOf(path, "platform").empty())
        return {};
    std::string image = parameterOf(path, "fromImage");
    const std::string tag = parameterOf(path, "tag");
    if (image.empty() || tag.empty() || sys::baseName(image).contains(':'))
        return image;
    return image + (tag.contains(':') ? '@' : ':') + tag;
}

bool runLayersScript(int podman, std::vector<std::string> arguments)
{
    arguments.insert(arguments.begin(), wire::layersScript);
    const pid_t script = ::fork();
    if (script == 0) {
        ::signal(SIGPIPE, SIG_DFL);
        if (::setns(podman, CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
            ::close_range(STDERR_FILENO + 1, ~0U, 0) == 0)
            ::execve(wire::layersScript, sys::pointersTo(arguments).data(), sys::pointersTo({}).data());
        ::_exit(1);
    }
    int status = -1;
    return script > 0 && sys::retry([&] { return ::waitpid(script, &status, 0); }) == script && status == 0;
}

} // namespace paddock::init
