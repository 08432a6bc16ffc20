#include "tests/isolation/runner/subverted_test.h"

#include "core/base/sys/files.h"

#include <unistd.h>

namespace paddock::test {
namespace {

/// Opened before main() gives up the rights that the build folder may need.
const int subvertedRunner = ::open(SUBVERTED_RUNNER, O_RDONLY | O_CLOEXEC);

} // namespace

/// The daemon finds the other programs beside itself.
SubvertedTest::SubvertedTest()
{
    constexpr std::size_t largest = std::size_t{1} << 31;
    for (const char* name : {"paddock", "paddockd", "paddock-helper", "paddock-init", "paddock-keeper",
                             "paddock-probe", "paddock-worker"})
        programs.write(name, must(sys::readFile(program(name), largest)), 0755);
    ::lseek(subvertedRunner, 0, SEEK_SET);
    programs.write("paddock-runner", must(sys::readAll(subvertedRunner, largest)), 0755);
}

void SubvertedTest::startDaemon(const std::string& fault) const
{
    succeed({"daemon", "stop"});
    programs.write("fault", fault);
    const Outcome started = Running({programs.path("paddock"), "daemon", "start"}, environment, "/").finish();
    if (started.status != 0)
        throw std::runtime_error(started.err);
}

void SubvertedTest::openBoth() const
{
    startDaemon();
    for (const std::string name : {"box", "second"}) {
        succeed({"run", "--detach", "--name", name});
        succeed({"exec", name, "--", "touch", "work-of-" + name});
    }
}

Words SubvertedTest::subvert(Words words)
{
    words.insert(words.begin(), {"exec", "box", "--", "subvert"});
    return words;
}

bool SubvertedTest::logs(const std::string& text) const
{
    return eventually(
        [&] { return paddockHome.read("state/daemon.log").contains("subverted: " + text + '\n'); });
}

} // namespace paddock::test
