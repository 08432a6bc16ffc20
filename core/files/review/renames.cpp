#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/files/git/similarity.h"
#include "core/files/review/rows.h"

#include "core/files/tree/stamp.h"
#include <algorithm>

namespace paddock::review {
namespace {

constexpr int leastSimilarity = 50;
/// With more pairs than this, only files that kept their name are compared.
constexpr std::size_t mostPairs = 250'000;
constexpr std::uint64_t largestSigned = 1 << 20;

using RowList = std::vector<Row*>;
using Renames = std::map<std::string, std::string>;

/// How many final bytes two paths share. Of equal files, the one that only moved is the likeliest source.
std::size_t sharedEnding(std::string_view a, std::string_view b)
{
    return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

/// Takes the pairs that it finds out of both lists. A file that cannot be read is left unpaired.
void pairEqual(Trees& trees, RowList& gone, RowList& fresh, Renames& renames)
{
    std::set<std::uint64_t> freshSizes;
    for (const auto* row : fresh)
        freshSizes.insert(row->after.size);
    for (const bool sameName : {true, false}) {
        const auto keyFor = [&](const Row& row, const Version& version) {
            const auto identity = trees.contents.identity(version);
            if (!identity || (version.size == 0 && !sameName))
                return std::string();
            return *identity + (version.isLink() ? "@" : "/") + (sameName ? sys::baseName(row.path) : "");
        };
        std::map<std::string, RowList> sources;
        std::set<std::uint64_t> sizes;
        for (auto* row : gone) {
            if (freshSizes.contains(row->before.size)) {
                sources[keyFor(*row, row->before)].push_back(row);
                sizes.insert(row->before.size);
            }
        }
        sources.erase("");
        std::set<const Row*> paired;
        for (auto* row : fresh) {
            const auto found =
                sizes.contains(row->after.size) ? sources.find(keyFor(*row, row->after)) : sources.end();
            if (found == sources.end() || found->second.empty())
                continue;
            auto& twins = found->second;
            const auto best = std::ranges::max_element(
                twins.begin(), twins.begin() + std::min<std::size_t>(twins.size(), 100), {},
                [&](const Row* source) { return sharedEnding(source->path, row->path); });
            renames[row->path] = (*best)->path;
            paired.insert({*best, row});
            twins.erase(best);
        }
        for (auto* list : {&gone, &fresh})
            std::erase_if(*list, [&](const Row* row) { return paired.contains(row); });
    }
}

void pairSimilar(Trees& trees, RowList gone, RowList fresh, Renames& renames)
{
    const auto unfit = [](const Version& version) {
        return !version.isFile() || version.size == 0 || version.size > largestSigned;
    };
    std::erase_if(gone, [&](const Row* row) { return unfit(row->before); });
    std::erase_if(fresh, [&](const Row* row) { return unfit(row->after); });
    const bool allPairs = gone.size() * fresh.size() <= mostPairs;
    std::multimap<std::string, const Row*> sources;
    for (const auto* row : gone)
        sources.emplace(allPairs ? "" : sys::baseName(row->path), row);

    std::map<const Version*, diff::Signature> signatures;
    const auto signatureOf = [&](const Version& version) -> const diff::Signature& {
        if (!signatures.contains(&version))
            signatures.emplace(&version, diff::Signature(trees.contents.read(version).value_or("")));
        return signatures.at(&version);
    };
    std::multimap<int, std::pair<const Row*, const Row*>, std::greater<>> candidates;
    std::size_t tried = 0;
    for (const auto* row : fresh) {
        const auto [first, end] = sources.equal_range(allPairs ? "" : sys::baseName(row->path));
        for (auto source = first; source != end && tried < mostPairs; ++source, ++tried) {
            const auto& before = source->second->before;
            if (before.size > 2 * row->after.size || row->after.size > 2 * before.size)
                continue;
            if (const int score = signatureOf(before).similarity(signatureOf(row->after));
                score >= leastSimilarity)
                candidates.emplace(score, std::pair(source->second, row));
        }
        signatures.erase(&row->after);
    }
    std::set<const Row*> used;
    for (const auto& [score, pair] : candidates)
        if (!renames.contains(pair.second->path) && used.insert(pair.first).second)
            renames[pair.second->path] = pair.first->path;
}

} // namespace

void findRenames(Trees& trees, std::vector<Row>& rows)
{
    RowList gone;
    RowList fresh;
    digest::Sha256 key;
    key.add(std::to_string(trees.context.generation));
    for (auto& row : rows) {
        const bool isGone = row.before.hasContent() && !row.after.exists();
        if (row.ignored || !(isGone || (row.after.hasContent() && !row.before.exists())))
            continue;
        (isGone ? gone : fresh).push_back(&row);
        key.add(row.path + '\0').add(tree::stampOf(row.after.node));
    }
    if (gone.empty() || fresh.empty())
        return;

    std::map<std::string, Row*> goneByPath;
    for (auto* row : gone)
        goneByPath[row->path] = row;
    auto& context = trees.context;
    if (auto now = key.finish(); now != context.renamesKey) {
        context.renames.clear();
        pairEqual(trees, gone, fresh, context.renames);
        pairSimilar(trees, gone, fresh, context.renames);
        // After a cancellation every file passes for one that cannot be read.
        context.renamesKey = sys::checkCancelled() ? std::move(now) : "";
    }
    for (auto& row : rows) {
        if (const auto found = context.renames.find(row.path); found != context.renames.end()) {
            row.oldPath = found->second;
            row.before = std::exchange(goneByPath.at(row.oldPath)->before, {});
        }
    }
    std::erase_if(rows,
                  [](const Row& row) { return !row.before.exists() && !row.after.exists() && !row.ignored; });
}

} // namespace paddock::review
