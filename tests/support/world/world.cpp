#include "tests/support/world/world.h"

#include "core/base/confined/worker.h"
#include "core/base/sys/files.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

#include <arpa/inet.h>
#include <csignal>
#include <grp.h>
#include <linux/capability.h>
#include <net/if.h>
#include <sched.h>
#include <span>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::test {
namespace {

constexpr uid_t testerId = 4242;
/// Real agents are tested against mocks at their providers' own names.
constexpr const char* providersNames = " api.anthropic.com platform.claude.com api.openai.com "
                                       "auth.openai.com chatgpt.com generativelanguage.googleapis.com\n";

std::string& binFolder()
{
    static const char* const other = std::getenv("PADDOCK_TEST_PROGRAMS");
    static std::string folder = other ? other : PADDOCK_BIN_DIR;
    return folder;
}

void bindOver(const std::string& source, const std::string& target)
{
    must(check(::mount(source.c_str(), target.c_str(), nullptr, MS_BIND, nullptr), "mounting", target));
}

void setUpLoopback()
{
    const auto socket = must(sys::ownFd(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "making a socket"));
    ifreq request{};
    std::string_view("lo").copy(request.ifr_name, IFNAMSIZ);
    request.ifr_flags = IFF_UP;
    must(check(::ioctl(socket.get(), SIOCSIFFLAGS, &request), "bringing up lo"));
    for (const auto& [alias, address] : {std::pair{"lo:1", publicAddress}, std::pair{"lo:2", lanAddress}}) {
        std::string_view(alias).copy(request.ifr_name, IFNAMSIZ);
        auto* inet = reinterpret_cast<sockaddr_in*>(&request.ifr_addr);
        *inet = {.sin_family = AF_INET, .sin_addr = {::inet_addr(address)}};
        must(check(::ioctl(socket.get(), SIOCSIFADDR, &request), "adding", address));
    }
    must(sys::writeFileAt(AT_FDCWD, "/proc/sys/net/ipv4/ip_unprivileged_port_start", "0"));
}

bool wantsRoot()
{
    return std::getenv("PADDOCK_TEST_AS_ROOT") != nullptr;
}

void unshareAll()
{
    const auto uid = std::to_string(::getuid());
    const auto gid = std::to_string(::getgid());
    if (::getuid() != 0) {
        must(check(::unshare(CLONE_NEWUSER), "making a user namespace"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", (wantsRoot() ? "0" : uid) + " " + uid + " 1"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", (wantsRoot() ? "0" : gid) + " " + gid + " 1"));
    }
    must(check(::unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID), "making the test world"));
    must(check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "making mounts private"));
}

void furnish(const TempFolder& top)
{
    must(
        check(::mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr), "mounting /proc"));
    setUpLoopback();
    bindOver(top.write("hosts", std::string("127.0.0.1 localhost loopback.example.test\n::1 localhost\n") +
                                    publicAddress +
                                    " docs.example.test api.example.test other.example.test\n" + lanAddress +
                                    " intranet.example.test\n" + publicAddress + providersNames),
             "/etc/hosts");
    if (sys::exists("/etc/resolv.conf"))
        bindOver(top.write("resolv.conf", "nameserver 127.0.0.1\n"), "/etc/resolv.conf");

    // The machine's ids would be of no use in here. Tests may rewrite these.
    const bool lendsIds = std::getenv("PADDOCK_TEST_SUBORDINATE_IDS") != nullptr;
    for (const std::string name : {"subuid", "subgid"})
        if (sys::exists("/etc/" + name))
            bindOver(top.write(name, lendsIds ? "tester:700000:65536\n" : "", 0666), "/etc/" + name);

    // The checkout may be in a folder that only root can enter.
    if (sys::exists(binFolder()))
        bindOver(binFolder(), top.mkdir("bin"));
    binFolder() = top.path("bin");
    confined::findProgramsIn(binFolder());

    ::setenv("TMPDIR", top.mkdir("tmp").c_str(), 1);
    ::setenv("HOME", top.mkdir("home").c_str(), 1);
    ::setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1);
    for (const char* name :
         {"PADDOCK_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME",
          "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "http_proxy",
          "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"})
        ::unsetenv(name);
    must(check(::chdir(top.path("tmp").c_str()), "entering the test world"));
}

void becomeTester(const TempFolder& top)
{
    const auto id = std::to_string(testerId);
    bindOver(top.write("passwd", must(sys::readFile("/etc/passwd")) + "tester:x:" + id + ":" + id +
                                     ":Tester:" + top.path("home") + ":/bin/bash\n"),
             "/etc/passwd");
    bindOver(top.write("group", must(sys::readFile("/etc/group")) + "tester:x:" + id + ":\n"), "/etc/group");
    must(check(::chmod(top.path().c_str(), 0755), "opening the test world"));
    for (const char* name : {"tmp", "home"})
        must(check(::chown(top.path(name).c_str(), testerId, testerId), "handing over", name));
    must(check(::setgroups(0, nullptr), "dropping groups"));
    must(check(::setgid(testerId), "changing group"));
    must(check(::setuid(testerId), "changing user"));
    ::prctl(PR_SET_DUMPABLE, 1);
    ::setenv("USER", "tester", 1);
    ::setenv("LOGNAME", "tester", 1);
}

void dropCapabilities()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[2]{};
    must(check(::syscall(SYS_capset, &header, none), "dropping capabilities"));
}

/// Reaps children until `child` ends, and returns its status.
int reapUntil(pid_t child)
{
    int status = 0;
    for (pid_t ended = 0; ended != child;) {
        ended = ::wait(&status);
        if (ended < 0 && errno != EINTR)
            return 1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace

void enterWorld(int argc, char** argv)
{
    for (const std::string_view argument : std::span(argv, argc))
        if (argument == "--gtest_list_tests")
            return;
    ::umask(022);

    // This process stays outside to clean up. Its child makes the namespaces, whose init starts the tests.
    static const TempFolder* const top = new TempFolder;
    const bool root = ::getuid() == 0;
    if (const pid_t maker = ::fork()) {
        ::signal(SIGINT, SIG_IGN);
        const int status = reapUntil(maker);
        delete top;
        ::_exit(status);
    }
    unshareAll();
    for (int generation = 0; generation < 2; ++generation) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (const pid_t child = ::fork())
            ::_exit(reapUntil(child));
    }

    furnish(*top);
    if (!wantsRoot())
        root ? becomeTester(*top) : dropCapabilities();
}

std::string program(const std::string& name)
{
    return sys::joinPath(binFolder(), name);
}

} // namespace paddock::test
