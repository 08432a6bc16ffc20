#include "core/features/mounts/paths.h"

#include "core/api/types/request_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>

namespace paddock::mounts {
namespace {

using supervisor::SandboxPtr;

approvals::Question questionAbout(const MachinePath& found, bool asCopy)
{
    approvals::Question question{
        .kind = api::RequestKind::Path,
        .target = found.path,
        .verb = "read",
        .risk = std::string(found.isFolder ? "Everything in this folder" : "This file") +
                " could be sent to any host that the sandbox reaches. Your own files stay unchanged.",
        .scopes = {api::Scope::Run, api::Scope::Hour, api::Scope::Project},
        .choices = {{"read-only", "Read-only"}},
        .confirmation = found.warning};
    if (found.masked.empty())
        question.choices.insert(asCopy ? question.choices.begin() : question.choices.end(),
                                {"copy", "As a copy it can change"});
    for (const auto& folder : found.masked)
        question.details.push_back({"Stays hidden", folder});
    return question;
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
    approvals.addKind({.name = api::RequestKind::Path,
                       .describe = std::bind_front(&Paths::describe, this),
                       .apply = std::bind_front(&Paths::mount, this),
                       .revoke = std::bind_front(&Paths::unmount, this),
                       .covers = coversPath});
}

Result<Vicinity> Paths::vicinityOf(const supervisor::Sandbox& sandbox) const
{
    if (!sandbox.liveRun())
        return fail(Error::Code::State,
                    "the sandbox is not running; start it, or put the path into the policy's files.mounts");
    return Vicinity{sandbox.run()->caller(), sandbox.project(), m_services.places, sandbox.spec().with};
}

Result<Paths::InRun*> Paths::stateOf(const supervisor::Sandbox& sandbox)
{
    auto vicinity = TRY(vicinityOf(sandbox));
    supervisor::Run& run = *sandbox.run();
    if (InRun* found = m_runs.find(&run))
        return found;
    auto mounts = TRY(run.backend().grantedPaths(
        [around = std::move(vicinity)](const std::string& path) { return examineShownPath(path, around); }));
    return &m_runs.add(run,
                       std::make_unique<InRun>(InRun{loop::Strand(m_services.workers), std::move(mounts)}));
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
        sandbox->recorder()->record(
            api::PathEvent{.path = named.substr(0, 4096), .rule = question.error().message()});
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
         run = QPointer(sandbox->run())](const Result<std::string>& target) {
            InRun* still = m_runs.find(run);
            if (!target || !still)
                return done(target ? fail(Error::Code::State, "the sandbox has stopped") : target);
            still->targets[grant.id] = *target;
            sandbox->recorder()->record(api::MountEvent{
                .grant = grant.id, .path = grant.target, .target = *target, .mode = grant.choice});
            done("It is at " + text::visible(*target) +
                 (asCopy
                      ? ", as a copy: changes last until the sandbox stops, and never reach the user's files."
                      : ", read-only."));
        });
}

void Paths::unmount(const SandboxPtr& sandbox, const approvals::Grant& grant, const loop::Token& pending)
{
    if (!sandbox->liveRun())
        return;
    const auto state = stateOf(*sandbox);
    if (!state)
        return sandbox->run()->abort(state.error());
    (*state)->targets.erase(grant.id);
    (*state)->strand.run(
        [mounts = (*state)->mounts, id = grant.id] { return mounts->remove(id); },
        [sandbox, grant, pending, run = QPointer(sandbox->run())](const Result<bool>& removed) {
            if (removed && *removed)
                sandbox->recorder()->record(api::UnmountEvent{.grant = grant.id, .path = grant.target});
            else if (!removed && run && sandbox->run() == run)
                run->stop(api::EndReason::Stopped,
                          "the sandbox was stopped, because " + text::visible(grant.target) +
                              " could not be taken out of it: " + removed.error().message());
        });
}

} // namespace paddock::mounts
