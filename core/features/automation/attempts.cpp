#include "core/features/automation/attempts.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/features/automation/test_files.h"
#include "core/files/review/context.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/isolation/rootfs/environment.h"
#include "core/supervisor/turns/dependencies.h"
#include "core/supervisor/turns/texts.h"

#include <algorithm>

namespace paddock::evaluation {
namespace {

using supervisor::Sandbox;
using supervisor::SandboxPtr;

constexpr std::size_t mostListedOfAttempt = 100;
constexpr std::size_t longestDenialKept = 500;
constexpr std::size_t keptTestOutput = 16 << 10;

bool hasStopped(const Sandbox& sandbox)
{
    return sandbox.state() == api::SandboxState::Stopped || sandbox.state() == api::SandboxState::Interrupted;
}

/// After its first run, an agent may stay in its terminal between turns.
bool isAtRest(const Sandbox& sandbox, const StoredAttempt& attempt)
{
    const auto& task = sandbox.stored().task;
    return hasStopped(sandbox) ||
           (attempt.hasEnded && sandbox.state() != api::SandboxState::Starting &&
            task.activity != api::Activity::Working && task.activity != api::Activity::Asks);
}

/// The files that an update has brought, and that the agent has left as they came.
Result<std::set<std::string>> broughtByUpdates(review::Review& review)
{
    std::set<std::string> paths;
    for (auto* each : TRY(repositoriesOf(review))) {
        auto& context = each->context();
        TRY(context.prepare());
        for (const auto& [path, baseline] : context.ledger.baselines)
            paths.insert(sys::joinPath(context.prefix, path));
        for (const auto& past : context.ledger.exports)
            for (const auto& moved : past.baselines)
                paths.erase(sys::joinPath(context.prefix, moved.path));
    }
    if (!paths.empty())
        for (const auto& path : TRY(review.work()).paths)
            paths.erase(path);
    return paths;
}

Result<AttemptWork> workOf(review::Review& review, const std::string& test, const std::string& testFolder,
                           turns::DependencyWords words)
{
    const auto& workspace = review.context().workspace;
    const auto& locked = review.context().locked;
    const auto usersOwn = TRY(broughtByUpdates(review));
    auto points = TRY(snapshots::PointDiff::between({workspace, std::string(snapshots::startPoint)},
                                                    {workspace, std::string(snapshots::nowPoint)}, locked));
    AttemptWork work;
    digest::Sha256 hash;
    std::set<std::string> counted;
    TRY(points.forEachChange([&](const review::Change& change, const std::string& worktree) {
        hash.add(change.version);
        // A worktree that was merged has the project's changes again.
        if (usersOwn.contains(sys::joinPath(worktree, change.path)) ||
            !counted.insert(change.path + change.version).second)
            return;
        ++work.files;
        work.lines.added += change.added;
        work.lines.removed += change.removed;
        if (change.lock)
            words.addTo(work.dependencies, work.packages, change.path, *change.lock);
        const TestChange kind = testChangeOf(change, test, testFolder);
        auto& paths = kind == TestChange::Edited ? work.testsEdited : work.testsAdded;
        if (kind != TestChange::None && paths.size() < mostListedOfAttempt)
            paths.push_back(sys::joinPath(worktree, change.path));
    }));
    work.digest = hash.finish();
    return work;
}

Error isNoAttempt(const Sandbox& sandbox)
{
    return {Error::Code::Invalid, '"' + sandbox.name() + "\" is no attempt; `paddock attempts` lists those"};
}

} // namespace

struct Attempts::Look {
    std::uint64_t fingerprint = 0;
    std::optional<AttemptWork> work; ///< Empty if the fingerprint is the known one.
};

Attempts::Attempts(supervisor::Services& services, supervisor::Registry& registry,
                   supervisor::Lifecycle& lifecycle)
    : m_services(services), m_registry(registry), m_lifecycle(lifecycle)
{
    using supervisor::Registry;
    connect(&registry, &Registry::changed, this, [this](const Sandbox& sandbox) {
        if (const auto listed =
                sandbox.spec().attemptOf.empty() ? nullptr : m_registry.findById(sandbox.id()))
            advance(listed);
    });
    connect(&registry, &Registry::runBegan, this, &Attempts::followRun);
    connect(&registry, &Registry::removed, this, &Attempts::noteRemoval);
}

Result<> Attempts::load()
{
    for (auto& [id, stored] : TRY(readAttempts(m_services.store.reader)))
        m_entries[id].stored = std::move(stored);
    forgetDeleted();
    // Later, so that an adopted run has brought its caller.
    QMetaObject::invokeMethod(this, [this] { list({}, [](const auto&) {}); }, Qt::QueuedConnection);
    return {};
}

void Attempts::forgetDeleted()
{
    const auto existing = m_registry.withFiles();
    std::erase_if(m_entries, [&](const auto& entry) {
        if (std::ranges::count(existing, entry.first, &Sandbox::id) > 0)
            return false;
        m_services.store.writer->queue(eraseAttempt(entry.first));
        return true;
    });
}

Attempts::Entry* Attempts::entryOf(const Sandbox& sandbox)
{
    return sandbox.spec().attemptOf.empty() || sandbox.isRemoved() ? nullptr : &m_entries[sandbox.id()];
}

std::vector<SandboxPtr> Attempts::attemptsAt(const std::string& attemptOf) const
{
    std::vector<SandboxPtr> found;
    for (const auto& sandbox : m_registry.sandboxes())
        if (const auto& own = sandbox->spec().attemptOf; attemptOf.empty() ? !own.empty() : own == attemptOf)
            found.push_back(sandbox);
    return found;
}

void Attempts::save(const Sandbox& sandbox, const Entry& entry)
{
    m_services.store.writer->queue(saveAttempt(sandbox.id(), entry.stored));
}

void Attempts::add(const SandboxPtr& sandbox, const sys::Caller& caller, const std::string& test,
                   const std::string& folder)
{
    Entry& entry = m_entries[sandbox->id()];
    const auto& recorder = *sandbox->recorder();
    entry.caller = caller;
    entry.stored = {.test = recorder.mask(test),
                    .testFolder = folder,
                    .variables = rootfs::cleanEnvironment(caller, {}),
                    .umask = caller.umask};
    std::erase_if(entry.stored.variables,
                  [&](const auto& variable) { return recorder.mask(variable.second) != variable.second; });
    save(*sandbox, entry);
    // At once, so that clients learn of the attempts in their order.
    sandbox->announce();
}

void Attempts::noteTask(const SandboxPtr& sandbox, const std::string& task)
{
    Entry* entry = entryOf(*sandbox);
    if (!entry)
        return;
    const auto title = turns::titleFrom(sandbox->recorder()->mask(task));
    entry->stored.task = title;
    save(*sandbox, *entry);
    sandbox->changeTask([&](supervisor::TaskStatus& status) { status.firstPrompt = title; });
}

void Attempts::followRun(const SandboxPtr& sandbox)
{
    Entry* entry = entryOf(*sandbox);
    if (!entry)
        return;
    if (!entry->caller)
        entry->caller = sandbox->run()->caller();
    connect(sandbox->run(), &supervisor::Run::sessionStarted, this,
            [this, weak = std::weak_ptr(sandbox)](const supervisor::SessionPtr& session) {
                connect(session.get(), &session::Session::finished, this,
                        [this, weak, ended = session.get()] {
                            if (const auto owner = weak.lock())
                                noteExit(*owner, *ended);
                        });
            });
}

void Attempts::noteExit(const Sandbox& sandbox, const session::Session& session)
{
    Entry* entry = entryOf(sandbox);
    if (!entry)
        return;
    StoredAttempt& stored = entry->stored;
    if (session.isMain() && stored.durationMs == 0)
        stored.durationMs = std::max<std::int64_t>(session.exit()->duration.count(), 1);
    for (const auto& denial : session.exit()->denials) {
        auto target = turns::startOf(sandbox.recorder()->mask(denial.target), longestDenialKept);
        if (stored.denials.size() < mostListedOfAttempt && std::ranges::count(stored.denials, target) == 0)
            stored.denials.push_back(std::move(target));
    }
    save(sandbox, *entry);
    if (const auto listed = m_registry.findById(sandbox.id()))
        advance(listed);
}

void Attempts::noteRemoval(const Sandbox& sandbox)
{
    const auto found = m_entries.find(sandbox.id());
    if (found != m_entries.end()) {
        cancelTest(found->second);
        found->second.announced = {};
        emit changed(sandbox.spec().attemptOf);
    }
    forgetDeleted();
}

bool Attempts::needsTest(const Sandbox& sandbox, const Entry& entry) const
{
    const StoredAttempt& stored = entry.stored;
    if (stored.test.empty() || stored.score || !entry.error.empty())
        return false;
    // With the choice made, it is a task like any other.
    return entry.wantsTest || !stored.kept || attemptsAt(sandbox.spec().attemptOf).size() > 1;
}

void Attempts::advance(const SandboxPtr& sandbox)
{
    Entry* entry = entryOf(*sandbox);
    if (!entry || m_closed || entry->isLeaving || entry->isMeasuring)
        return;
    if (hasStopped(*sandbox) && !std::exchange(entry->stored.hasEnded, true))
        save(*sandbox, *entry);
    if (!isAtRest(*sandbox, entry->stored))
        entry->revision = 0;
    else if (entry->revision != sandbox->status().revision)
        return measure(sandbox, *entry);
    else if (!entry->scoring && needsTest(*sandbox, *entry))
        test(sandbox, *entry);

    if (const auto shown = describe(*sandbox, *entry); std::exchange(entry->announced, shown) != shown)
        emit changed(shown.attemptOf);
}

void Attempts::measure(const SandboxPtr& sandbox, Entry& entry)
{
    entry.isMeasuring = true;
    entry.revision = sandbox->status().revision;
    sandbox->withFilesAsTheyAre(
        [known = entry.fingerprint, test = entry.stored.test,
         words = turns::DependencyWords(m_services, sandbox->id()),
         folder = entry.stored.testFolder](supervisor::Files& files) -> Result<Look> {
            auto& review = *TRY(files.review());
            const auto& context = review.context();
            TRY(files.gitWork.keepOrigins(context.workspace));
            Look look{TRY(review.fingerprint())};
            if (look.fingerprint != known ||
                !TRY(git_work::storedWorktrees(context.workspace, context.locked.get())).empty())
                look.work = TRY(workOf(review, test, folder, words));
            return look;
        },
        [this, sandbox](const Result<Look>& look) { takeLook(sandbox, look); });
}

void Attempts::takeLook(const SandboxPtr& sandbox, const Result<Look>& look)
{
    const auto found = m_entries.find(sandbox->id());
    if (found == m_entries.end())
        return;
    Entry& entry = found->second;
    entry.isMeasuring = false;
    entry.fingerprint = look ? std::optional(look->fingerprint) : std::nullopt;
    if (!look || (look->work && look->work->digest != entry.stored.work.digest)) {
        dropResult(entry);
        entry.stored.work = look ? *look->work : AttemptWork();
        entry.error = look ? "" : look.error().message();
        save(*sandbox, entry);
    } else if (look->work) {
        // An earlier release stored the same work without its packages.
        entry.stored.work = *look->work;
    }
    advance(sandbox);
}

void Attempts::test(const SandboxPtr& sandbox, Entry& entry)
{
    const StoredAttempt& stored = entry.stored;
    sys::Caller caller = entry.caller.value_or(sys::Caller{{}, stored.variables, stored.umask});
    caller.folder = sys::joinPath(sandbox->project(), stored.testFolder);
    const auto command = supervisor::Recorder::unmask({stored.test}, caller.environment);
    if (!command) {
        entry.error = command.error().message();
        return;
    }
    entry.scoring = std::make_unique<Scoring>(
        m_services.workers, m_lifecycle,
        ScoringRules{.commands = {{"test", command->front()}}, .keptOutput = keptTestOutput});
    entry.scoring->start(sandbox, caller, [this, sandbox](const Result<>& scored) {
        Entry& tested = m_entries.at(sandbox->id());
        if (scored)
            tested.stored.score = tested.scoring->scores().front();
        else
            tested.error = scored.error().message();
        tested.wantsTest = false;
        cancelTest(tested);
        save(*sandbox, tested);
        advance(sandbox);
    });
}

void Attempts::cancelTest(Entry& entry)
{
    if (Scoring* scoring = entry.scoring.release()) {
        scoring->cancel();
        scoring->deleteLater();
    }
}

void Attempts::dropResult(Entry& entry)
{
    cancelTest(entry);
    entry.stored.score.reset();
    entry.error.clear();
}

api::Attempt Attempts::describe(const Sandbox& sandbox, const Entry& entry) const
{
    using enum api::AttemptState;
    const StoredAttempt& stored = entry.stored;
    const auto& task = sandbox.stored().task;
    api::Attempt shown{.sandbox = sandbox.name(),
                       .attemptOf = sandbox.spec().attemptOf,
                       .project = sandbox.project(),
                       .task = stored.task.empty() ? task.firstPrompt : stored.task,
                       .agent = sandbox.spec().agent,
                       .test = stored.test,
                       .files = static_cast<std::int64_t>(sandbox.stored().changes),
                       .lines = task.lines,
                       .denials = stored.denials,
                       .tokens = task.tokens,
                       .lastWords = task.lastWords,
                       .durationMs = stored.durationMs,
                       .exitCode = sandbox.stored().exitCode};
    if (!isAtRest(sandbox, stored))
        return shown;
    shown.state = Testing;
    if (entry.isMeasuring || entry.revision != sandbox.status().revision)
        return shown;
    shown.files = stored.work.files;
    shown.lines = stored.work.lines;
    shown.testsEdited = stored.work.testsEdited;
    shown.testsAdded = stored.work.testsAdded;
    shown.dependencies = stored.work.dependencies;
    shown.packages = stored.work.packages;
    shown.error = entry.error;
    if (const auto& score = stored.score) {
        // In a project whose tests pass already, an outage or a bad key would look like a solution.
        const bool didNothing = stored.work.files == 0 && shown.exitCode.value_or(0) != 0;
        if (didNothing && score->exitCode == 0)
            shown.error = "the agent failed, and changed nothing";
        shown.passed = score->exitCode == 0 && !didNothing;
        shown.state = *shown.passed ? Passed : Failed;
        shown.testExitCode = score->exitCode;
        shown.testOutput = score->output;
    } else if (!entry.scoring && !needsTest(sandbox, entry)) {
        shown.state = entry.error.empty() ? Untested : Error;
    }
    return shown;
}

void Attempts::list(const std::string& attemptOf, const std::function<void(std::vector<api::Attempt>)>& done)
{
    for (const auto& sandbox : attemptsAt(attemptOf)) {
        if (Entry& entry = m_entries[sandbox->id()]; !entry.isMeasuring && !m_closed)
            entry.revision = 0;
        advance(sandbox);
    }
    whenMeasured(attemptOf, [this, attemptOf, done] {
        std::vector<api::Attempt> all;
        for (const auto& sandbox : attemptsAt(attemptOf))
            all.push_back(describe(*sandbox, m_entries[sandbox->id()]));
        done(std::move(all));
    });
}

void Attempts::whenMeasured(const std::string& attemptOf, const std::function<void()>& then, int rounds)
{
    const auto measuring = [this](const SandboxPtr& sandbox) { return m_entries[sandbox->id()].isMeasuring; };
    const auto attempts = attemptsAt(attemptOf);
    if (rounds == 0 || std::ranges::none_of(attempts, measuring))
        return then();
    const auto waiting = loop::whenReleased(*this, [=, this] { whenMeasured(attemptOf, then, rounds - 1); });
    for (const auto& sandbox : attempts)
        if (measuring(sandbox))
            sandbox->afterFileWork([waiting] {});
}

Result<> Attempts::testAgain(const SandboxPtr& sandbox, const sys::Caller& caller)
{
    Entry* entry = entryOf(*sandbox);
    if (!entry)
        return fail(isNoAttempt(*sandbox));
    if (entry->stored.test.empty())
        return fail(Error::Code::State, "its task has no test command; `paddock check " + sandbox->name() +
                                            " -- COMMAND` runs one");
    dropResult(*entry);
    entry->caller = caller;
    entry->wantsTest = true;
    entry->revision = 0;
    save(*sandbox, *entry);
    advance(sandbox);
    return {};
}

void Attempts::keep(const SandboxPtr& sandbox, const loop::Done<std::vector<std::string>>& done)
{
    Entry* entry = entryOf(*sandbox);
    if (!entry)
        return done(fail(isNoAttempt(*sandbox)));
    if (entry->isLeaving)
        return done(fail(Error::Code::State, "another attempt at that task is being kept"));
    entry->wantsTest = !entry->stored.kept && !entry->stored.score;
    entry->stored.kept = true;
    save(*sandbox, *entry);

    const auto outcome = std::make_shared<Result<std::vector<std::string>>>();
    const auto removing = loop::whenReleased(*this, [outcome, done] { done(*outcome); });
    for (const auto& other : attemptsAt(sandbox->spec().attemptOf)) {
        if (other == sandbox)
            continue;
        if (*outcome)
            (*outcome)->push_back(other->name());
        m_entries[other->id()].isLeaving = true;
        m_lifecycle.remove(other, {.force = true}, [this, other, outcome, removing](const Result<>& removed) {
            if (!removed)
                *outcome = fail(removed.error());
            if (const auto found = m_entries.find(other->id()); found != m_entries.end())
                found->second.isLeaving = false;
            advance(other);
        });
    }
}

void Attempts::close()
{
    m_closed = true;
    for (auto& [id, entry] : m_entries)
        cancelTest(entry);
}

} // namespace paddock::evaluation
