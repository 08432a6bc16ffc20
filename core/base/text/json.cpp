#include "core/base/text/json.h"

#include "core/base/text/bytes.h"
#include "core/base/text/shape.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::text {
namespace {

void convertStrings(Json& value, std::string (*convert)(std::string_view))
{
    if (auto* text = value.get_ptr<std::string*>()) {
        if (std::ranges::any_of(*text, [](char byte) { return (byte & 0x80) != 0; }))
            *text = convert(*text);
    } else if (value.is_structured()) {
        for (Json& item : value)
            convertStrings(item, convert);
    }
}

// Streams and files travel as long base64 strings in `params.data`, and the library takes a string a
// character at a time. Such a string goes first in its message, where it is copied whole. The message is JSON
// like any other.
constexpr std::string_view bulkOpening = R"({"params":{"data":")";
constexpr std::size_t smallestBulk = 512;

bool isBulk(std::string_view text)
{
    // With no early exit, the loop is vectorised.
    unsigned char special = 0;
    for (const unsigned char byte : text)
        special |= static_cast<unsigned char>((byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\'));
    return text.size() >= smallestBulk && special == 0;
}

std::string* bulkIn(Json& message)
{
    const auto params = message.find("params");
    if (params == message.end() || !params->contains("data"))
        return nullptr;
    auto* const data = params->at("data").get_ptr<std::string*>();
    return data && isBulk(*data) ? data : nullptr;
}

/// Of an object whose first member has been written.
std::string remainingMembers(Json object)
{
    return object.empty() ? "}" : encodeJson(std::move(object)).replace(0, 1, ",");
}

std::optional<Json> decodeBulk(std::string_view text)
{
    const auto end =
        text.starts_with(bulkOpening) ? text.find('"', bulkOpening.size()) : std::string_view::npos;
    if (end == std::string_view::npos)
        return std::nullopt;
    const auto bulk = text.substr(bulkOpening.size(), end - bulkOpening.size());
    const auto rest = text.substr(end);
    // A key that came again would replace the first.
    if (!isBulk(bulk) || rest.contains('\\') || rest.contains(R"("data")") || rest.contains(R"("params")"))
        return std::nullopt;
    auto message = decodeJson(std::string(bulkOpening).append(rest));
    if (!message)
        return std::nullopt;
    (*message)["params"]["data"] = bulk;
    return std::move(*message);
}

} // namespace

std::string encodeJson(Json value, int indent)
{
    if (const std::string* bulk = indent < 0 ? bulkIn(value) : nullptr) {
        std::string text(bulkOpening);
        text.reserve(bulk->size() + 256);
        text.append(*bulk).push_back('"');
        value["params"].erase("data");
        text += remainingMembers(std::move(value["params"]));
        value.erase("params");
        text += remainingMembers(std::move(value));
        return text;
    }
    convertStrings(value, &text::toWire);
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Result<Json> decodeJson(std::string_view text)
{
    if (auto message = decodeBulk(text))
        return Result<Json>(std::in_place, std::move(*message));
    TRY(checkJsonShape(text));
    Json value = Json::parse(text, nullptr, false);
    if (value.is_discarded())
        return fail(Error::Code::Protocol, "the message is not valid JSON");
    convertStrings(value, &text::fromWire);
    return Result<Json>(std::in_place, std::move(value));
}

} // namespace paddock::text
