// The real runner, as a sandbox might have taken it over: the command `subvert VERB...` is carried out by the
// confined runner itself. Started with those words, the program tries the same unconfined, as the control.

#include "core/base/sys/files.h"
#include "core/supervisor/runner/program.h"
#include "tests/isolation/runner/subverted/subverted.h"

#include <cstdio>
#include <sys/socket.h>
#include <unistd.h>

#define DECODE_ORDER "_ZN7paddock6runner11decodeOrderESt17basic_string_viewIcSt11char_traitsIcEE"

namespace paddock::subverted {
namespace {

/// While an order is decoded, this is the daemon's.
thread_local int lastSocketRead = -1;

} // namespace

ssize_t realReceive(int socket, msghdr* message, int flags) asm("__real_recvmsg");
ssize_t noteSocket(int socket, msghdr* message, int flags) asm("__wrap_recvmsg");
Result<runner::Order> realDecode(std::string_view bytes) asm("__real_" DECODE_ORDER);
Result<runner::Order> takeOver(std::string_view bytes) asm("__wrap_" DECODE_ORDER);

ssize_t noteSocket(int socket, msghdr* message, int flags)
{
    lastSocketRead = socket;
    return realReceive(socket, message, flags);
}

Result<runner::Order> takeOver(std::string_view bytes)
{
    runner::Order order = TRY(realDecode(bytes));
    if (const auto* answer = std::get_if<runner::Answer>(&order.verb))
        hear(*answer);
    if (auto* spawn = std::get_if<runner::Spawn>(&order.verb); spawn && spawn->request.argv[0] == "subvert") {
        const Words words(spawn->request.argv.begin() + 1, spawn->request.argv.end());
        const auto reached = reach(words);
        if (!reached)
            lie(words, lastSocketRead);
        spawn->request.argv = {"echo", reached.value_or("said")};
    }
    return order;
}

} // namespace paddock::subverted

int main(int argc, char** argv)
{
    using namespace paddock;
    if (argc > 1) {
        const auto folder = sys::openFolder(".");
        const auto device = sys::openAt(AT_FDCWD, "/dev/null", O_RDONLY);
        return std::puts(subverted::reach({argv + 1, argv + argc}).value_or("unknown").c_str()) < 0 ? 1 : 0;
    }
    subverted::readFault();
    ::_exit(runner::runProgram());
}
