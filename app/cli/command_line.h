#pragma once

#include "core/base/sys/result.h"

#include <functional>
#include <memory>
#include <vector>

namespace CLI {
class App;
}

/// Declaring commands. It keeps CLI11, which is slow to compile, in one file.
namespace paddock::cli {

namespace exit_status {
constexpr int done = 0;
constexpr int failed = 1;
constexpr int usage = 2;
constexpr int conflict = 3;
/// For `run` and `exec`, whose other statuses are the command's.
constexpr int paddockFailed = 125;
constexpr int notFound = 127;
} // namespace exit_status

/// Gives the exit status, or the error that is then printed.
using Action = std::function<Result<int>()>;

struct Parsed;

/// One command. The variables given to it are filled in before its action runs, and must live that long.
class Command {
public:
    Command(CLI::App& app, Parsed& parsed) : m_app(&app), m_parsed(&parsed) {}

    Command command(const std::string& name, const std::string& summary);
    /// A name without dashes is a positional argument, and is required.
    Command& option(const std::string& name, const std::string& placeholder, std::string& value,
                    const std::string& help);
    /// An option that may be repeated, or the remaining positional arguments.
    Command& option(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                    const std::string& help);
    Command& choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
                    const std::string& help);
    Command& flag(const std::string& name, bool& value, const std::string& help);
    /// What follows "--" is added to `values`, untouched.
    Command& rest(std::vector<std::string>& values);
    /// The positional argument that names a sandbox.
    Command& sandbox(std::string& name) { return option("sandbox", "NAME", name, "The sandbox"); }
    /// The same for a command that only reads: without it, the project's one sandbox is meant. `changes` says
    /// whether the options that were given make it do more, and the name is then required.
    Command& sandboxToRead(std::string& name, std::function<bool()> changes = {});
    Command& footer(const std::string& text);
    /// The exit status is that of a sandboxed command, so Paddock's own failures are 125.
    Command& relaysStatus();
    void action(Action run);

private:
    CLI::App* m_app;
    Parsed* m_parsed;
};

/// Parses, runs the chosen command, and returns the exit status.
int runCommandLine(int argc, char** argv, const std::function<void(Command)>& declare);

void addAgentCommands(Command top);
void addRunCommands(Command top);
void addSandboxCommands(Command top);
void addEventCommands(Command top);
void addRequestCommands(Command top);
void addReviewCommands(Command top);
void addPolicyCommands(Command top);
void addSecretCommands(Command top);
void addLimitCommands(Command top);
void addDemoCommand(Command top);
void addDoctorCommand(Command top);
void addDaemonCommands(Command top);

} // namespace paddock::cli
