#include "core/base/text/words.h"
#include "core/files/package_parsers/explaining.h"
#include "core/files/package_parsers/parsers.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <tuple>

namespace paddock::locks {
namespace {

using ChangeKind = PackageChange::Kind;
using SourceOrigin = PackageChange::Origin;
using Texts = std::set<std::string>;

/// All that a side says of one version of a package.
struct Release {
    bool isInstalled = false;
    std::string alias;
    Texts sources;
    std::set<std::pair<std::string, std::string>> hashes;
    std::optional<bool> direct;
    std::optional<bool> installScript;
};
using Releases = std::map<std::string, Release>;
using Packages = std::map<std::string, Releases>;

Result<Lock> readLock(Format format, std::string_view text)
{
    if (text::trim(text).empty())
        return Lock();
    if (std::ranges::any_of(linesOf(text), [](std::string_view line) { return line.starts_with("<<<<<<<"); }))
        return fail(Error::Code::Conflict, "it has conflict markers");
    // Some tools end a line there, and would read what the others take for a comment.
    if (format != Format::Npm &&
        std::ranges::any_of(linesOf(text), [](std::string_view line) { return line.contains('\r'); }))
        return fail(Error::Code::Invalid, "it has a carriage return within a line");
    if (text.contains('\0'))
        return fail(Error::Code::Invalid, "it is not text in UTF-8");
    constexpr std::array readers{readNpm, readPnpm, readYarn, readUv, readCargo, readGoMod, readGoSum};
    auto lock = TRY(readers.at(static_cast<std::size_t>(format))(text));
    for (const Entry& entry : lock.entries)
        if (entry.name.empty())
            return fail(Error::Code::Invalid,
                        "the package at line " + std::to_string(entry.node->line) + " has no name");
    return lock;
}

/// The project's own packages count only where one takes the place of somebody else's.
Packages packagesOf(const Lock& lock, const Lock& other)
{
    Texts foreign;
    for (const Entry& entry : other.entries)
        if (entry.role == Entry::Role::Package && !entry.sources.contains(localFolder))
            foreign.insert(entry.name);
    for (const Entry& entry : other.entries)
        if (entry.role == Entry::Role::Own)
            foreign.erase(entry.name);
    Packages packages;
    for (const Entry& entry : lock.entries) {
        if (entry.role == Entry::Role::Own && !foreign.contains(entry.name))
            continue;
        Release& release = packages[entry.name][entry.version];
        release.hashes.insert(entry.hashes.begin(), entry.hashes.end());
        if (entry.role == Entry::Role::Part)
            continue;
        release.isInstalled = true;
        release.alias = std::max(release.alias, entry.alias);
        release.sources.insert(entry.sources.begin(), entry.sources.end());
        release.direct = std::max(release.direct, entry.direct);
        release.installScript = std::max(release.installScript, entry.installScript);
    }
    return packages;
}

template <typename T>
std::set<T> lacking(const std::set<T>& all, const std::set<T>& taken)
{
    std::set<T> left;
    std::ranges::set_difference(all, taken, std::inserter(left, left.end()));
    return left;
}

std::string listed(const Texts& texts)
{
    const auto named = lacking(texts, Texts{""});
    return text::join({named.begin(), named.end()}, ", ");
}

std::vector<std::string> inOrder(const Texts& versions)
{
    std::vector sorted(versions.begin(), versions.end());
    std::ranges::sort(sorted,
                      [](const auto& one, const auto& other) { return compareVersions(one, other) < 0; });
    return sorted;
}

Texts installedOf(const Releases& releases)
{
    Texts versions;
    for (const auto& [version, release] : releases)
        if (release.isInstalled)
            versions.insert(version);
    return versions;
}

bool hasOtherHash(const Release& before, const Release& after)
{
    const auto fresh = lacking(after.hashes, before.hashes);
    const auto wasHashed = [&](const auto& hash) {
        const auto same = before.hashes.lower_bound({hash.first, ""});
        return same != before.hashes.end() && same->first == hash.first;
    };
    return std::ranges::any_of(fresh, wasHashed) ||
           (!fresh.empty() && !lacking(before.hashes, after.hashes).empty());
}

class LockComparer {
public:
    LockComparer(const Lock& before, const Lock& after, Summary& summary)
        : m_before(packagesOf(before, after)), m_after(packagesOf(after, before)), m_summary(summary)
    {
        for (const auto& [source, count] : countSources(m_before))
            m_usual.insert(source);
        if (!m_before.empty())
            return;
        const auto counts = countSources(m_after);
        for (const auto& [source, count] : counts)
            if (count > 1 && 2 * count > m_after.size())
                m_common.insert(source);
        summary.commonSource = listed(m_common);
    }

    void compare()
    {
        for (const auto& [name, releases] : m_before)
            m_after.try_emplace(name);
        for (const auto& [name, releases] : m_after)
            compare(name, m_before[name], releases);
        const auto rank = [](const PackageChange& change) {
            const bool isOdd =
                change.origin >= SourceOrigin::Unusual || change.hashChanged || change.hashDropped;
            return std::tuple(!isOdd, change.installScript != true, change.direct != true,
                              change.kind == ChangeKind::Removed, change.kind != ChangeKind::Added);
        };
        std::ranges::stable_sort(m_summary.packages, {}, rank);
    }

private:
    static std::map<std::string, std::size_t> countSources(const Packages& packages)
    {
        std::map<std::string, std::size_t> counts;
        for (const auto& [name, releases] : packages)
            for (const auto& [version, release] : releases)
                for (const auto& source : release.sources)
                    ++counts[source];
        counts.erase(localFolder);
        return counts;
    }

    void compare(const std::string& name, const Releases& before, const Releases& after)
    {
        const auto had = installedOf(before);
        const auto has = installedOf(after);
        auto gone = inOrder(lacking(had, has));
        auto fresh = inOrder(lacking(has, had));
        const auto beside = listed(lacking(had, lacking(had, has)));
        const auto major = [](const std::string& version) { return version.substr(0, version.find('.')); };
        // A version most likely became the one of the same major number. The rest pair off from the top.
        for (const bool anyMajor : {false, true}) {
            for (auto at = gone.size(); at-- > 0;) {
                const auto next = std::find_if(fresh.rbegin(), fresh.rend(), [&](const std::string& version) {
                    return anyMajor || major(version) == major(gone[at]);
                });
                if (next == fresh.rend())
                    continue;
                add({.name = name,
                     .kind = compareVersions(gone[at], *next) < 0 ? ChangeKind::Raised : ChangeKind::Lowered,
                     .from = gone[at],
                     .to = *next},
                    &before.at(gone[at]), after.at(*next));
                fresh.erase(std::next(next).base());
                gone.erase(gone.begin() + static_cast<std::ptrdiff_t>(at));
            }
        }
        for (const auto& version : fresh)
            add({.name = name, .to = version, .beside = beside}, nullptr, after.at(version));
        for (const auto& version : gone)
            m_summary.packages.push_back({.name = name,
                                          .alias = before.at(version).alias,
                                          .kind = ChangeKind::Removed,
                                          .from = version,
                                          .beside = beside,
                                          .direct = before.at(version).direct});
        for (const auto& [version, release] : after)
            if (const auto same = before.find(version); same != before.end())
                compareSame({.name = name, .from = version, .to = version}, same->second, release);
    }

    static bool hasOtherSource(const Release& before, const Release& after)
    {
        return !before.sources.empty() && !lacking(after.sources, before.sources).empty();
    }

    void compareSame(PackageChange change, const Release& before, const Release& after)
    {
        change.kind = hasOtherSource(before, after) ? ChangeKind::Source : ChangeKind::Hash;
        change.hashChanged = hasOtherHash(before, after);
        change.hashDropped = !before.hashes.empty() && after.hashes.empty() && !after.sources.empty();
        if (change.kind == ChangeKind::Source || change.hashChanged || change.hashDropped) {
            m_summary.bringsInstallScript |= after.installScript == true;
            add(std::move(change), &before, after);
        }
        m_summary.bringsInstallScript |= after.installScript == true && before.installScript == false;
    }

    void add(PackageChange change, const Release* before, const Release& after)
    {
        change.alias = after.alias;
        change.direct = after.direct;
        change.installScript = after.installScript;
        if (before != nullptr && hasOtherSource(*before, after)) {
            change.origin = SourceOrigin::Changed;
            change.oldSource = listed(before->sources);
            change.newSource = listed(lacking(after.sources, before->sources));
        } else if (before == nullptr) {
            change.newSource = listed(lacking(lacking(after.sources, m_usual), m_common));
            change.origin = !change.newSource.empty()                            ? SourceOrigin::Unusual
                            : !m_common.empty() || listed(after.sources).empty() ? SourceOrigin::Untold
                                                                                 : SourceOrigin::Usual;
        }
        m_summary.bringsInstallScript |=
            after.installScript == true &&
            (before == nullptr || before->installScript == false || change.origin == SourceOrigin::Changed);
        m_summary.packages.push_back(std::move(change));
    }

    Packages m_before;
    Packages m_after;
    Summary& m_summary;
    Texts m_usual;
    Texts m_common;
};

/// Pairing them takes the square of their number.
bool hasTooManyVersions(const Lock& lock)
{
    constexpr std::size_t most = 500;
    std::map<std::string_view, std::set<std::string_view>> versions;
    return std::ranges::any_of(lock.entries, [&](const Entry& entry) {
        auto& known = versions[entry.name];
        known.insert(entry.version);
        return known.size() > most;
    });
}

} // namespace
} // namespace paddock::locks

namespace paddock::parsers {

Result<locks::Summary> compareLocks(const jobs::CompareLocks& job)
{
    using namespace locks;
    auto older = readLock(job.format, withoutMark(job.before));
    auto newer = readLock(job.format, withoutMark(job.after));
    if (!newer)
        return Summary{job.format, newer.error().message()};
    if (!older)
        return Summary{job.format, "before the change, " + older.error().message()};
    const LockSide before{withoutMark(job.before), std::move(*older)};
    const LockSide after{withoutMark(job.after), std::move(*newer)};
    Summary tooMuch{job.format, "too much has changed in it"};
    if (hasTooManyVersions(before.lock) || hasTooManyVersions(after.lock))
        return tooMuch;

    Summary summary{job.format};
    LockComparer(before.lock, after.lock, summary).compare();
    if (summary.packages.size() > jobs::CompareLocks::mostPackages ||
        codec::encode(summary).size() >= jobs::CompareLocks::largestReply)
        return tooMuch;
    summary.unexplainedLines = TRY(countUnexplained(before, after, summary.packages));
    summary.endingsChanged = !job.before.empty() && !job.after.empty() &&
                             job.before.contains("\r\n") != job.after.contains("\r\n");
    return summary;
}

} // namespace paddock::parsers
