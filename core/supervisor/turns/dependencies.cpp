#include "core/supervisor/turns/dependencies.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/files/git/package_jobs.h"
#include "core/record/audit/installs.h"
#include "core/supervisor/turns/texts.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <nlohmann/json.hpp>

namespace paddock::turns {
namespace {

using locks::PackageChange;

void feedInstalls(audit::InstallLog& log, const api::Event& event)
{
    if (const auto exec = event.as<api::ExecEvent>())
        log.exec({event.time().ms, exec->pid, exec->ppid, exec->path, exec->argv, exec->cwd});
    else if (const auto exit = event.as<api::ExitEvent>())
        log.exit(exit->pid);
    else if (const auto connect = event.as<api::ConnectEvent>())
        log.connect(connect->pid.value_or(0), connect->host, connect->verdict == api::RuleVerdict::Allow);
    else
        log.stop();
}

/// The window lists the changes again and again, so only the events since the last time are read.
std::shared_ptr<const audit::InstallLog> readInstalls(supervisor::Services& services,
                                                      const std::string& sandbox)
{
    struct Read {
        std::int64_t lastEvent = 0;
        std::shared_ptr<const audit::InstallLog> log = std::make_shared<audit::InstallLog>();
    };
    constexpr std::size_t mostRemembered = 32;
    static std::mutex mutex;
    static std::map<std::string, Read> remembered;

    const auto flushed = std::make_shared<std::promise<void>>();
    const auto written = flushed->get_future();
    services.store.writer->flush([flushed](const Result<>&) { flushed->set_value(); });
    written.wait_for(std::chrono::seconds(30));

    std::unique_lock lock(mutex);
    Read read = remembered[sandbox];
    lock.unlock();
    std::shared_ptr<audit::InstallLog> longer;
    const auto onEvent = [&](const database::Row& row) {
        if (!longer)
            read.log = longer = std::make_shared<audit::InstallLog>(*read.log);
        read.lastEvent = row.number(0);
        if (auto body = text::decodeJson(row.text(1)))
            feedInstalls(*longer, api::Event(api::Any(std::move(*body))));
    };
    const auto reader = services.borrowReader();
    if (!reader || !(*reader)->run("SELECT seq, body FROM events WHERE sandbox = ? AND seq > ? AND kind IN "
                                   "('exec', 'exit', 'connect', 'stop') ORDER BY seq",
                                   {sandbox, read.lastEvent}, onEvent))
        return Read().log;
    lock.lock();
    if (remembered.size() > mostRemembered)
        remembered.clear();
    return (remembered[sandbox] = read).log;
}

std::optional<audit::Ecosystem> ecosystemOf(locks::Format format)
{
    if (format == locks::Format::GoMod || format == locks::Format::GoSum)
        return std::nullopt;
    return format == locks::Format::Cargo ? audit::Ecosystem::Rust
           : format == locks::Format::Uv  ? audit::Ecosystem::Python
                                          : audit::Ecosystem::Node;
}

std::string shownPart(const std::string& part)
{
    constexpr std::size_t longest = 300;
    return text::visible(startOf(part, longest)) + (part.size() > longest ? "…" : "");
}

std::string shownSource(const std::string& source)
{
    return source.empty() ? "the default source" : shownPart(source);
}

std::vector<std::string> remarksOnPackage(const PackageChange& package)
{
    using enum PackageChange::Origin;
    std::vector<std::string> remarks;
    if (package.origin == Changed)
        remarks.push_back("now from " + shownSource(package.newSource) + " instead of " +
                          shownSource(package.oldSource));
    if (package.hashChanged || package.hashDropped)
        remarks.emplace_back(package.hashDropped ? "its hash was removed"
                                                 : "another hash at the same version");
    if (!package.alias.empty())
        remarks.push_back("as " + shownPart(package.alias));
    if (!package.beside.empty())
        remarks.push_back((package.kind == PackageChange::Kind::Added ? "beside " : "leaving ") +
                          shownPart(package.beside));
    if (package.direct)
        remarks.emplace_back(*package.direct ? "direct" : "indirect");
    if (package.origin == Usual || package.origin == Unusual)
        remarks.push_back(package.origin == Usual ? "from your usual source"
                                                  : "from " + shownPart(package.newSource));
    return remarks;
}

void noteInstall(api::DependencyChange& change, const audit::InstallRun& run)
{
    constexpr std::size_t mostSaid = 3;
    change.ran = run.commands;
    std::vector<std::string> said;
    for (std::size_t at = 0; at < std::min(run.commands.size(), mostSaid); ++at)
        said.push_back('`' + run.commands[at] + '`');
    if (run.commands.size() > mostSaid)
        said.push_back("and " + std::to_string(run.commands.size() - mostSaid) + " more");
    change.remarks.push_back("at install it ran " + text::join(said, ", "));
    std::vector<std::string> reached;
    std::vector<std::string> refused;
    for (const auto& [host, wasReached] : run.hosts) {
        change.contacted.push_back(host);
        (wasReached ? reached : refused).push_back(text::visible(host));
    }
    if (!reached.empty() || refused.empty())
        change.remarks.push_back("contacted " + (reached.empty() ? "no host" : text::join(reached, ", ")));
    if (!refused.empty())
        change.remarks.push_back("tried in vain to reach " + text::join(refused, ", "));
}

std::string sentenceOf(const PackageChange& package, const std::vector<std::string>& remarks)
{
    using enum PackageChange::Kind;
    const auto name = shownPart(package.name);
    const auto from = shownPart(package.from);
    const auto to = shownPart(package.to);
    const auto head = package.kind == Added     ? "Added " + name + ' ' + to
                      : package.kind == Removed ? "Removed " + name + ' ' + from
                      : package.kind == Raised  ? "Raised " + name + " from " + from + " to " + to
                      : package.kind == Lowered ? "Lowered " + name + " from " + from + " to " + to
                      : package.kind == Source  ? "Changed the source of " + name + ' ' + to
                                                : "Changed the hash of " + name + ' ' + to;
    return std::string(text::trim(head)) + (remarks.empty() ? "" : ": " + text::join(remarks, "; ")) + '.';
}

std::string noteOn(const locks::Summary& lock, int changedLines)
{
    std::vector<std::string> sentences;
    if (!lock.commonSource.empty())
        sentences.push_back("Unless said otherwise, they come from " + shownPart(lock.commonSource) + '.');
    if (lock.packages.empty())
        sentences.emplace_back(changedLines > 0
                                   ? "Its lines changed, but no package's version, source or hash did."
                                   : "No package changed.");
    else if (lock.unexplainedLines > 0)
        sentences.push_back("This does not explain " +
                            text::count(lock.unexplainedLines, "other changed line") + '.');
    if (lock.endingsChanged)
        sentences.emplace_back("Its line endings changed.");
    return text::join(sentences, " ");
}

} // namespace

const audit::InstallLog& DependencyWords::installs()
{
    if (!m_installs) {
        m_installs = readInstalls(*m_services, m_sandbox);
        m_until = m_findUntil ? m_findUntil() : m_until;
    }
    return *m_installs;
}

std::vector<api::DependencyChange> DependencyWords::listOf(const std::string& path,
                                                           const locks::Summary& lock, std::size_t most)
{
    static_assert(static_cast<int>(PackageChange::Kind::Hash) ==
                  static_cast<int>(api::DependencyChangeKind::Hash));
    const auto ecosystem = ecosystemOf(lock.format);
    std::vector<api::DependencyChange> list;
    for (const auto& package : lock.packages) {
        if (list.size() == most)
            break;
        const bool isNew = package.kind == PackageChange::Kind::Added;
        const bool isGone = package.kind == PackageChange::Kind::Removed;
        api::DependencyChange change{.name = package.name,
                                     .kind = static_cast<api::DependencyChangeKind>(package.kind),
                                     .from = isNew ? std::nullopt : std::optional(package.from),
                                     .to = isGone ? std::nullopt : std::optional(package.to),
                                     .oldSource = package.oldSource,
                                     .newSource = package.newSource,
                                     .direct = package.direct,
                                     .installScript = package.installScript == true,
                                     .remarks = remarksOnPackage(package),
                                     .lockFile = path};
        std::optional<audit::InstallRun> run;
        if (ecosystem && !isGone)
            run = installs().runOf({*ecosystem, package.alias.empty() ? package.name : package.alias,
                                    package.to, package.newSource, sys::parentPath(path),
                                    ecosystem == audit::Ecosystem::Node && !isNew && !change.installScript},
                                   m_until);
        if (run && !run->commands.empty())
            noteInstall(change, *run);
        else if (change.installScript)
            change.remarks.emplace_back("has an install script, which was not seen to run");
        // Cargo runs a crate's script only when it builds it.
        else if (run && isNew && ecosystem != audit::Ecosystem::Rust)
            change.remarks.emplace_back("nothing was seen to run at install");
        change.sentence = sentenceOf(package, change.remarks);
        list.push_back(std::move(change));
    }
    return list;
}

void DependencyWords::describe(const locks::Summary& lock, api::Change& change)
{
    // A message has 16 MiB, and the other changes need room too.
    constexpr std::size_t mostBytes = 6 << 20;
    auto problem = lock.problem;
    auto list = listOf(change.path, lock, SIZE_MAX);
    if (const auto bytes = api::encodeText(list).size(); m_bytes + bytes > mostBytes)
        problem = "too many packages have changed";
    else
        m_bytes += bytes;
    if (!problem.empty()) {
        change.dependencyNote = "Its packages cannot be listed: " + shownPart(problem) + '.';
        return;
    }
    const int changedLines = change.added + change.removed;
    change.dependencies = std::move(list);
    change.unexplainedLines = lock.packages.empty()
                                  ? changedLines
                                  : std::min(static_cast<int>(lock.unexplainedLines), changedLines);
    change.dependencyNote = noteOn(lock, changedLines);
}

void DependencyWords::addTo(std::vector<api::DependencyChange>& list, api::PackageCounts& counts,
                            const std::string& path, const locks::Summary& lock)
{
    constexpr std::size_t mostListed = 200;
    constexpr std::size_t longestField = 300;
    counts.unreadFiles += lock.problem.empty() ? 0 : 1;
    // A go.sum repeats its go.mod, and adds only the hashes.
    auto news = lock;
    if (lock.format == locks::Format::GoSum)
        std::erase_if(news.packages,
                      [](const auto& package) { return package.kind != PackageChange::Kind::Hash; });
    for (const auto& package : news.packages)
        ++(package.kind == PackageChange::Kind::Added     ? counts.added
           : package.kind == PackageChange::Kind::Removed ? counts.removed
                                                          : counts.changed);
    for (auto& change : listOf(path, news, mostListed - list.size())) {
        for (auto* field : {&change.name, &change.oldSource, &change.newSource})
            *field = startOf(*field, longestField);
        for (auto* version : {&change.from, &change.to})
            *version =
                version->transform([](const std::string& whole) { return startOf(whole, longestField); });
        list.push_back(std::move(change));
    }
}

} // namespace paddock::turns
