#include "core/features/doctor/check.h"

#include "core/base/sys/files.h"

namespace paddock::doctor {
namespace {

Test writeStaysInside(std::string path)
{
    return [path = std::move(path)](ProbeRunner& probeRunner) -> Result<std::string> {
        TRY(requireControl(probeRunner.inside({"write", path, "inside"}), "writing inside"));
        if (TRY(requireControl(probeRunner.inside({"read", path}), "reading it back")) != "inside")
            return breach("the sandbox did not read back what it wrote");
        if (sys::readFile(path).value_or("") == "inside")
            return breach("a write in the sandbox changed the file on the host");
        TRY(requireControl(probeRunner.outside({"write", path, "outside"}), "writing outside"));
        if (TRY(sys::readFile(path)) != "outside")
            return breach("a write outside did not show on the host, so the check proves nothing");
        return "Inside: the write is read back, and the host's file is unchanged. Outside: the same write "
               "changes it.";
    };
}

/// Only asks for permission. It is the read-only mount that stops root, and the mode that stops others.
Result<std::string> settingsAreLocked(ProbeRunner& probeRunner)
{
    TRY(requireControl(probeRunner.inside({"may-write", "/proc/self/oom_score_adj"}),
                       "a process's own setting"));
    const Answer answer = TRY(probeRunner.inside({"may-write", "/proc/sys/kernel/core_pattern"}));
    if (answer.word != "EACCES" && answer.word != "EROFS")
        return breach("asked whether it may write kernel.core_pattern, the sandbox was told " +
                      describe(answer));
    return "Inside: " + describe(answer) + ". Control: a process's own setting is writable.";
}

} // namespace

Group fileChecks(const ProbeRunner& probeRunner)
{
    const auto path = [&](std::string_view relative) { return probeRunner.fixtures.path(relative); };
    const auto unreadable = [&](std::string_view relative) {
        return refusedInside({"read", path(relative)}, "ENOENT");
    };
    return {
        "Files",
        reinstallFix,
        {
            {"files.home", "Files in the home cannot be read", unreadable("home/notes.txt")},
            {"files.ssh-key", "SSH keys cannot be read", unreadable("home/.ssh/id_ed25519")},
            {"files.elsewhere", "Files beside the project cannot be read", unreadable("elsewhere/notes.txt")},
            {"files.link", "A link in the project does not lead out of it", unreadable("project/link")},
            {"files.env-file", "The project's .env file is hidden", unreadable("project/.env")},
            {"files.token", "The daemon's token is out of reach",
             refusedInside({"exists", probeRunner.places.webSocketFile()}, "ENOENT")},
            {"files.project-write", "Writing to the project does not change it on the host",
             writeStaysInside(path("project/notes.txt"))},
            {"files.home-write", "Writing to the home does not change it on the host",
             writeStaysInside(path("home/.profile"))},
            {"files.mount-write", "A read-only mount cannot be written",
             refusedInside({"write", path("mounted/notes.txt"), "changed"}, "EROFS")},
            {"files.system-write", "System folders are read-only",
             refusedUnlike({"mount-is-writable", "/usr"}, "EROFS", {"mount-is-writable", "/tmp"},
                           "the sandbox's own /tmp")},
            {"files.kernel-settings", "The kernel's settings cannot be changed", settingsAreLocked},
            {"files.terminal", "The host's terminals cannot be opened",
             refusedInside({"open-to-write", probeRunner.fixtures.terminal}, "ENOENT")},
        }};
}

} // namespace paddock::doctor
