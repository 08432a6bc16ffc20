#include "core/protocol/json.h"

#include "core/text/bytes.h"
#include "core/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::protocol {
namespace {

constexpr int deepest = 64;

bool convertStrings(Json& value, std::string (*convert)(std::string_view), int depth = 0)
{
    if (auto* text = value.get_ptr<std::string*>()) {
        if (std::ranges::any_of(*text, [](char byte) { return (byte & 0x80) != 0; }))
            *text = convert(*text);
    } else if (value.is_structured()) {
        for (Json& item : value)
            if (depth == deepest || !convertStrings(item, convert, depth + 1))
                return false;
    }
    return true;
}

} // namespace

std::string encode(Json value, int indent)
{
    convertStrings(value, &text::toWire);
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Result<Json> decode(std::string_view text)
{
    Json value = Json::parse(text, nullptr, false);
    if (value.is_discarded())
        return fail(Error::Code::Protocol, "the message is not valid JSON");
    if (!convertStrings(value, &text::fromWire))
        return fail(Error::Code::Protocol, "the message is nested more than 64 deep");
    return Result<Json>(std::in_place, std::move(value));
}

Json timeOrNull(std::int64_t ms)
{
    return ms == 0 ? Json() : Json(text::timestamp(ms));
}

Json textOrNull(const std::string& text)
{
    return text.empty() ? Json() : Json(text);
}

} // namespace paddock::protocol
