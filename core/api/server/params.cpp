#include "core/api/server/params.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::rpc {
namespace {

/// Text ends up in paths and arguments, where a NUL would cut it short unnoticed.
bool isPlainText(const Json& value)
{
    return value.is_string() && !value.get_ref<const std::string&>().contains('\0');
}

} // namespace

const Json& Params::raw(const std::string& key) const
{
    static const Json missing;
    const auto found = m_object->find(key);
    return found == m_object->end() ? missing : *found;
}

bool Params::has(const std::string& key) const
{
    return !raw(key).is_null();
}

std::unexpected<Error> Params::mustBe(const std::string& key, const std::string& what) const
{
    return fail(Error::Code::Invalid,
                "the parameter " + m_prefix + key + (has(key) ? " must be " : " is missing; it is ") + what);
}

Result<std::string> Params::text(const std::string& key, std::optional<std::string> fallback) const
{
    if (!has(key) && fallback)
        return std::move(*fallback);
    if (!isPlainText(raw(key)))
        return mustBe(key, "a string without NUL");
    return raw(key).get<std::string>();
}

Result<std::int64_t> Params::integer(const std::string& key, std::int64_t least, std::int64_t most,
                                     std::optional<std::int64_t> fallback) const
{
    if (!has(key) && fallback)
        return *fallback;
    const Json& value = raw(key);
    // Some clients write every number as a double.
    const double number = value.is_number() ? value.get<double>() : 0.5;
    if (number < static_cast<double>(least) || number > static_cast<double>(most) ||
        number != std::floor(number))
        return mustBe(key, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    return static_cast<std::int64_t>(number);
}

Result<double> Params::number(const std::string& key, double least, double most) const
{
    if (!raw(key).is_number() || raw(key) < least || raw(key) > most)
        return mustBe(key, "a number from " + Json(least).dump() + " to " + Json(most).dump());
    return raw(key).get<double>();
}

Result<bool> Params::flag(const std::string& key, bool fallback) const
{
    if (!has(key))
        return fallback;
    if (!raw(key).is_boolean())
        return mustBe(key, "true or false");
    return raw(key).get<bool>();
}

Result<std::string> Params::base64(const std::string& key) const
{
    auto bytes =
        raw(key).is_string() ? text::fromBase64(raw(key).get_ref<const std::string&>()) : std::nullopt;
    if (!bytes)
        return mustBe(key, "base64");
    return std::move(*bytes);
}

Result<Params> Params::object(const std::string& key) const
{
    if (!raw(key).is_object())
        return mustBe(key, "an object");
    return Params(raw(key), m_prefix + key + '.');
}

Result<std::vector<std::string>> Params::texts(const std::string& key) const
{
    if (!has(key))
        return {};
    if (!raw(key).is_array() || !std::ranges::all_of(raw(key), isPlainText))
        return mustBe(key, "a list of strings without NUL");
    return raw(key).get<std::vector<std::string>>();
}

Result<std::map<std::string, std::string>> Params::textMap(const std::string& key) const
{
    if (!has(key))
        return {};
    if (!raw(key).is_object() || !std::ranges::all_of(raw(key), isPlainText))
        return mustBe(key, "an object of strings without NUL");
    auto entries = raw(key).get<std::map<std::string, std::string>>();
    std::erase_if(entries, [](const auto& entry) { return entry.first.contains('\0'); });
    return entries;
}

Result<std::vector<Params>> Params::objects(const std::string& key) const
{
    std::vector<Params> items;
    if (has(key) && (!raw(key).is_array() || !std::ranges::all_of(raw(key), &Json::is_object)))
        return mustBe(key, "a list of objects");
    for (const Json& item : raw(key))
        items.emplace_back(item, m_prefix + key + "[].");
    return items;
}

} // namespace paddock::rpc
