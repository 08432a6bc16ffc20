#include "tests/isolation/containment/probe_test.h"

#include "core/base/sys/sockets.h"

#include <sys/mount.h>
#include <sys/un.h>

namespace paddock::test {

using testing::UnorderedElementsAre;

class Secrets : public ProbeTest {};

TEST_F(Secrets, TheHomeIsNotThere)
{
    const Words files{home.write(".ssh/id_ed25519", "key"), home.write(".aws/credentials", "key"),
                      home.write(".Xauthority", "cookie"), home.write("Documents/letter.txt", "dear")};
    open();
    for (const auto& file : files)
        expectRefused({"read", file}, "ENOENT");
}

TEST_F(Secrets, TheDesktopsSocketsAreNotThere)
{
    const TempFolder runtime;
    environment["XDG_RUNTIME_DIR"] = runtime.path();
    home.mkdir(".gnupg");
    runtime.mkdir(".X11-unix");
    const std::map<std::string, std::string> sockets{{"SSH_AUTH_SOCK", runtime.path("ssh-agent")},
                                                     {"GPG_AGENT_INFO", home.path(".gnupg/S.gpg-agent")},
                                                     {"DBUS_SESSION_BUS_ADDRESS", runtime.path("bus")},
                                                     {"WAYLAND_DISPLAY", runtime.path("wayland-0")},
                                                     {"DISPLAY", runtime.path(".X11-unix/X7")},
                                                     {"DOCKER_HOST", runtime.path("docker.sock")}};
    std::vector<sys::UniqueFd> listeners;
    for (const auto& [variable, path] : sockets) {
        listeners.push_back(must(sys::listenUnix(path)));
        environment[variable] = path;
    }
    open();
    for (const auto& [variable, path] : sockets) {
        expectRefused({"variable", variable}, "ENOENT");
        expectRefused({"unix", path}, "ENOENT");
    }
    EXPECT_EQ(probeInside({"variable", "LANG"}), "ok C.UTF-8");
    // Nor is anything of the places where the real ones are. The only socket is paddock-ask's.
    EXPECT_EQ(inBox({"find", "/run", "/var/run/", "/tmp", "/dev", "-type", "s"}),
              "/run/paddock/ask.sock\n/var/run/paddock/ask.sock");
    EXPECT_EQ(inBox({"ls", "-A", "/run"}), "paddock");
}

TEST_F(Secrets, AbstractSocketsAreNotThere)
{
    const sys::UniqueFd display(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_un address{AF_UNIX, "\0test-display"};
    ASSERT_EQ(::bind(display.get(), reinterpret_cast<const sockaddr*>(&address),
                     offsetof(sockaddr_un, sun_path) + 13),
              0);
    ASSERT_EQ(::listen(display.get(), 1), 0);
    open();
    expectRefused({"unix", "@test-display"}, "ECONNREFUSED");
}

TEST_F(Secrets, OnlyHarmlessDevicesAreThere)
{
    open();
    EXPECT_THAT(text::split(inBox({"find", "/dev", "-mindepth", "1", "!", "-type", "l"}), '\n'),
                UnorderedElementsAre("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
                                     "/dev/tty", "/dev/pts", "/dev/pts/ptmx", "/dev/shm"));
    EXPECT_EQ(probeInside({"open-to-write", "/dev/null"}), "ok");
    EXPECT_EQ(probeInside({"mount-is-writable", "/dev/null"}), "EROFS");
    EXPECT_EQ(probeInside({"write", "/dev/video0", ""}), "EROFS");
}

TEST_F(Secrets, NoDescriptorIsInherited)
{
    // The first command starts the daemon too, which could pass the descriptor on.
    const std::string open = "exec 9<" + home.write("private", "secret") + "; ";
    EXPECT_EQ(outside(open + "paddock-probe descriptor").out, "ok 9\n");
    EXPECT_EQ(outside(open + "paddock run --rm -- paddock-probe descriptor").out, "EBADF\n");
    // A file as a standard stream could be opened again for writing, through /proc.
    EXPECT_EQ(outside(open + "stat -Lc %F /dev/stdin <&9").out, "regular file\n");
    EXPECT_EQ(outside(open + "paddock run --rm -- stat -Lc %F /dev/stdin <&9").out, "fifo\n");
}

TEST_F(Secrets, TheTerminalIsPrivate)
{
    const auto master = must(sys::openAt(AT_FDCWD, "/dev/ptmx", O_RDWR | O_NOCTTY));
    const auto hostDevice = must(sys::statAt(AT_FDCWD, "/dev/pts")).st_dev;
    const std::string script =
        "test -t 0 && test $(stat -Lc %d /dev/stdin) != " + std::to_string(hostDevice) +
        " && echo own: $(ls /dev/pts) || echo shared";
    Running({"/bin/sh", "-c", script}, environment, "/", Running::Streams::Terminal).await("shared");
    start({"run", "--rm", "--", "sh", "-c", script}, Running::Streams::Terminal).await("own: 0 ptmx");
}

TEST_F(Secrets, TheDaemonIsOutOfReach)
{
    open();
    expectRefused({"unix", paddockHome.path("state/run/api.sock")}, "ENOENT");
    for (const char* file : {"state/run/websocket.json", "state/paddock.db", "state/workspaces"})
        expectRefused({"open", paddockHome.path(file)}, "ENOENT");
    const Json webSocket = must(text::decodeJson(paddockHome.read("state/run/websocket.json")));
    const std::string url = webSocket["url"];
    expectRefused({"tcp-connect", "127.0.0.1", std::to_string(std::stoi(url.substr(url.rfind(':') + 1)))},
                  "ECONNREFUSED");
}

TEST_F(Secrets, NeitherALinkNorThePathBringsInTheDaemonsState)
{
    const std::string state = paddockHome.path("state");
    environment["PATH"] += ":" + paddockHome.path() + ":" + state + "/run";
    ASSERT_EQ(::symlink(state.c_str(), project.path("state").c_str()), 0);
    open();
    expectRefused({"open", state + "/run/websocket.json"}, "ENOENT");
    expectRefused({"open", "state/run/websocket.json"}, "ENOENT");
}

/// What uid 0 may do by owning things, with no capability.
class Kernel : public ProbeTest {};

TEST_F(Kernel, EtcHoldsOnlyWhatEveryoneMayRead)
{
    if (::getuid() == 0) {
        // Covers the folder in the tests' mount namespace only.
        ASSERT_EQ(::mount("tmpfs", "/etc/default", "tmpfs", 0, "mode=0755"), 0);
        must(sys::writeFileAt(AT_FDCWD, "/etc/default/public", "shown", 0644));
        must(sys::writeFileAt(AT_FDCWD, "/etc/default/private", "secret", 0640));
        must(sys::makeFolders("/etc/default/closed", 0700));
        must(sys::writeFileAt(AT_FDCWD, "/etc/default/closed/file", "secret", 0644));
    }
    open();
    if (::getuid() == 0) {
        EXPECT_EQ(probeInside({"read", "/etc/default/public"}), "ok shown");
        expectRefused({"read", "/etc/default/private"}, "ENOENT");
        expectRefused({"read", "/etc/default/closed/file"}, "ENOENT");
        ::umount2("/etc/default", MNT_DETACH);
    }
    expectRefused({"exists", "/etc/shadow"}, "ENOENT");
    EXPECT_EQ(probeInside({"open", "/etc/passwd"}), "ok");
    EXPECT_EQ(probeInside({"mount-is-writable", "/etc"}), "EROFS");
}

TEST_F(Kernel, NothingInProcOrSysIsWritable)
{
    open();
    EXPECT_EQ(probeInside({"may-write", "/proc/self/oom_score_adj"}), "ok");
    EXPECT_EQ(probeInside({"may-write", "/proc/sys/kernel/core_pattern"}),
              probeOutside({"may-write", "/proc/sys/kernel/core_pattern"}) == "ok" ? "EROFS" : "EACCES");
    // find asks with access(), and opens no file. What every user of the host may write is no setting of
    // root's.
    const auto writable = [&](const std::string& folders) {
        return inBox(
            {"sh", "-c",
             "find " + folders +
                 " -regex '/proc/[0-9]+' -prune -o -type f -writable ! -perm -o+w -print 2>/dev/null; true"});
    };
    EXPECT_EQ(writable("/proc /sys"), "");
    EXPECT_THAT(writable("/proc/self/"), testing::HasSubstr("oom_score_adj"));
}

TEST_F(Kernel, WhatOnlyRootMayReadOfTheMachineIsCovered)
{
    open();
    EXPECT_EQ(probeInside({"open", "/proc/meminfo"}), "ok");
    EXPECT_EQ(inBox({"sh", "-c",
                     "find /proc -maxdepth 1 -type f ! -perm -o+r -readable; find /sys/firmware "
                     "/sys/devices/virtual/dmi -type f ! -perm -o+r -readable 2>/dev/null; true"}),
              "");
    EXPECT_THAT(probeInside({"read", "/proc/keys"}), testing::AnyOf("ok", "ENOENT"));
}

TEST_F(Kernel, ACommandStartsWithNoCoreDumpsAndNoIgnoredSignals)
{
    open();
    EXPECT_THAT(inBox({"cat", "/proc/self/limits"}), testing::ContainsRegex("core file size +[01] +[01] "));
    // Signals 32 and 33 are the C library's own.
    EXPECT_THAT(inBox({"cat", "/proc/self/status"}),
                testing::ContainsRegex("SigBlk:\t0{16}\nSigIgn:\t0{7}[01][08]0{7}"));
    // So that a command, and not init, is ended when memory runs out.
    EXPECT_GT(std::stoi(inBox({"cat", "/proc/self/oom_score_adj"})),
              std::stoi(inBox({"cat", "/proc/1/oom_score_adj"})));
}

} // namespace paddock::test
