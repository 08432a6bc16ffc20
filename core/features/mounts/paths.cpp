#include "core/features/mounts/paths.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/mounts/live_mounts.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>
#include <nlohmann/json.hpp>

namespace paddock::mounts {
namespace {

using supervisor::SandboxPtr;

approvals::Question questionAbout(const MachinePath& found, bool asCopy)
{
    approvals::Question question{
        .kind = "path",
        .target = found.path,
        .verb = "read",
        .risk = std::string(found.isFolder ? "Everything in this folder" : "This file") +
                " could be sent to any host that the sandbox reaches. Your own files stay unchanged.",
        .scopes = {"run", "1h", "project"},
        .choices = {{"read-only", "Read-only"}},
        .confirmation = found.warning};
    if (found.masked.empty())
        question.choices.insert(asCopy ? question.choices.begin() : question.choices.end(),
                                {"copy", "As a copy it can change"});
    for (const auto& folder : found.masked)
        question.details.push_back({"Stays hidden", folder});
    return question;
}

/// A mount takes a millisecond or two. Waiting for it means that the next command finds it done, and the
/// limit keeps a file system that hangs from stopping the daemon.
void awaitBriefly(loop::Strand& strand)
{
    std::promise<void> reached;
    const auto future = reached.get_future();
    strand.start([reached = std::move(reached)]() mutable { reached.set_value(); });
    future.wait_for(std::chrono::seconds(2));
}

bool coversPath(const approvals::Grant& grant, const approvals::Question& question)
{
    const bool wantsCopy = !question.choices.empty() && question.choices.front().id == "copy";
    return grant.target == question.target && (!grant.allow || !wantsCopy || grant.choice == "copy");
}

} // namespace

Paths::Paths(supervisor::Services& services, supervisor::Approvals& approvals)
    : m_services(services), m_approvals(approvals)
{
    approvals.addKind({.name = "path",
                       .describe = std::bind_front(&Paths::describe, this),
                       .apply = std::bind_front(&Paths::mount, this),
                       .revoke = std::bind_front(&Paths::unmount, this),
                       .covers = coversPath});
}

Result<Vicinity> Paths::vicinityOf(const supervisor::Sandbox& sandbox) const
{
    const sys::Caller* caller = m_approvals.callerOf(sandbox);
    if (!caller || !sandbox.run || sandbox.run->isEnding())
        return fail(Error::Code::State,
                    "the sandbox is not running; start it, or put the path into the policy's files.mounts");
    return Vicinity{*caller, sandbox.record.spec.project, m_services.places};
}

Result<Paths::InRun*> Paths::stateOf(const supervisor::Sandbox& sandbox)
{
    auto vicinity = TRY(vicinityOf(sandbox));
    const supervisor::Run* run = sandbox.run.get();
    if (const auto found = m_runs.find(run); found != m_runs.end())
        return &found->second;
    auto helper = TRY(sys::duplicate(run->instance().helperFd()));
    auto root = TRY(sys::duplicate(run->instance().peek(wire::Started::Root)));
    auto mounts = std::make_shared<LiveMounts>(std::move(helper), std::move(root), run->instance().scratch(),
                                               std::move(vicinity));
    const auto release = [this, run] {
        // Letting go of the last mount may wait for the disk.
        if (auto state = m_runs.extract(run))
            state.mapped().strand.start([last = std::move(state.mapped().mounts)] {});
    };
    connect(run, &supervisor::Run::ended, this, release);
    connect(run, &QObject::destroyed, this, release);
    return &m_runs.emplace(run, InRun{loop::Strand(m_services.workers), std::move(mounts)}).first->second;
}

void Paths::inspect(const SandboxPtr& sandbox, const std::string& named, bool asCopy,
                    const loop::Done<approvals::Question>& done)
{
    const auto vicinity = vicinityOf(*sandbox);
    if (!vicinity)
        return done(fail(vicinity.error()));
    m_services.workers.run(
        [named, asCopy, around = *vicinity]() -> Result<approvals::Question> {
            return questionAbout(TRY(examinePath(named, around)), asCopy);
        },
        done);
}

void Paths::describe(const SandboxPtr& sandbox, const supervisor::Asked& asked,
                     const loop::Done<supervisor::Described>& done)
{
    auto words = asked.words;
    bool asCopy = std::erase(words, "--copy") > 0;
    if (words.size() == 2 && (words.back() == "copy" || words.back() == "read-only")) {
        asCopy = words.back() == "copy";
        words.pop_back();
    }
    if (words.size() != 1 || words.front().empty())
        return done(
            fail(Error::Code::Invalid, "name one folder or file, and after it `copy` to write to it"));
    const std::string& word = words.front();
    const std::string named =
        word.starts_with('/') || word.starts_with('~') ? word : sys::joinPath(asked.folder, word);
    inspect(sandbox, named, asCopy, [sandbox, named, done](const Result<approvals::Question>& question) {
        if (question)
            return done(supervisor::Described{*question});
        sandbox->recorder->record(
            "path",
            {{"path", named.substr(0, 4096)}, {"verdict", "deny"}, {"rule", question.error().message()}});
        done(fail(question.error()));
    });
}

void Paths::grant(const SandboxPtr& sandbox, const std::string& shown, const approvals::Reply& reply,
                  const loop::Done<Granted>& done)
{
    const auto granted = [this, sandbox, done](const Result<approvals::Grant>& made) {
        const auto state = made ? stateOf(*sandbox) : fail(made.error());
        done(state ? Result<Granted>({*made, (*state)->targets[made->id]}) : fail(state.error()));
    };
    inspect(sandbox, shown, false, [=, this](const Result<approvals::Question>& question) {
        if (!question)
            return done(fail(question.error()));
        if (question->target != shown)
            return done(fail(Error::Code::Conflict, text::visible(shown) + " leads to " +
                                                        text::visible(question->target) +
                                                        "; name that path if you mean it"));
        m_approvals.grant(sandbox, *question, reply, granted);
    });
}

void Paths::mount(const SandboxPtr& sandbox, const approvals::Grant& grant,
                  const loop::Done<std::string>& done)
{
    const auto state = stateOf(*sandbox);
    if (!state)
        return done(fail(state.error()));
    const bool asCopy = grant.choice == "copy";
    (*state)->strand.run(
        [mounts = (*state)->mounts, grant, asCopy] { return mounts->add(grant.id, grant.target, asCopy); },
        [this, sandbox, grant, asCopy, done,
         run = QPointer(sandbox->run.get())](const Result<std::string>& target) {
            const auto still = m_runs.find(run.data());
            if (!target || still == m_runs.end())
                return done(target ? fail(Error::Code::State, "the sandbox has stopped") : target);
            still->second.targets[grant.id] = *target;
            sandbox->recorder->record(
                "mount",
                {{"grant", grant.id}, {"path", grant.target}, {"target", *target}, {"mode", grant.choice}});
            done("It is at " + text::visible(*target) +
                 (asCopy
                      ? ", as a copy: changes last until the sandbox stops, and never reach the user's files."
                      : ", read-only."));
        });
    if (sandbox->record.state == supervisor::State::Starting)
        awaitBriefly((*state)->strand);
}

void Paths::unmount(const SandboxPtr& sandbox, const approvals::Grant& grant)
{
    const auto state = m_runs.find(sandbox->run.get());
    if (state == m_runs.end())
        return;
    state->second.targets.erase(grant.id);
    state->second.strand.run(
        [mounts = state->second.mounts, id = grant.id] { return mounts->remove(id); },
        [sandbox, grant, run = QPointer(sandbox->run.get())](const Result<>& removed) {
            if (removed)
                sandbox->recorder->record("unmount", {{"grant", grant.id}, {"path", grant.target}});
            else if (run && sandbox->run.get() == run)
                run->stop("stopped", "the sandbox was stopped, because " + text::visible(grant.target) +
                                         " could not be taken out of it: " + removed.error().message());
        });
    awaitBriefly(state->second.strand);
}

} // namespace paddock::mounts
