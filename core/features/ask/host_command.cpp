#include "core/features/ask/host_command.h"

#include "core/api/types/request_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/ask/host_process.h"
#include "core/features/ask/running_commands.h"
#include "core/supervisor/sandboxes/per_run.h"

#include "core/base/loop/unfinished.h"
#include "core/files/tree/stamp.h"
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::ask {
namespace {

using namespace std::chrono_literals;
using supervisor::SandboxPtr;

constexpr auto usualTime = 5min;
constexpr auto longestTime = 1h;
constexpr std::size_t mostOutput = 1 << 20;
/// Read beyond the limit and dropped after masking, so that no cut leaves half a secret.
constexpr std::size_t maskingMargin = 16 << 10;

struct HostCommand {
    std::vector<std::string> argv; ///< The first is the program's absolute path.
    std::string folder;
    std::int64_t timeMs = 0;
    std::string stamp;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCommand, argv, folder, timeMs, stamp)

/// Changes if the program is replaced or written to, or the folder is replaced.
Result<std::string> identityOf(const HostCommand& command)
{
    const auto program = TRY(sys::statAt(AT_FDCWD, TRY(sys::realPath(command.argv.front()))));
    const auto folder = TRY(sys::statAt(AT_FDCWD, TRY(sys::realPath(command.folder))));
    return fmt::format("{} {} {} {}", program.st_dev, tree::stampOf(tree::Node::of(program)), folder.st_dev,
                       folder.st_ino);
}

/// The asker's folder if that is in the project, else the project's top.
Result<std::string> folderOnHost(const std::string& project, const std::string& inside)
{
    if (!sys::isWithin(inside, project))
        return project;
    const auto folder = sys::realPath(inside);
    if (!folder || !sys::isFolder(*folder) || !sys::isWithin(*folder, project))
        return fail(Error::Code::NotFound,
                    "the folder " + text::visible(inside) +
                        " is not in the project outside the sandbox; ask from one that is");
    return *folder;
}

Result<std::string> programOnHost(const std::string& name, const std::string& folder,
                                  const sys::Caller& caller, const std::string& stateFolder)
{
    const auto missing =
        fail(Error::Code::NotFound, "there is no program \"" + text::visible(name) +
                                        "\" outside the sandbox; no shell reads the command, so "
                                        "give the program and each argument as a word of its own");
    const auto found = name.starts_with('/') ? name
                       : name.contains('/')  ? sys::joinPath(folder, name)
                                             : sys::findProgram(name, caller.searchPath()).value_or("");
    if (found.empty())
        return missing;
    // The last link stays, since some programs act on the name that they were started by.
    const auto parent = sys::realPath(sys::parentPath(found));
    const std::string path = parent ? sys::joinPath(*parent, sys::baseName(found)) : "";
    const auto real = sys::realPath(path);
    if (!real || sys::isFolder(*real) || ::access(real->c_str(), X_OK) != 0)
        return missing;
    const std::string state = sys::realPath(stateFolder).value_or(stateFolder);
    if (sys::isWithin(path, state) || sys::isWithin(*real, state) || sys::isWithin(path, "/proc"))
        return fail(Error::Code::State, "a program that a sandbox can change is never run outside");
    return name.contains('/') ? path : found;
}

std::string showTime(std::int64_t ms)
{
    if (ms % 60'000 == 0)
        return text::count(static_cast<std::uint64_t>(ms / 60'000), "minute");
    return ms == 1000 ? "1 second" : fmt::format("{:g} seconds", static_cast<double>(ms) / 1000);
}

Result<HostCommand> readCommand(const supervisor::Asked& asked, const std::string& project,
                                const sys::Caller& caller, const std::string& stateFolder)
{
    HostCommand command{asked.words, {}, std::chrono::milliseconds(usualTime).count(), {}};
    if (command.argv.front() == "--timeout") {
        if (command.argv.size() < 3)
            return fail(Error::Code::Invalid, "--timeout needs a time, and then a command");
        const auto time = TRY(text::parseDuration(command.argv[1]));
        if (time <= 0ms || time > longestTime)
            return fail(Error::Code::Invalid, "the time limit must be more than 0 and at most 1h");
        command.timeMs = time.count();
        command.argv.erase(command.argv.begin(), command.argv.begin() + 2);
    }
    command.folder = TRY(folderOnHost(project, asked.folder));
    command.argv.front() = TRY(programOnHost(command.argv.front(), command.folder, caller, stateFolder));
    command.stamp = TRY(identityOf(command));
    return command;
}

supervisor::Described describeCommand(const HostCommand& command, const supervisor::Recorder& recorder)
{
    approvals::Question question{
        // Once it is quoted, a secret might not be recognised.
        .target = text::showCommand(recorder.mask(command.argv)),
        .data = text::encodeJson(command),
        .verb = "run outside the sandbox:",
        .risk = "It runs as you, with your files, keys and network, and the agent reads its output.",
        .scopes = {api::Scope::Once}};
    const std::string& program = command.argv.front();
    const std::string real = sys::realPath(program).value_or(program);
    question.details = {
        {"Program", real}, {"Folder", command.folder}, {"Time limit", showTime(command.timeMs)}};
    return {question, {}};
}

Json resultOf(const supervisor::Recorder& recorder, const HostCommand& command,
              const HostProcess::Ended& ended)
{
    bool truncated = false;
    const auto shown = [&](const HostProcess::Stream& stream) {
        std::string bytes = recorder.mask(stream.bytes);
        if (stream.truncated)
            bytes.resize(bytes.size() - std::min(bytes.size(), maskingMargin));
        truncated = truncated || stream.truncated;
        return bytes;
    };
    const std::string output = shown(ended.output);
    std::string errors = shown(ended.errors);
    if (truncated)
        errors += "paddock-ask: the output was cut after 1 MB\n";
    if (ended.timedOut)
        errors += "paddock-ask: the command was killed after " + showTime(command.timeMs) + '\n';
    return {
        {"status", ended.timedOut ? status::timedOut : ended.status}, {"output", output}, {"errors", errors}};
}

struct SpawnedCommand {
    HostCommand command;
    HostProcess::Spawned process;
};

/// For a worker, since the program and its folder may lie in the project.
Result<SpawnedCommand> spawnCommand(const std::string& data, const sys::Caller& caller,
                                    const std::shared_ptr<const std::atomic<bool>>& stopped)
{
    const auto command = TRY(text::decodeJson(data)).get<HostCommand>();
    if (identityOf(command).value_or("") != command.stamp)
        return fail(Error::Code::Conflict,
                    "the program or its folder has changed since the request; ask again");
    sys::SpawnOptions options{command.argv, caller.environment, command.folder};
    options.environment["PWD"] = command.folder;

    if (*stopped)
        return fail(Error::Code::State, "the sandbox has stopped");
    auto process = TRY(HostProcess::spawn(std::move(options)));
    return SpawnedCommand{command, std::move(process)};
}

/// Without a `run`, which has ended meanwhile, the command is recorded and killed.
void followCommand(supervisor::Run* run, const std::shared_ptr<supervisor::Recorder>& recorder,
                   const approvals::Grant& grant, SpawnedCommand spawned, const loop::Done<std::string>& done)
{
    const HostCommand& command = spawned.command;
    const auto onEnded = [recorder, command, done, id = grant.id,
                          unfinished = loop::markUnfinished("a host command"),
                          began = text::nowMs()](const HostProcess::Ended& ended) {
        recorder->record(api::HostExitEvent{.request = id,
                                            .exitCode = ended.status,
                                            .timedOut = ended.timedOut,
                                            .durationMs = text::nowMs() - began});
        done(text::encodeJson(resultOf(*recorder, command, ended)));
    };
    const HostProcess::Bounds bounds{std::chrono::milliseconds(command.timeMs), mostOutput + maskingMargin};
    auto* process = HostProcess::follow(run, std::move(spawned.process), bounds, onEnded);
    if (!run)
        process->kill();
    recorder->record(
        api::HostCommandEvent{.request = grant.id, .argv = command.argv, .folder = command.folder});
}

} // namespace

supervisor::RequestKind hostCommandKind(supervisor::Services& services, supervisor::Registry& registry)
{
    const auto runs = std::make_shared<supervisor::PerRun<RunningCommands>>();
    QObject::connect(&registry, &supervisor::Registry::runBegan, &registry,
                     [runs](const SandboxPtr& sandbox) {
                         runs->add(*sandbox->run(), std::make_unique<RunningCommands>(*sandbox));
                     });
    supervisor::RequestKind kind{.name = api::RequestKind::HostCommand, .appliesSlowly = true};
    kind.describe = [&services, runs](const SandboxPtr& sandbox, const supervisor::Asked& asked,
                                      loop::Done<supervisor::Described> done) {
        // On a worker, since the agent's paths may lead to a slow file system.
        services.workers.run(
            [asked, project = sandbox->project(), caller = sandbox->run()->caller(),
             state = services.places.state,
             recorder = sandbox->recorder()]() -> Result<supervisor::Described> {
                return describeCommand(TRY(readCommand(asked, project, caller, state)), *recorder);
            },
            [runs, run = QPointer(sandbox->run()),
             done = std::move(done)](const Result<supervisor::Described>& described) {
                RunningCommands* running = runs->find(run);
                if (described && running && running->takeCutShort(described->question.target))
                    return done(fail(Error::Code::State,
                                     "the command was cut short, because Paddock's daemon ended "
                                     "while it ran. It may have done a part of its work"));
                done(described);
            });
    };
    kind.apply = [&services, runs](const SandboxPtr& sandbox, const approvals::Grant& grant,
                                   const loop::Done<std::string>& answer) {
        runs->find(sandbox->run())->add(grant.id, grant.target);
        const loop::Done<std::string> done = [runs, run = QPointer(sandbox->run()), id = grant.id,
                                              answer](const Result<std::string>& text) {
            answer(text);
            if (RunningCommands* running = runs->find(run))
                running->remove(id);
        };
        services.workers.run(
            std::bind_front(spawnCommand, grant.data, sandbox->run()->caller(), sandbox->cancelled()),
            [run = QPointer(sandbox->run()), recorder = sandbox->recorder(), grant,
             done](Result<SpawnedCommand> spawned) {
                if (spawned)
                    followCommand(run, recorder, grant, std::move(*spawned), done);
                else
                    done(fail(spawned.error()));
            });
    };
    return kind;
}

Outcome outcomeOfCommand(const std::string& text)
{
    const Json result = text::decodeJson(text).value_or(Json::object());
    return {result.value("status", status::notRun), result.value("output", ""), result.value("errors", "")};
}

} // namespace paddock::ask
