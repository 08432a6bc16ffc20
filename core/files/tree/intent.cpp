#include "core/files/tree/intent.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <nlohmann/json.hpp>

namespace paddock::journal {
namespace {

constexpr int journalVersion = 1;

} // namespace

Result<> Intent::save(const std::string& path) const
{
    auto list = nlohmann::json::array();
    for (const auto& step : steps)
        list.push_back({text::toWire(step.path), encode(step.before), encode(step.after)});
    const nlohmann::json stored{
        {"version", journalVersion}, {"id", id}, {"folder", text::toWire(folder)}, {"steps", list}};
    return sys::replaceFile(path, stored.dump());
}

Result<std::optional<Intent>> Intent::load(const std::string& path)
{
    auto bytes = sys::readFile(path, 1 << 30);
    if (!bytes && bytes.error().errnum() == ENOENT)
        return std::nullopt;
    try {
        const auto stored = nlohmann::json::parse(TRY(std::move(bytes)));
        if (stored.at("version") > journalVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        Intent intent{stored.at("id"), text::fromWire(stored.at("folder").get<std::string>())};
        for (const auto& step : stored.at("steps"))
            intent.steps.push_back(
                {text::fromWire(step.at(0).get<std::string>()), decode(step.at(1)), decode(step.at(2))});
        return intent;
    } catch (const nlohmann::json::exception&) {
        return fail(Error::Code::State, path + " is damaged");
    }
}

Result<> afterRecovery(Result<> outcome, const Result<bool>& done)
{
    if (outcome || (done && *done))
        return {};
    if (!done)
        return fail(outcome.error().code(),
                    outcome.error().message() +
                        "; the rest will be taken back when this is mended: " + done.error().message());
    return outcome;
}

} // namespace paddock::journal
