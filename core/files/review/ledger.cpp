#include "core/files/review/ledger.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace paddock::review {
namespace {

using Json = nlohmann::json;

constexpr int ledgerVersion = 1;
constexpr std::size_t mostDiscardsKept = 20;

std::string bytesIn(const Json& json)
{
    return text::fromWire(json.get<std::string>());
}

Json storedForm(const Baseline& baseline)
{
    auto json = Json::array({journal::encode(baseline.state)});
    if (baseline.ancestor)
        json.push_back(journal::encode(*baseline.ancestor));
    if (baseline.ancestor && baseline.checkoutIsAhead)
        json.push_back(true);
    return json;
}

Baseline baselineIn(const Json& json)
{
    return {journal::decode(json.at(0)),
            json.size() > 1 ? std::optional(journal::decode(json[1])) : std::nullopt, json.size() > 2};
}

Json storedForm(const journal::Steps& steps)
{
    auto json = Json::array();
    for (const auto& step : steps)
        json.push_back({text::toWire(step.path), journal::encode(step.before), journal::encode(step.after)});
    return json;
}

journal::Steps stepsIn(const Json& json)
{
    journal::Steps steps;
    for (const auto& step : json)
        steps.push_back({bytesIn(step.at(0)), journal::decode(step.at(1)), journal::decode(step.at(2))});
    return steps;
}

Json storedForm(const PastExport& past)
{
    Json json{
        {"time", past.time},      {"folder", text::toWire(past.folder)}, {"steps", storedForm(past.steps)},
        {"paths", Json::array()}, {"baselines", Json::array()},          {"branches", Json::array()}};
    for (const auto& path : past.paths)
        json["paths"].push_back(text::toWire(path));
    for (const auto& [path, before, after] : past.baselines)
        json["baselines"].push_back(
            {text::toWire(path), before ? storedForm(*before) : Json(), storedForm(after)});
    for (const auto& [checkout, name, before, after] : past.branches)
        json["branches"].push_back({text::toWire(checkout), text::toWire(name), before, after});
    if (past.formerDestination)
        json["former_destination"] = text::toWire(*past.formerDestination);
    if (past.repositories > 1)
        json["repositories"] = past.repositories;
    return json;
}

PastExport exportIn(const Json& json)
{
    PastExport past{
        .time = json.at("time"), .folder = bytesIn(json.at("folder")), .steps = stepsIn(json.at("steps"))};
    for (const auto& path : json.at("paths"))
        past.paths.push_back(bytesIn(path));
    for (const auto& moved : json.at("baselines"))
        past.baselines.push_back({bytesIn(moved.at(0)),
                                  moved.at(1).is_null() ? std::nullopt : std::optional(baselineIn(moved[1])),
                                  baselineIn(moved.at(2))});
    for (const auto& move : json.at("branches"))
        past.branches.push_back({bytesIn(move.at(0)), bytesIn(move.at(1)), move.at(2), move.at(3)});
    if (json.contains("former_destination"))
        past.formerDestination = bytesIn(json["former_destination"]);
    past.repositories = json.value("repositories", std::size_t{1});
    return past;
}

Json storedForm(const std::map<std::string, std::string>& table)
{
    auto json = Json::object();
    for (const auto& [key, value] : table)
        json[text::toWire(key)] = value;
    return json;
}

std::map<std::string, std::string> tableIn(const Json& json)
{
    std::map<std::string, std::string> table;
    for (const auto& item : json.items())
        table.emplace(text::fromWire(item.key()), item.value());
    return table;
}

/// For a ledger of a release that kept no destination.
void deriveDestination(Ledger& ledger)
{
    for (auto& past : ledger.exports) {
        if (past.branches.empty())
            continue;
        ledger.commits.insert(past.branches.back().after);
        if (past.branch() != ledger.destination)
            past.formerDestination = std::exchange(ledger.destination, past.branch());
    }
}

} // namespace

const PastExport::Moved* PastExport::find(const std::string& path) const
{
    const auto found = std::ranges::lower_bound(baselines, path, tree::PathOrder(), &Moved::path);
    return found != baselines.end() && found->path == path ? &*found : nullptr;
}

Result<Ledger> Ledger::load(const std::string& path)
{
    auto bytes = sys::readFile(path, 1 << 30);
    if (!bytes && bytes.error().errnum() == ENOENT)
        return Ledger();
    try {
        const auto json = Json::parse(TRY(std::move(bytes)));
        if (json.at("version") > ledgerVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        Ledger ledger;
        for (const auto& item : json.at("baselines").items())
            ledger.baselines.emplace(text::fromWire(item.key()), baselineIn(item.value()));
        for (const auto& past : json.at("exports"))
            ledger.exports.push_back(exportIn(past));
        // The keys that are read with value() are left out while their lists are empty.
        for (const auto& past : json.value("inherited", Json::array()))
            ledger.inherited.push_back(exportIn(past));
        ledger.undone = json.at("undone").get<std::set<std::int64_t>>();
        for (const auto& name : json.at("branches"))
            ledger.branches.insert(bytesIn(name));
        ledger.discarded = stepsIn(json.at("discarded"));
        for (const auto& steps : json.value("earlier_discards", Json::array()))
            ledger.earlierDiscards.push_back(stepsIn(steps));
        ledger.heads = tableIn(json.at("heads"));
        for (const auto& variable : json.value("git_environment", Json::array()))
            ledger.gitEnvironment[variable.at(0)] = bytesIn(variable.at(1));
        ledger.lastTransaction = json.at("last_transaction");
        ledger.commits = json.value("commits", std::set<std::string>());
        ledger.trunk = text::fromWire(json.value("trunk", ""));
        ledger.trunkCommit = json.value("trunk_commit", "");
        if (json.contains("destination"))
            ledger.destination = bytesIn(json["destination"]);
        else
            deriveDestination(ledger);
        ledger.lastJoint = json.value("last_joint", "");
        ledger.discardTimes = json.value("discard_times", std::vector<std::int64_t>());
        return ledger;
    } catch (const Json::exception&) {
        return fail(Error::Code::State,
                    path + " is damaged; without it, the review starts again from the base");
    }
}

Result<> Ledger::save(const std::string& path) const
{
    Json json{{"version", ledgerVersion},           {"baselines", Json::object()},
              {"exports", Json::array()},           {"branches", Json::array()},
              {"discarded", storedForm(discarded)}, {"heads", storedForm(heads)},
              {"last_transaction", lastTransaction}};
    for (const auto& [name, baseline] : baselines)
        json["baselines"][text::toWire(name)] = storedForm(baseline);
    for (const auto& past : exports)
        json["exports"].push_back(storedForm(past));
    for (const auto& past : inherited)
        json["inherited"].push_back(storedForm(past));
    json["undone"] = undone;
    json["destination"] = text::toWire(destination);
    json["commits"] = commits;
    json["trunk"] = text::toWire(trunk);
    json["trunk_commit"] = trunkCommit;
    if (!lastJoint.empty())
        json["last_joint"] = lastJoint;
    if (!discardTimes.empty())
        json["discard_times"] = discardTimes;
    for (const auto& name : branches)
        json["branches"].push_back(text::toWire(name));
    for (const auto& steps : earlierDiscards)
        json["earlier_discards"].push_back(storedForm(steps));
    for (const auto& [name, value] : gitEnvironment)
        json["git_environment"].push_back(Json::array({name, text::toWire(value)}));
    return sys::replaceFile(path, json.dump());
}

void Ledger::pushDiscard(journal::Steps steps)
{
    if (!discarded.empty())
        earlierDiscards.push_back(std::move(discarded));
    discarded = std::move(steps);
    if (earlierDiscards.size() >= mostDiscardsKept)
        earlierDiscards.erase(earlierDiscards.begin());
    if (!discarded.empty())
        discardTimes.push_back(std::max(text::nowMs(), discardTimes.empty() ? 0 : discardTimes.back() + 1));
    if (discardTimes.size() > mostDiscardsKept)
        discardTimes.erase(discardTimes.begin());
}

journal::Steps Ledger::popDiscard()
{
    auto last = std::exchange(discarded, {});
    if (!last.empty() && !discardTimes.empty())
        discardTimes.pop_back();
    if (!earlierDiscards.empty()) {
        discarded = std::move(earlierDiscards.back());
        earlierDiscards.pop_back();
    }
    return last;
}

std::set<std::string> Ledger::blobsInUse() const
{
    std::set<std::string> blobs;
    const auto addBaseline = [&](const Baseline& baseline) {
        blobs.insert({baseline.state.blob, baseline.ancestor.value_or(journal::State()).blob});
    };
    const auto addSteps = [&](const journal::Steps& steps) {
        for (const auto& step : steps)
            blobs.insert({step.before.blob, step.after.blob});
    };
    for (const auto& [path, baseline] : baselines)
        addBaseline(baseline);
    addSteps(discarded);
    for (const auto& steps : earlierDiscards)
        addSteps(steps);
    for (const auto* list : {&exports, &inherited}) {
        for (const auto& past : *list) {
            addSteps(past.steps);
            for (const auto& moved : past.baselines)
                addBaseline(moved.before.value_or(Baseline()));
        }
    }
    return blobs;
}

Shown loadShown(const std::string& path)
{
    try {
        const auto bytes = sys::readFile(path, 1 << 30);
        // What cannot be read vouches for nothing.
        if (!bytes)
            return {.whole = bytes.error().errnum() != ENOENT};
        const auto json = Json::parse(*bytes);
        Shown shown{tableIn(json.at("shown")), json.at("whole").get<bool>()};
        for (const auto& content : json.value("contents", Json::array()))
            shown.contents.emplace(bytesIn(content.at(0)), content.at(1).get<std::string>());
        return shown;
    } catch (const Json::exception&) {
        return {.whole = true};
    }
}

Result<> saveShown(const std::string& path, const Shown& shown)
{
    if (shown.versions.empty() && !shown.whole)
        return sys::removeTree(path);
    TRY(sys::makeFolders(sys::parentPath(path)));
    Json json{{"version", ledgerVersion}, {"shown", storedForm(shown.versions)}, {"whole", shown.whole}};
    for (const auto& [name, content] : shown.contents)
        json["contents"].push_back(Json::array({text::toWire(name), content}));
    return sys::replaceFile(path, json.dump(), 0600, sys::Durability::Unsynced);
}

} // namespace paddock::review
