#include "core/base/text/bytes.h"
#include "core/network/secrets/run_secrets.h"
#include "core/setup/agents/routing.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/homes.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::codec {

template <>
inline constexpr std::optional<policy::WorkspaceMode> last<policy::WorkspaceMode> =
    policy::WorkspaceMode::Empty;
template <>
inline constexpr std::optional<policy::MountMode> last<policy::MountMode> = policy::MountMode::Copy;

template <>
struct As<agents::RoutedKey> {
    struct Plain {
        agents::Key key;
        agents::Words gateways;
        bool besideLogin;
        bool isStored;
    };
    static Plain to(const agents::RoutedKey& key)
    {
        return {key, key.gateways, key.besideLogin, key.isStored};
    }
    static Result<agents::RoutedKey> from(const Plain& plain)
    {
        return agents::RoutedKey{plain.key, plain.gateways, plain.besideLogin, plain.isStored};
    }
};

} // namespace paddock::codec

namespace paddock::supervisor {

/// What a daemon knows of a run, and cannot store, since it holds secrets or may have changed on disk.
struct RunNote {
    std::string id;
    database::SandboxRow row; ///< For a daemon that died before the start was written.
    sys::Caller caller;
    secrets::RunSecrets::State secrets;
    text::Masks masks;
    policy::NetworkRules rules;
    policy::Policy policy;
    std::optional<agents::Routing> routing;
    std::vector<std::string> readOnly; ///< Its Switches.
    std::vector<rootfs::Granted> mounts;
    bool withoutVolumes = false;
};

namespace {

constexpr const char* runNote = "run";

} // namespace

void Sandbox::outlastDaemon()
{
    const bool isDaemons = m_switches.selfCheck || m_switches.endsWithDaemon || !m_switches.pool.empty() ||
                           spec().demo || isSetUp(spec());
    if (isDaemons || !liveRun() || std::exchange(m_outlasts, true))
        return;
    rememberRun();
    if (const auto outlasts = m_backend->outlast(backend::keeperSocket(m_services.places, id())); !outlasts) {
        m_outlasts = false;
        addNotice("It will end if the daemon does: " + text::visible(outlasts.error().message()));
    }
}

void Sandbox::rememberRun() const
{
    if (!m_run || !m_outlasts)
        return;
    m_run->notes().keep(runNote, RunNote{m_run->id(), rowToStore(), m_run->caller(), m_run->secrets().state(),
                                         m_recorder->masks(), m_run->ownRules(), *m_policy,
                                         m_routing ? std::optional(*m_routing) : std::nullopt,
                                         m_switches.readOnly, m_switches.mounts, m_switches.withoutVolumes});
}

void Sandbox::takeSurvivor(std::unique_ptr<backend::Backend> survivor)
{
    auto note = survivor->notes()->recall<RunNote>(runNote);
    const auto noted = note ? StoredSandbox::fromRow(note->row) : fail(Error::Code::NotFound, {});
    if (!note || !noted)
        return;
    if (noted->started > m_stored.started || m_stored.state == State::Starting)
        m_stored = *noted;
    if (m_stored.state != State::Running && m_stored.state != State::Suspended)
        return;
    m_backend = std::move(survivor);
    m_survivor = std::make_shared<RunNote>(std::move(*note));
    m_outlasts = true;
    m_recorder->learnMasks(m_survivor->masks);
    m_policy = std::make_shared<policy::Policy>(m_survivor->policy);
    if (const auto& routing = m_survivor->routing)
        m_routing = std::make_shared<agents::Routing>(*routing);
    m_switches = {.readOnly = m_survivor->readOnly,
                  .mounts = m_survivor->mounts,
                  .withoutVolumes = m_survivor->withoutVolumes};

    // The back end goes only after all that is on the strand.
    withFilesAsTheyAre(
        [&services = m_services, &adopted = *m_backend, path = m_stored.searchPath](Files& files) {
            const auto resumed = [&]() -> Result<> {
                TRY(adopted.shareRenames(files.rebuilding));
                files.gitWork.setSearchPath(path);
                const auto* workspace = TRY(files.workspace());
                TRY(resumeLogins(services, *workspace, adopted));
                adopted.keepUntilEnd(
                    TRY(files.gitWork.keepSavingWorktrees(*workspace, TRY(adopted.openFiles()).get())));
                return {};
            }();
            if (!resumed)
                qWarning("%s", text::visible(resumed.error().during("adopting a sandbox").message()).c_str());
        });
}

void Sandbox::adoptRun(std::function<void(const Ending&)> onEnded)
{
    const auto note = std::exchange(m_survivor, nullptr);
    m_run = std::make_unique<Run>(
        m_services, *m_backend,
        Run::Setup{.sandbox = id(),
                   .id = note->id,
                   .adopted = true,
                   .recorder = m_recorder,
                   .caller = note->caller,
                   .secrets = std::make_shared<secrets::RunSecrets>(secrets::RunSecrets::from(note->secrets)),
                   .rules = note->rules,
                   .onEnded = std::move(onEnded)});
    followRun();
    QObject::connect(m_run.get(), &Run::present, m_run.get(), [this] {
        m_mainSession = m_run->findSession(m_stored.session);
        if (m_run->isSuspended() != (state() == State::Suspended))
            noteSuspended(m_run->isSuspended());
        announce();
    });
    save();
}

void Sandbox::leaveRunning()
{
    if (!m_outlasts)
        return;
    if (m_run)
        m_run->release();
    else if (m_backend)
        m_backend->release();
    m_run.reset();
}

} // namespace paddock::supervisor
