#pragma once

#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

namespace paddock::test {

/// Runs paddock-probe in the sandbox "box" and outside it. An answer is "ok" or an errno's name, and
/// perhaps a text after it.
class ProbeTest : public CliTest {
protected:
    /// Makes the sandbox, with the files and environment as they are now.
    void open() const { succeed({"run", "--detach", "--no-ask", "--name", "box"}); }

    void openWith(const std::string& policy) const
    {
        project.write("paddock.toml", "version = 1\n" + policy);
        succeed({"trust"});
        open();
    }

    std::string inBox(const Words& command) const
    {
        Words arguments{"exec", "box", "--"};
        arguments.insert(arguments.end(), command.begin(), command.end());
        return std::string(text::trim(succeed(arguments)));
    }

    std::string probeInside(Words probe) const
    {
        probe.insert(probe.begin(), program("paddock-probe"));
        return inBox(probe);
    }

    std::string probeOutside(Words probe) const
    {
        probe.insert(probe.begin(), program("paddock-probe"));
        return std::string(text::trim(Running(probe, environment, project.path()).finish().out));
    }

    void expectRefused(const Words& probe, const std::string& error) const
    {
        SCOPED_TRACE(text::showCommand(probe));
        EXPECT_THAT(probeOutside(probe), testing::StartsWith("ok"));
        EXPECT_EQ(probeInside(probe), error);
    }

    /// For what a kernel may lack or forbid to its users: outside, it works or fails in one of those `ways`.
    void expectRefused(const Words& probe, const std::string& error, Words ways) const
    {
        SCOPED_TRACE(text::showCommand(probe));
        ways.emplace_back("ok");
        EXPECT_THAT(ways, testing::Contains(probeOutside(probe)));
        EXPECT_EQ(probeInside(probe), error);
    }
};

/// The checks in the output of `paddock doctor --json` that failed.
inline Words failedChecks(const Outcome& outcome)
{
    Words names;
    for (const Json& entry : must(text::decodeJson(outcome.out)))
        if (entry["ok"] != true)
            names.push_back(entry["name"]);
    return names;
}

/// The names in a folder, if it exists.
inline Words namesIn(const std::string& path)
{
    Words names;
    if (const auto folder = sys::openFolder(path))
        for (const auto& entry : must(sys::listFolder(folder->get())))
            names.push_back(entry.name);
    return names;
}

} // namespace paddock::test
