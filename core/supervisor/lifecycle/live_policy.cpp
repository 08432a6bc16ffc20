#include "core/supervisor/lifecycle/live_policy.h"

#include "core/api/types/events.h"
#include "core/base/sys/files.h"
#include "core/network/presets/outside.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run.h"

#include <QFile>
#include <QFileSystemWatcher>

namespace paddock::supervisor {
namespace {

void maskProxyPasswords(Recorder& recorder, const policy::Proxies& proxies)
{
    for (const auto& proxy : {proxies.plain, proxies.secure})
        if (proxy && *proxy)
            recorder.learnSecrets({{"PROXY_PASSWORD", (*proxy)->password}});
}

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
    const Run* run = sandbox->run.get();
    const auto layers = layersFor(m_services, sandbox->record.spec, layers::Unaccepted::UseLastTrusted);
    m_runs[run] = {layers ? liveValuesOf(*layers) : std::vector<std::string>()};
    maskProxyPasswords(*sandbox->recorder, run->gateOptions().proxies);
    connect(run, &QObject::destroyed, this, [this, run] { m_runs.erase(run); });
    watchFiles();
}

void LivePolicy::watchFiles()
{
    const std::string& config = m_services.places.config;
    std::vector<std::string> paths{config, config + "/projects"};
    for (const auto& sandbox : m_registry.sandboxes())
        if (sandbox->run)
            for (const auto layer : {policy::Layer::Global, policy::Layer::Project})
                paths.push_back(policy::settingsPath(layer, config, sandbox->record.spec.project));
    const QStringList watched = m_watcher->files() + m_watcher->directories();
    for (const auto& path : paths)
        if (const auto name = QFile::decodeName(path.c_str()); !watched.contains(name) && sys::exists(path))
            m_watcher->addPath(name);
}

void LivePolicy::reload(const SandboxPtr& sandbox, const loop::Done<>& done)
{
    const auto followed = m_runs.find(sandbox->run.get());
    if (followed == m_runs.end() || sandbox->run->isEnding())
        return done({});
    const auto layers = layersFor(m_services, sandbox->record.spec, layers::Unaccepted::UseLastTrusted);
    if (!layers)
        return done(fail(layers.error()));
    const auto merged = std::make_shared<policy::Policy>(policy::merge(*layers));
    merged->files = sandbox->policy->files;
    merged->system = sandbox->policy->system;
    merged->network.caFile.reset();

    followed->second.latest = ++m_reloads;
    m_services.workers.run(
        [merged, caller = *m_approvals.callerOf(*sandbox), project = sandbox->record.spec.project] {
            return presets::resolveOutside(merged->network, caller, project);
        },
        [this, sandbox, merged, done, number = m_reloads,
         values = liveValuesOf(*layers)](const Result<presets::Outside>& outside) {
            const auto now = m_runs.find(sandbox->run.get());
            if (now == m_runs.end() || now->second.latest != number || sandbox->run->isEnding())
                return done({});
            merged->network.caFile = sandbox->policy->network.caFile;
            const Result<> applied = outside ? apply(sandbox, merged, *outside) : fail(outside.error());
            if (applied)
                recordPolicyChange(*sandbox->recorder, std::exchange(now->second.values, values), values);
            done(applied);
        });
}

Result<> LivePolicy::apply(const SandboxPtr& sandbox, const std::shared_ptr<const policy::Policy>& policy,
                           const presets::Outside& outside)
{
    Run& run = *sandbox->run;
    auto rules = outside.addTo(TRY(networkRules(sandbox->record.spec, *policy)));
    sandbox->policy = policy;
    sandbox->record.reach = reachOf(*policy, rules);
    run.setOwnRules(std::move(rules));
    maskProxyPasswords(*sandbox->recorder, outside.proxies);
    run.gate().setProxies(outside.proxies);
    run.gate().setRules(std::make_shared<policy::NetworkRules>(m_approvals.rulesFor(*sandbox)));
    m_registry.save(*sandbox);
    emit m_registry.policyChanged(sandbox);
    return {};
}

void LivePolicy::reloadAll(const std::string& project, const std::function<void()>& done)
{
    const auto left = std::make_shared<std::size_t>(1);
    const auto one = [left, done] {
        if (--*left == 0)
            done();
    };
    for (const auto& sandbox : std::vector(m_registry.sandboxes())) {
        if (!project.empty() && sandbox->record.spec.project != project)
            continue;
        ++*left;
        reload(sandbox, [this, sandbox, one](const Result<>& outcome) {
            constexpr std::string_view lead = "The changed settings are not in force: ";
            auto& notices = sandbox->record.notices;
            const auto stale = std::erase_if(notices, [&](const auto& old) { return old.starts_with(lead); });
            if (!outcome && sandbox->run) {
                notices.push_back(std::string(lead) + outcome.error().message());
                sandbox->run->tell(notices.back());
            }
            if (stale > 0 || !outcome)
                m_registry.save(*sandbox);
            one();
        });
    }
    one();
}

} // namespace paddock::supervisor
