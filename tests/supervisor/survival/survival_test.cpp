#include "tests/supervisor/survival/survival_test.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <csignal>
#include <poll.h>

namespace paddock::test {
namespace {

constexpr const char* steppingServer = R"(
import os, time

def wait(word):
    while not os.path.exists(RELEASED + "/" + word):
        time.sleep(0.01)

def download():
    for number in range(400000):
        if number == 200000:
            wait("rest")
        if number % 1000 == 0:
            yield "".join(f"{line + 1}\n" for line in range(number, number + 1000))

def handle(request):
    if request.path.startswith("/await/"):
        wait(request.path[7:])
    return request.path == "/download" and request.stream(download())
)";

constexpr const char* steppingShell = "tell() { curl -s docs.example.test/told/$1 >/dev/null; }\n"
                                      "await() { curl -s docs.example.test/await/$1 >/dev/null; }\n";

} // namespace

Survival::Survival() : server("RELEASED = '" + home.path("released") + "'" + steppingServer)
{
    environment["REAL_TOKEN"] = realKey;
    setPolicy("");
}

void Survival::setPolicy(const std::string& toml) const
{
    paddockHome.write("config/paddock.toml", "[network]\nallow = ['docs.example.test']\nca_file = '" +
                                                 server.caFile() + "'\n" + toml);
}

Words Survival::running(const std::string& script, const Words& options, const std::string& name)
{
    Words arguments{"run", "--name", name};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), {"--", "bash", "-c", steppingShell + script});
    return arguments;
}

void Survival::launch(const std::string& script, Words options, const std::string& name) const
{
    options.emplace_back("--detach");
    succeed(running("tell " + name + '\n' + script, options, name));
    if (!heard(name))
        throw std::runtime_error(name + " never began");
}

bool Survival::hasHeard(const std::string& word) const
{
    return std::ranges::any_of(server.requests(),
                               [&](const Json& request) { return request["path"] == "/told/" + word; });
}

bool Survival::heard(const std::string& word) const
{
    return eventually([&] { return hasHeard(word); });
}

Json Survival::ended(const std::string& name) const
{
    Json entry;
    if (!eventually([&] {
            entry = listed(name);
            return entry["state"] == "stopped" || entry["state"] == "interrupted";
        }))
        throw std::runtime_error("it has not ended: " + entry.dump());
    return entry;
}

std::string Survival::written(const std::string& file) const
{
    return outside("find $PADDOCK_HOME/state -type f -name " + file + " -exec cat {} +").out;
}

pid_t Survival::daemonPid() const
{
    const auto socket = must(sys::connectUnix(paddockHome.path("state/run/api.sock")));
    return must(sys::peerCredentials(socket.get())).pid;
}

bool Survival::hasDaemon() const
{
    return sys::connectUnix(paddockHome.path("state/run/api.sock")).has_value();
}

void Survival::killProcess(pid_t pid)
{
    const auto process = must(sys::openPidFd(pid));
    must(sys::signalPidFd(process.get(), SIGKILL));
    if (!sys::waitFor(process.get(), POLLIN, 30000))
        throw std::runtime_error("a killed process stays");
}

pid_t Survival::parentOf(pid_t pid)
{
    const auto status = must(sys::readFile("/proc/" + std::to_string(pid) + "/status"));
    return std::stoi(status.substr(status.find("PPid:") + 5));
}

Words Survival::ownProcesses()
{
    Words found;
    for (const auto& entry : must(sys::listFolder(must(sys::openFolder("/proc")).get()))) {
        const std::string stat = sys::readFile("/proc/" + entry.name + "/stat").value_or("");
        if ((stat.contains(" (paddock") || stat.contains(" (sleep)")) && !stat.contains(") Z "))
            found.push_back(stat.substr(0, stat.find(')') + 1));
    }
    return found;
}

void Succession::replaceDaemon() const
{
    const pid_t before = daemonPid();
    if (GetParam() == "kill")
        return killProcess(before);
    succeed({"daemon", "restart"});
    EXPECT_NE(daemonPid(), before);
}

INSTANTIATE_TEST_SUITE_P(By, Succession, testing::Values("kill", "restart"),
                         [](const auto& instance) { return instance.param; });

} // namespace paddock::test
