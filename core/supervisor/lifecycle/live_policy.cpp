#include "core/supervisor/lifecycle/live_policy.h"

#include "core/api/types/run_events.h"
#include "core/base/sys/files.h"
#include "core/network/presets/outside.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/sandboxes/mock_files.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/run_credentials.h"

#include <QFile>
#include <QFileSystemWatcher>

namespace paddock::supervisor {
namespace {

constexpr const char* valuesNote = "policy values";

std::vector<std::string> liveValuesOf(const std::vector<policy::Settings>& layers)
{
    constexpr std::array fixed{"agent", "files.", "system.", "limits.", "blueprints", "network.ca_file"};
    std::vector<std::string> values;
    for (const auto& row : policy::explain(layers))
        if (std::ranges::none_of(fixed, [&](const char* prefix) { return row.key.starts_with(prefix); }))
            values.push_back(row.key + " = " + row.value);
    std::ranges::sort(values);
    return values;
}

void recordPolicyChange(Recorder& recorder, const std::vector<std::string>& before,
                        const std::vector<std::string>& after)
{
    std::vector<std::string> added;
    std::vector<std::string> removed;
    std::ranges::set_difference(after, before, std::back_inserter(added));
    std::ranges::set_difference(before, after, std::back_inserter(removed));
    if (before != after)
        recorder.record(api::PolicyEvent{.added = std::move(added), .removed = std::move(removed)});
}

struct Reloaded {
    std::shared_ptr<policy::Policy> policy;
    presets::Outside outside;
    std::vector<std::string> values;
};

Result<Reloaded> readAgain(const Services& services, const PolicyInputs& inputs,
                           const std::shared_ptr<const policy::Policy>& inForce, const sys::Caller& caller)
{
    const auto layers = TRY(layersFor(services, inputs, layers::Unaccepted::UseLastTrusted));
    auto merged = std::make_shared<policy::Policy>(policy::merge(layers));
    merged->files = inForce->files;
    merged->system = inForce->system;
    merged->network.caFile.reset();
    auto outside = TRY(presets::resolveOutside(merged->network, caller, inputs.spec.project));
    merged->network.caFile = inForce->network.caFile;
    readMockFiles(*merged, inputs.spec.project);
    return Reloaded{std::move(merged), std::move(outside), liveValuesOf(layers)};
}

} // namespace

LivePolicy::LivePolicy(Services& services, Registry& registry, Approvals& approvals)
    : m_services(services), m_registry(registry), m_approvals(approvals),
      m_watcher(new QFileSystemWatcher(this))
{
    // An editor saves in several steps, and an empty file in between would close allowed connections.
    m_settled.setSingleShot(true);
    m_settled.setInterval(200);
    connect(&m_settled, &QTimer::timeout, this, [this] {
        watchFiles();
        reloadAll({}, [] {});
    });
    connect(m_watcher, &QFileSystemWatcher::fileChanged, this, [this] { m_settled.start(); });
    connect(m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] { m_settled.start(); });
    connect(&registry, &Registry::runBegan, this, &LivePolicy::onRunBegan);
    ignore(sys::makeFolders(services.places.config));
}

void LivePolicy::onRunBegan(const SandboxPtr& sandbox)
{
    Run& run = *sandbox->run();
    auto values = run.notes()
                      .recall<std::vector<std::string>>(valuesNote)
                      .value_or(liveValuesOf(sandbox->layersAtStart()));
    run.notes().keep(valuesNote, values);
    m_runs.add(run, std::make_unique<Followed>(Followed{std::move(values)}));
    // The files may have changed while no daemon was there.
    if (run.isAdopted())
        m_settled.start();
    watchFiles();
}

void LivePolicy::watchFiles()
{
    const std::string& config = m_services.places.config;
    std::vector<std::string> paths{config, config + "/projects"};
    for (const auto& sandbox : m_registry.sandboxes())
        if (sandbox->run())
            for (const auto layer : {policy::Layer::Global, policy::Layer::Project})
                paths.push_back(policy::settingsPath(layer, config, sandbox->project()));
    const QStringList watched = m_watcher->files() + m_watcher->directories();
    for (const auto& path : paths)
        if (const auto name = QFile::decodeName(path.c_str()); !watched.contains(name) && sys::exists(path))
            m_watcher->addPath(name);
}

void LivePolicy::reload(const SandboxPtr& sandbox, const loop::Done<>& done)
{
    Followed* followed = m_runs.find(sandbox->liveRun());
    if (!followed)
        return done({});
    followed->latest = ++m_reloads;
    m_services.workers.run(std::bind_front(readAgain, std::cref(m_services), sandbox->policyInputs(),
                                           sandbox->policy(), sandbox->run()->caller()),
                           [this, sandbox, done, number = m_reloads](const Result<Reloaded>& read) {
                               Followed* now = m_runs.find(sandbox->liveRun());
                               if (!now || now->latest != number)
                                   return done({});
                               if (!read)
                                   return done(fail(read.error()));
                               // A run that has taken only a part of its new rules cannot go on.
                               Result<> applied;
                               loop::runFor(sandbox->run(),
                                            [&] { applied = apply(sandbox, read->policy, read->outside); });
                               if (applied) {
                                   recordPolicyChange(*sandbox->recorder(),
                                                      std::exchange(now->values, read->values), read->values);
                                   sandbox->run()->notes().keep(valuesNote, now->values);
                               }
                               done(applied);
                           });
}

Result<> LivePolicy::apply(const SandboxPtr& sandbox, const std::shared_ptr<const policy::Policy>& policy,
                           const presets::Outside& outside)
{
    Run& run = *sandbox->run();
    auto rules = outside.addTo(TRY(networkRules(sandbox->spec(), *policy)));
    run.setOwnRules(rules);
    maskProxyPasswords(*sandbox->recorder(), outside.proxies);
    sandbox->setPolicy(policy, reachOf(*policy, rules));
    run.runner().send(runner::SetProxies{outside.proxies});
    updateGateRules(m_approvals, *sandbox);
    emit m_registry.policyChanged(sandbox);
    return {};
}

void LivePolicy::reloadAll(const std::string& project, const std::function<void()>& done)
{
    const auto reloading = loop::whenReleased(*this, done);
    for (const auto& sandbox : std::vector(m_registry.sandboxes())) {
        if (!project.empty() && sandbox->project() != project)
            continue;
        reload(sandbox, [sandbox, reloading](const Result<>& outcome) {
            const std::string lead = "The changed settings are not in force: ";
            const std::string cause = outcome || !sandbox->run() ? "" : outcome.error().message();
            sandbox->replaceNotice(lead, cause);
            if (!cause.empty())
                sandbox->run()->tell(lead + cause);
        });
    }
}

} // namespace paddock::supervisor
