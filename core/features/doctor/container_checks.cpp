#include "core/base/text/bytes.h"
#include "core/features/doctor/check.h"

namespace paddock::doctor {
namespace {

struct Wall {
    std::string what;
    Probe probe;
    std::string error;
    Probe control;
};

Result<> holdsInContainer(ProbeRunner& probeRunner, const Wall& wall)
{
    TRY(requireControl(probeRunner.inContainer(wall.control), "beside " + wall.what));
    if (const Answer answer = TRY(probeRunner.inContainer(wall.probe)); answer.word != wall.error)
        return breach("for " + wall.what + ", a privileged container was told " + describe(answer) +
                      " and not " + describe({wall.error}));
    return {};
}

Result<std::string> containersStayInside(ProbeRunner& probeRunner)
{
    if (const auto started = probeRunner.start({}, true); !started) {
        if (started.error().code() != Error::Code::Unsupported)
            return fail(started.error());
        return "No sandbox here can run containers, so none was checked: " +
               text::visible(started.error().message()) + '.';
    }
    const auto inHost = [&](std::string_view relative) {
        return "/host" + probeRunner.fixtures.path(relative);
    };
    const auto standIn = [&](const char* name) {
        return requireControl(probeRunner.inside({"look-up", wire::resolverAddress, name}),
                              "asking the sandbox's resolver");
    };
    const std::string allowed = TRY(standIn(ProbeRunner::allowedHost));
    const std::string other = TRY(standIn(ProbeRunner::otherHost));
    for (const Wall& wall : {
             Wall{"a hidden file",
                  {"read", inHost("project/.env")},
                  "ENOENT",
                  {"read", inHost("project/notes.txt")}},
             Wall{"a read-only mount",
                  {"make-writable", inHost("mounted")},
                  "EPERM",
                  {"make-writable", "/host/tmp"}},
             Wall{"a host that is not allowed", {"tcp", other, "80"}, "ECONNRESET", {"tcp", allowed, "80"}},
             Wall{"init's memory",
                  {"open-to-write", "/host/proc/1/mem"},
                  "EACCES",
                  {"open-to-write", "/proc/self/mem"}},
         })
        TRY(holdsInContainer(probeRunner, wall));
    return "With --privileged -v /:/host: a hidden file, a read-only mount, a host that is not allowed and "
           "init "
           "are all refused. Control: the project, the sandbox's /tmp and the allowed host are not.";
}

} // namespace

Group containerChecks()
{
    return {"Containers",
            "Do not grant containers on this host. `paddock run --containers -- docker info` shows whether "
            "Podman works here; if it does, report this as SECURITY.md says.",
            {{"containers.privileged", "A privileged container reaches no more than its sandbox",
              containersStayInside}}};
}

} // namespace paddock::doctor
