#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"

namespace paddock::test {
namespace {

using testing::HasSubstr;

class LargeMessages : public CliTest {
protected:
    /// The daemon's reply to the bytes of a Python expression, in which N is nearly the largest size.
    std::string replyTo(const std::string& bytes) const
    {
        const std::string script = home.write("send.py", R"(
import os, socket
N = 15 << 20
def call(method, params): return b'{"jsonrpc":"2.0","id":1,"method":"%b","params":%b}' % (method, params)
line = socket.socket(socket.AF_UNIX)
os.chdir(os.environ["PADDOCK_HOME"])
line.connect(next(folder + "/api.sock" for folder, _, files in os.walk(".") if "api.sock" in files))
line.sendall()" + bytes + R"( + b"\n")
print(line.makefile().readline()[:300])
)");
        return outside("python3 " + script).out;
    }

    /// Sanitizers keep what was freed, so there it tells nothing.
    void expectModestPeak() const
    {
        const std::string folder = "/proc/" + json({"daemon", "status", "--json"})["pid"].dump();
        const std::string status = must(sys::readFile(folder + "/status"));
        const bool isSanitized = std::stoull(status.substr(status.find("VmPeak:") + 7)) > 1ULL << 30;
        EXPECT_LT(std::stoul(status.substr(status.find("VmHWM:") + 6)), isSanitized ? 4'000'000U : 200'000U);
    }
};

TEST_F(LargeMessages, FromAClientAreRefusedWithoutBeingBuilt)
{
    succeed({"daemon", "start"});
    for (const auto& [bytes, reply] : std::vector<std::pair<std::string, std::string>>{
             {R"(b"[" * N)", "nested more than 64"},
             {R"(b'{"a":' * (N // 5))", "nested more than 64"},
             {R"(b"[" + b"0," * (N // 2) + b"0]")", "too many values"},
             {R"(b"[" + b"{}," * (N // 3) + b"0]")", "too many values"},
             {R"(b"{" + b"".join(b'"%x":[],' % n for n in range(N // 12)) + b'"":0}')", "too many values"},
             {R"(b"\t" * N + b"x")", "too many values"},
             {R"(b'"' + b"a" * N)", "not valid JSON"},
             {R"(call(b"sandbox.stop", b'{"sandbox":"%b"}' % (b"\x7f" * N)))", "not plain ASCII"},
             {R"(call(b"sandbox.stop", b'{"sandbox":"%b"}' % (b"a" * N)))", "error"},
             {R"(call(b"rpc.cancel", b'{"id":[%b0]}' % (b'"src/some/file.c",' * 200000)))", "result"}}) {
        SCOPED_TRACE(bytes);
        EXPECT_THAT(replyTo(bytes), HasSubstr(reply));
        expectModestPeak();
    }
}

TEST_F(LargeMessages, FromASandboxAreToo)
{
    const Outcome outcome = inside(R"sh(
        for piece in '[' '0,'; do
            for size in 200000 400000; do yes "$piece" | tr -d '\n' | head -c $size; echo; done | tee /tmp/lines | paddock-ask mcp
            paddock-ask report tool </tmp/lines
        done
        python3 -c 'print("{\"a\":[" + "{}," * 2000000 + "0]}")' > ~/.claude/settings.json)sh",
                                   {"--name", "box", "--agent", "claude"});
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("nested more than 64"), HasSubstr("longer than")))
        << outcome;
    EXPECT_EQ(succeed({"exec", "box", "--", "echo", "again"}), "again\n");
    expectModestPeak();
}

} // namespace
} // namespace paddock::test
