#include "core/features/blueprints/setup_job.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/blueprint/built.h"
#include "core/setup/blueprint/cache.h"
#include "core/setup/blueprint/project_layer.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <fmt/format.h>

namespace paddock::blueprints {
namespace {

constexpr std::size_t longestLogLine = 16 << 10;

std::string asLogLine(std::string line)
{
    // A progress bar draws itself again after each carriage return.
    line.erase(line.find_last_not_of('\r') + 1);
    line.erase(0, line.rfind('\r') + 1);
    std::ranges::replace(line, '\t', ' ');
    return text::visible(line) + '\n';
}

/// Nothing is mounted any more, so the sandbox's upper layers are plain folders.
Result<> takeWhatWasWritten(supervisor::Files& files, const std::string& draft)
{
    const workspace::Workspace& workspace = *TRY(files.workspace());
    ::chmod(workspace.upper.c_str(), 0755);
    TRY(check(::rename(workspace.upper.c_str(), (draft + "/project").c_str()), "saving what set-up wrote"));
    TRY(sys::makeFolders(workspace.upper));
    for (const char* scaffolding : {"/system/work", "/kept/home-work"})
        TRY(sys::removeTree(draft + scaffolding));
    TRY(blueprint::unlockTree(draft));
    const std::vector frozen(workspace.lower.begin() + std::ssize(workspace.laidOver), workspace.lower.end());
    return blueprint::noteCovered(draft, frozen, workspace.project);
}

void fitToStep(const blueprint::Step& step, const std::string& project, wire::Spawn& request)
{
    request.folder = step.folder.starts_with('/') ? step.folder : sys::joinPath(project, step.folder);
    request.umask = 022;
    auto variables = step.environment;
    variables.insert({{"PWD", request.folder}, {"TERM", "dumb"}, {"DEBIAN_FRONTEND", "noninteractive"}});
    for (const auto& variable : request.environment)
        variables.emplace(variable.substr(0, variable.find('=')), variable.substr(variable.find('=') + 1));
    request.environment = sys::flatten(variables);
}

} // namespace

SetupJob::SetupJob(supervisor::Services& services, supervisor::Registry& registry,
                   supervisor::Lifecycle& lifecycle, Job job)
    : m_services(services), m_registry(registry), m_lifecycle(lifecycle), m_job(std::move(job))
{}

void SetupJob::start()
{
    m_sandbox = m_lifecycle.create(m_job.request, m_job.caller, {},
                                   [this](const Result<supervisor::Started>& started) {
                                       if (!started)
                                           return finish(fail(started.error()));
                                       runStep();
                                   });
}

void SetupJob::cancel()
{
    m_cancelled = true;
    if (m_sandbox)
        m_lifecycle.stop(m_sandbox, [] {});
}

void SetupJob::runStep()
{
    if (m_step == m_job.stage.steps.size())
        return conclude({});
    m_job.onStep(m_step, m_sandbox->name());
    const auto spawned = [this](const Result<supervisor::SessionPtr>& session) {
        if (session)
            follow(*session);
        else
            conclude(fail(failureOf("could not start: " + session.error().message())));
    };
    if (!m_sandbox->liveRun())
        return spawned(fail(Error::Code::State, "its sandbox was stopped"));
    const blueprint::Step& step = m_job.stage.steps[m_step];
    supervisor::startCommand(m_services, m_sandbox,
                             {.caller = m_job.caller,
                              .argv = step.argv,
                              .options = {{.mergeStderr = true}},
                              .adjust = std::bind_front(fitToStep, step, m_sandbox->project())},
                             spawned);
}

void SetupJob::follow(const supervisor::SessionPtr& session)
{
    session->close(session::Stream::Stdin);
    connect(session.get(), &session::Session::output, this,
            [this](session::Stream, const std::string& bytes) { passOn(bytes); });
    connect(session.get(), &session::Session::notice, this,
            [this](const std::string& message) { m_job.onOutput(asLogLine("paddock: " + message)); });
    connect(session.get(), &session::Session::finished, this, [this, ended = session.get()] {
        ended->disconnect(this);
        if (!m_partialLine.empty())
            passOn("\n");
        const session::Exit exit = ended->exit().value_or(session::Exit{.code = -1});
        // Not from within the run's own handling of the end.
        QMetaObject::invokeMethod(
            this,
            [this, exit] {
                if (exit.code == 0 && !exit.cause) {
                    ++m_step;
                    return runStep();
                }
                std::string how = "ended with status " + std::to_string(exit.code);
                if (!exit.errorMessage.empty())
                    how += " (" + exit.errorMessage + ')';
                if (!exit.denials.empty())
                    how += ", after it was denied " + text::visible(exit.denials.front().target);
                conclude(fail(failureOf(how)));
            },
            Qt::QueuedConnection);
    });
}

void SetupJob::passOn(std::string_view bytes)
{
    std::string lines;
    for (const char letter : bytes) {
        if (letter != '\n')
            m_partialLine += letter;
        if (letter == '\n' || m_partialLine.size() >= longestLogLine)
            lines += asLogLine(m_sandbox->recorder()->mask(std::exchange(m_partialLine, {})));
    }
    if (!lines.empty())
        m_job.onOutput(lines);
}

Error SetupJob::failureOf(const std::string& how) const
{
    return {Error::Code::State,
            fmt::format("step {} of the blueprint \"{}\", `{}`, {}; nothing of its set-up was cached, and "
                        "`paddock blueprint log {}` shows the output",
                        m_step + 1, m_job.stage.blueprint,
                        text::visible(m_job.stage.steps[m_step].title.substr(0, 200)), how,
                        m_job.request.spec.blueprint)};
}

void SetupJob::conclude(const Result<>& outcome)
{
    const auto takeAndRemove = [this, outcome](const supervisor::SandboxLock& lock) {
        m_sandbox->withFilesAsTheyAre(
            [outcome, unmounted = m_sandbox->unmounted(),
             draft = m_job.request.spec.built->draft](supervisor::Files& files) {
                unmounted.wait();
                return outcome ? takeWhatWasWritten(files, draft) : outcome;
            },
            [this, lock](const Result<>& taken) {
                if (!m_sandbox->isRemoved())
                    m_registry.remove(m_sandbox, supervisor::Registry::History::Keep);
                lock.release();
                finish(taken);
            });
    };
    // Locked, so that nobody starts it again meanwhile.
    m_lifecycle.stop(m_sandbox, [this, takeAndRemove] {
        m_sandbox->whenLocked(supervisor::SandboxLock::Purpose::Move, takeAndRemove);
    });
}

void SetupJob::finish(const Result<>& outcome)
{
    m_job.done(m_cancelled ? fail(Error::Code::Cancelled, "set-up was cancelled") : outcome);
    deleteLater();
}

} // namespace paddock::blueprints
