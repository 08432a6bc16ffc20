#include "core/api/types/codec.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace paddock::api {

template const Type& typeOf<std::vector<std::string>>();
template const Type& typeOf<std::map<std::string, std::string>>();
template const Type& typeOf<std::optional<std::string>>();

namespace {

using Kind = Type::Kind;

template <typename T>
const T& as(const void* value)
{
    return *static_cast<const T*>(value);
}

bool isBlank(const Json& json, const Field& field)
{
    switch (field.type->kind) {
    case Kind::Optional:
    case Kind::Any:
        return json.is_null();
    case Kind::Time:
        return !as<Time>(field.value);
    default:
        return json.is_string()    ? json.get_ref<const std::string&>().empty()
               : json.is_boolean() ? !json.get<bool>()
               : json.is_number()  ? json == 0
                                   : json.empty();
    }
}

class Encoder final : public Visitor {
public:
    Encoder(Flow flow, const Json* firstValues) : m_flow(flow), m_firstValues(firstValues) {}

    void visit(const Field& field) override
    {
        Json json = encode(field.value, *field.type, m_flow);
        if (!field.name) {
            for (auto& [name, value] : json.items())
                if (json.is_object() && !object.contains(name))
                    object[name] = std::move(value);
            return;
        }
        const bool blank = (field.rules & (nullIfEmpty | omitIfEmpty)) != 0 && isBlank(json, field);
        if (blank && (field.rules & omitIfEmpty) != 0)
            return;
        if (blank)
            json = nullptr;
        if (m_firstValues && (field.rules & required) == 0)
            if (const auto first = m_firstValues->find(field.name);
                first != m_firstValues->end() && *first == json)
                return;
        object[field.name] = std::move(json);
    }

    Json object = Json::object();

private:
    Flow m_flow;
    const Json* m_firstValues;
};

Json encodeObject(const void* value, const Type& type, Flow flow)
{
    Encoder first(flow, nullptr);
    if (flow == Flow::ToDaemon)
        type.fieldsOfNew(first);
    Encoder encoder(flow, flow == Flow::ToDaemon ? &first.object : nullptr);
    // One list of fields serves for reading and writing, so it is not const. An Encoder only reads.
    type.fields(const_cast<void*>(value), encoder);
    return std::move(encoder.object);
}

Json encodeItems(const void* value, const Type& type, Flow flow)
{
    struct State {
        const Type& item;
        Flow flow;
        Json json;
    } state{type.item(), flow,
            type.kind == Kind::List  ? Json::array()
            : type.kind == Kind::Map ? Json::object()
                                     : Json()};
    type.forEach(value, &state, [](void* shared, const std::string* key, const void* item) {
        auto& [itemType, itemFlow, json] = *static_cast<State*>(shared);
        Json encoded = encode(item, itemType, itemFlow);
        if (key)
            json[*key] = std::move(encoded);
        else if (json.is_array())
            json.push_back(std::move(encoded));
        else
            json = std::move(encoded);
    });
    return std::move(state.json);
}

/// The reverse of text::timestamp().
std::optional<std::int64_t> parseTimestamp(const std::string& text)
{
    std::tm parts{};
    const char* const rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts);
    int ms = 0;
    if (!rest || std::string_view(rest).size() != 4 || rest[3] != 'Z' ||
        std::from_chars(rest, rest + 3, ms).ptr != rest + 3 || ms < 0)
        return std::nullopt;
    return std::int64_t{::timegm(&parts)} * 1000 + ms;
}

std::string numberText(double number)
{
    return number == std::floor(number) ? std::to_string(static_cast<std::int64_t>(number))
                                        : Json(number).dump();
}

/// What a value must be, for an error's message.
std::string phraseFor(const Type& type, const std::optional<Range>& range, bool many = false)
{
    const auto within = [](const Range& limits) {
        return " from " + numberText(limits.least) + " to " + numberText(limits.most);
    };
    switch (type.kind) {
    case Kind::Bool:
        return "true or false";
    case Kind::Integer:
        return (many ? "whole numbers" : "a whole number") + within(range.value_or(type.range));
    case Kind::Number:
        return (many ? "numbers" : "a number") + (range ? within(*range) : "");
    case Kind::Text:
        return many ? "strings without NUL" : "a string without NUL";
    case Kind::Bytes:
        return "base64";
    case Kind::Time:
        return "a time such as 2030-01-31T12:00:00.000Z";
    case Kind::Enum:
        return (many ? "these: " : "one of: ") +
               text::join(std::vector<std::string>(type.names.begin(), type.names.end()), ", ");
    case Kind::Any:
        return "any value";
    case Kind::Optional:
        return phraseFor(type.item(), range, many);
    case Kind::List:
        return (many ? "lists of " : "a list of ") + phraseFor(type.item(), range, true);
    case Kind::Map:
        return (many ? "objects of " : "an object of ") + phraseFor(type.item(), range, true);
    case Kind::Object:
        break;
    }
    return many ? "objects" : "an object";
}

/// Reads the fields of one object, and stops at the first that is wrong.
class Decoder final : public Visitor {
public:
    /// `outer` reads the object that this one lies in, if any.
    Decoder(const Json& object, Flow flow, Decoder* outer) : m_object(object), m_flow(flow), m_outer(outer) {}

    void visit(const Field& field) override
    {
        if (error)
            return;
        if (!field.name) {
            *static_cast<Any*>(field.value) = Any(m_object);
            return;
        }
        m_field = &field;
        const auto found = m_object.find(field.name);
        const bool missing = found == m_object.end() || found->is_null() ||
                             ((field.rules & nullIfEmpty) != 0 && found->is_string() &&
                              found->get_ref<const std::string&>().empty());
        if (missing ? isStrict() && (field.rules & required) != 0 : !read(*found, field.value, *field.type))
            refuse(missing);
    }

    /// False if `json` is not of that type.
    bool read(const Json& json, void* value, const Type& type)
    {
        switch (type.kind) {
        case Kind::Bool:
            return json.is_boolean() && store(value, json.get<bool>());
        case Kind::Integer:
        case Kind::Number:
            return json.is_number() && readNumber(json, value, type);
        case Kind::Text:
        case Kind::Bytes:
        case Kind::Time:
        case Kind::Enum:
            return json.is_string() && readString(json.get_ref<const std::string&>(), value, type);
        case Kind::Any:
            return store(value, Any(json));
        case Kind::Optional:
            return json.is_null() || read(json, type.add(value, {}), type.item());
        case Kind::List:
        case Kind::Map:
            return (type.kind == Kind::List ? json.is_array() : json.is_object()) &&
                   readItems(json, value, type);
        case Kind::Object:
            break;
        }
        if (!json.is_object())
            return false;
        Decoder inner(json, m_flow, this);
        type.fields(value, inner);
        error = std::move(inner.error);
        return !error;
    }

    std::optional<Error> error;

private:
    bool isStrict() const { return m_flow == Flow::ToDaemon; }

    template <typename T>
    static bool store(void* value, T read)
    {
        *static_cast<T*>(value) = std::move(read);
        return true;
    }

    bool readNumber(const Json& json, void* value, const Type& type) const
    {
        // Some clients write every number as a double.
        const double number = json.get<double>();
        const bool whole = type.kind == Kind::Integer;
        const auto range = m_field && m_field->range ? m_field->range
                           : whole                   ? std::optional(type.range)
                                                     : std::nullopt;
        if (isStrict() && range && (number < range->least || number > range->most))
            return false;
        if (!whole)
            return store(value, number);
        if (json.is_number_float() && (number != std::floor(number) || std::abs(number) >= 0x1p63))
            return false;
        type.set(value, json.get<std::int64_t>());
        return true;
    }

    bool readString(const std::string& string, void* value, const Type& type) const
    {
        if (type.kind == Kind::Bytes) {
            auto bytes = text::fromBase64(string);
            return bytes && store(value, Bytes{std::move(*bytes)});
        }
        if (type.kind == Kind::Time) {
            const auto ms = parseTimestamp(string);
            return ms && store(value, Time{*ms});
        }
        if (type.kind == Kind::Enum) {
            const auto found = std::ranges::find(type.names, string);
            type.set(value, found - type.names.begin());
            return !isStrict() || found != type.names.end();
        }
        // Text ends up in paths and arguments, where a NUL would cut it short unnoticed.
        return !(isStrict() && string.contains('\0')) && store(value, string);
    }

    bool readItems(const Json& json, void* value, const Type& type)
    {
        const std::string noKey;
        const Type& item = type.item();
        type.clear(value);
        for (auto entry = json.begin(); entry != json.end(); ++entry) {
            const std::string& key = json.is_object() ? entry.key() : noKey;
            if (!(isStrict() && key.contains('\0')) && !read(*entry, type.add(value, key), item))
                return false;
        }
        return true;
    }

    /// Such as "files[].path".
    std::string path() const
    {
        if (!m_outer || !m_outer->m_field)
            return m_field->name;
        const Type* outer = m_outer->m_field->type;
        if (outer->kind == Kind::Optional)
            outer = &outer->item();
        return m_outer->path() + (outer->kind == Kind::Object ? "." : "[].") + m_field->name;
    }

    void refuse(bool missing)
    {
        if (error)
            return;
        const std::string rule = path() + (missing ? " is missing; it is " : " must be ") +
                                 phraseFor(*m_field->type, m_field->range);
        error = isStrict() ? Error(Error::Code::Invalid, "the parameter " + rule)
                           : Error(Error::Code::Protocol, "the daemon's answer cannot be read: " + rule);
    }

    const Json& m_object;
    Flow m_flow;
    Decoder* m_outer;
    const Field* m_field = nullptr;
};

} // namespace

Any::Any(Json value) : m_value(value.is_null() ? nullptr : std::make_shared<const Json>(std::move(value))) {}

const Json& Any::json() const
{
    static const Json null;
    return m_value ? *m_value : null;
}

Json encode(const void* value, const Type& type, Flow flow)
{
    switch (type.kind) {
    case Kind::Bool:
        return as<bool>(value);
    case Kind::Integer:
        return type.get(value);
    case Kind::Number:
        return as<double>(value);
    case Kind::Text:
        return as<std::string>(value);
    case Kind::Bytes:
        return text::toBase64(as<Bytes>(value).data);
    case Kind::Time:
        return text::timestamp(as<Time>(value).ms);
    case Kind::Enum: {
        const auto index = static_cast<std::size_t>(type.get(value));
        return index < type.names.size() ? type.names[index] : "unknown";
    }
    case Kind::Any:
        return as<Any>(value).json();
    case Kind::Optional:
    case Kind::List:
    case Kind::Map:
        return encodeItems(value, type, flow);
    case Kind::Object:
        break;
    }
    return encodeObject(value, type, flow);
}

std::string encodeText(const void* value, const Type& type, int indent)
{
    return text::encodeJson(encode(value, type, Flow::FromDaemon), indent);
}

Any encodeAny(const void* value, const Type& type)
{
    return Any(encode(value, type, Flow::FromDaemon));
}

Result<> decode(const Json& json, void* value, const Type& type, Flow flow)
{
    static const Json nothing = Json::object();
    Decoder decoder(nothing, flow, nullptr);
    if (decoder.read(json.is_null() && type.kind == Kind::Object ? nothing : json, value, type))
        return {};
    if (decoder.error)
        return fail(std::move(*decoder.error));
    return fail(flow == Flow::ToDaemon ? Error::Code::Invalid : Error::Code::Protocol,
                (flow == Flow::ToDaemon ? "params must be " : "the daemon's answer must be ") +
                    phraseFor(type, {}));
}

std::vector<std::string> fieldNames(const Type& type)
{
    struct Lister final : Visitor {
        void visit(const Field& field) override
        {
            if (field.name)
                names.emplace_back(field.name);
        }
        std::vector<std::string> names;
    } lister;
    type.fieldsOfNew(lister);
    return std::move(lister.names);
}

} // namespace paddock::api
