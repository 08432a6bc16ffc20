#include "core/supervisor/lifecycle/retention.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/workspace/archive.h"
#include "core/files/workspace/siblings.h"
#include "core/supervisor/lifecycle/leftovers.h"

#include <set>
#include <sys/statvfs.h>

namespace paddock::supervisor {

/// What is set aside does not change, and nor does a base, so each is walked once.
struct Retention::Sizes {
    struct Workspace {
        std::int64_t setAside = 0;
        std::uint64_t own = 0;
        std::vector<std::string> bases;
    };
    using Times = std::map<std::string, std::int64_t>;

    std::map<std::string, Workspace> workspaces;
    std::map<std::string, std::uint64_t> bases;

    /// `times` has every sandbox's StoredSandbox::setAside, by its id.
    Usage measure(const Services& services, const Times& times)
    {
        std::erase_if(workspaces, [&](const auto& known) {
            return !times.contains(known.first) || times.at(known.first) != known.second.setAside;
        });
        Usage usage;
        std::set<std::string> wanted;
        std::set<std::string> listed;
        for (const auto& [id, setAside] : times) {
            const auto* workspace = measureOne(services, id, setAside);
            if (!workspace)
                continue;
            (setAside != 0 ? wanted : listed).insert(workspace->bases.begin(), workspace->bases.end());
            if (setAside != 0)
                usage.bytes += usage.own[id] = workspace->own;
        }
        std::erase_if(bases, [&](const auto& known) { return !wanted.contains(known.first); });
        for (const auto& base : wanted) {
            if (listed.contains(base))
                continue;
            if (!bases.contains(base))
                bases[base] = storage::diskUse(base);
            usage.bytes += bases[base];
        }

        struct statvfs disk{};
        if (::statvfs(services.places.state.c_str(), &disk) < 0) {
            usage.limit = usage.bytes;
            return usage;
        }
        const std::uint64_t size = disk.f_blocks * disk.f_frsize;
        usage.limit = size / 100 * percentOfDisk;
        usage.diskIsNearlyFull = disk.f_bavail * disk.f_frsize < std::min<std::uint64_t>(size / 20, 1 << 30);
        return usage;
    }

    const Workspace* measureOne(const Services& services, const std::string& id, std::int64_t setAside)
    {
        if (const auto known = workspaces.find(id); known != workspaces.end())
            return &known->second;
        const auto opened = services.workspaces.open(id);
        if (!opened)
            return nullptr;
        Workspace measured{setAside,
                           setAside != 0 ? storage::diskUse(opened->folder, services.lockedFiles.get()) : 0};
        for (const auto& each : workspace::withSiblings(*opened).value_or(std::vector{*opened}))
            for (const auto& layer : each.lower)
                if (!sys::isWithin(layer, each.folder) && std::ranges::count(each.laidOver, layer) == 0)
                    measured.bases.push_back(layer);
        return &(workspaces[id] = std::move(measured));
    }
};

struct Retention::Round {
    bool all = false;
    std::function<void(const Outcome&)> done;
    Outcome outcome;
    std::set<std::string> spared; ///< By id.
    bool lacksRoom = false;
};

Retention::Retention(Services& services, Registry& registry)
    : m_services(services), m_registry(registry), m_strand(services.workers),
      m_sizes(std::make_shared<Sizes>())
{
    const auto tidyNow = [this] {
        if (!m_registry.setAside().empty() && m_rounds.size() < 2)
            tidy(false);
    };
    connect(&m_hourly, &QTimer::timeout, this, tidyNow);
    // A moment later, so that whoever removed it can ask first, and hears what went.
    connect(&registry, &Registry::wasSetAside, this,
            [this, tidyNow] { QTimer::singleShot(std::chrono::seconds(1), this, tidyNow); });
    connect(&registry, &Registry::runBegan, this, [this, tidyNow](const SandboxPtr& sandbox) {
        std::erase_if(m_inTheWay, [this](const std::string& name) { return !m_registry.findSetAside(name); });
        if (!m_inTheWay.empty())
            sandbox->addNotice(
                "Room is short, but these removed sandboxes stay, since they have unexported work: " +
                text::join(m_inTheWay, ", ") + ". `paddock rm NAME --purge` deletes one.");
        tidyNow();
    });
    m_hourly.start(std::chrono::hours(1));
    tidyNow();
}

std::int64_t Retention::expiryOf(const StoredSandbox& stored)
{
    return stored.setAside + std::chrono::milliseconds(period).count();
}

void Retention::measure(const loop::Done<Usage>& done)
{
    Sizes::Times times;
    for (const auto& sandbox : m_registry.withFiles())
        times[sandbox->id()] = sandbox->stored().setAside;
    m_strand.run([&services = m_services, sizes = m_sizes, times] { return sizes->measure(services, times); },
                 done);
}

void Retention::tidy(bool all, const std::function<void(const Outcome&)>& done)
{
    m_rounds.push_back(std::make_shared<Round>(Round{all, done}));
    if (m_rounds.size() == 1)
        goOn(m_rounds.front());
}

void Retention::goOn(const std::shared_ptr<Round>& round)
{
    measure([this, round](Result<Usage> measured) {
        if (!measured)
            return conclude(*round);
        Usage& usage = *measured;
        round->lacksRoom = usage.lacksRoom();
        const auto& all = m_registry.setAside();
        if (!all.empty() && expiryOf(all.front()->stored()) <= text::nowMs())
            return drop(round, SandboxPtr(all.front()), usage.own[all.front()->id()]);
        const auto next = std::ranges::find_if(
            all, [&](const SandboxPtr& sandbox) { return !round->spared.contains(sandbox->id()); });
        if (next == all.end() || !(round->all || round->lacksRoom))
            return conclude(*round);

        // It is looked at again: the branch that had its work may have been deleted since.
        const SandboxPtr& sandbox = *next;
        sandbox->withFilesAsTheyAre(
            [hadWork = sandbox->stored().setAsideWithWork](Files& files) {
                const bool hasWork = hadWork || examine(files, Depth::FirstWork).hasWork();
                files.reopen();
                return hasWork;
            },
            [this, round, sandbox, bytes = usage.own[sandbox->id()],
             since = sandbox->stored().setAside](const Result<bool>& found) {
                const bool hasWork = found.value_or(true);
                if (sandbox->stored().setAside != since)
                    return goOn(round);
                (hasWork ? round->outcome.spared : round->outcome.deleted).push_back(sandbox->name());
                if (!hasWork)
                    return drop(round, sandbox, bytes);
                Registry::noteWork(*sandbox);
                round->spared.insert(sandbox->id());
                goOn(round);
            });
    });
}

void Retention::drop(const std::shared_ptr<Round>& round, const SandboxPtr& sandbox, std::uint64_t bytes)
{
    round->outcome.freed += bytes;
    m_registry.remove(sandbox, Registry::History::Keep);
    sandbox->afterFileWork([this, round] { goOn(round); });
}

void Retention::conclude(const Round& round)
{
    m_inTheWay = round.lacksRoom ? round.outcome.spared : std::vector<std::string>();
    if (round.done)
        ignore(sys::catching([&] { round.done(round.outcome); }));
    m_rounds.pop_front();
    if (!m_rounds.empty())
        goOn(m_rounds.front());
}

} // namespace paddock::supervisor
