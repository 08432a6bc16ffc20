#include "core/policy/model/schema.h"

#include "core/policy/model/keys.h"

#include <nlohmann/json.hpp>

namespace paddock::policy {
namespace {

using KeyKind = api::PolicyKey::Kind;

Json closedTable()
{
    return {{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
}

Json plainNumber(double number)
{
    return number == std::floor(number) ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json schemaOfKey(const api::PolicyKey& key, const std::vector<std::string_view>& choices);

/// Of one value, or of each one of a list.
Json schemaOfValue(const api::PolicyKey& key, const std::vector<std::string_view>& choices)
{
    if (key.kind == KeyKind::Records) {
        Json table = closedTable();
        for (const auto& part : partsOf(key)) {
            table["properties"][part.name] = schemaOfKey(part, choicesOf(part));
            if (part.isRequired)
                table["required"].push_back(part.name);
        }
        return table;
    }
    if (key.kind == KeyKind::Pairs) {
        Json table{{"type", "object"}, {"additionalProperties", schemaOfKey(partsOf(key)[1], {})}};
        if (*partsOf(key)[0].pattern)
            table["propertyNames"]["pattern"] = partsOf(key)[0].pattern;
        return table;
    }
    const auto type = typeOfValues(key);
    Json value{{"type", type == Input::Type::Integer   ? "integer"
                        : type == Input::Type::Number  ? "number"
                        : type == Input::Type::Boolean ? "boolean"
                                                       : "string"}};
    if (!choices.empty())
        value["enum"] = choices;
    if (*key.pattern)
        value["pattern"] = key.pattern;
    if (key.range)
        value.update({{"minimum", plainNumber(key.range->least)}, {"maximum", plainNumber(key.range->most)}});
    if (key.notEmpty)
        value["minLength"] = 1;
    if (*key.fallback)
        value["default"] = type == Input::Type::String ? Json(key.fallback) : Json::parse(key.fallback);
    return value;
}

Json schemaOfKey(const api::PolicyKey& key, const std::vector<std::string_view>& choices)
{
    Json schema = schemaOfValue(key, choices);
    if (shapeOf(key) == Key::Shape::List)
        schema = {{"type", "array"}, {"items", schema}};
    if (*key.description)
        schema["description"] = key.description;
    if (*key.examples)
        schema["examples"] = Json::parse(key.examples);
    if (key.fewestItems > 0)
        schema["minItems"] = key.fewestItems;
    if (key.mostItems > 0)
        schema["maxItems"] = key.mostItems;
    return schema;
}

Json schemaOfBlueprints(const Json& otherKeys)
{
    Json blueprint = closedTable();
    Json& properties = blueprint["properties"];
    for (const auto& key : api::blueprintSection().keys)
        properties[key.name] = schemaOfKey(key, {});
    for (const auto& other : otherKeys.items())
        properties[other.key()]["$ref"] = "#/properties/" + other.key();
    properties["setup_network"]["$ref"] = "#/properties/network";
    return {{"description",
             "What sandboxes can start from, by name: set-up steps, an image, and any of the other keys."},
            {"type", "object"},
            {"propertyNames", {{"pattern", "^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$"}}},
            {"additionalProperties", blueprint},
            {"examples",
             Json::parse(R"([{"ci": {"extends": "coding", "setup": ["npm ci"], "limits": {"cpus": 2}}}])")}};
}

} // namespace

Json jsonSchema()
{
    Json schema = closedTable();
    Json& top = schema["properties"];
    for (const auto& [name, description] : api::policyTables())
        (top[name] = closedTable())["description"] = description;
    for (const Key& key : keys()) {
        const std::string name(key.name);
        const auto dot = name.find('.');
        Json& place = dot == std::string::npos ? top[name]
                                               : top[name.substr(0, dot)]["properties"][name.substr(dot + 1)];
        place = schemaOfKey(*key.about, key.choices);
    }
    top["blueprints"] = schemaOfBlueprints(Json(top));
    top["version"] = {{"description", "The version of this format. A file with a higher one is refused."},
                      {"type", "integer"},
                      {"const", settingsVersion}};
    schema.update({{"$schema", "http://json-schema.org/draft-07/schema#"},
                   {"title", "paddock.toml"},
                   {"description", "What a Paddock sandbox may reach, and its limits."}});
    return schema;
}

} // namespace paddock::policy
