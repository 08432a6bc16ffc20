#include "core/policy/model/blueprint.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/keys.h"
#include "core/policy/model/schema.h"
#include "tests/policy/model/samples.h"

#include <nlohmann/json.hpp>
#include <set>

namespace paddock::policy {
namespace {

using Json = nlohmann::json;

constexpr std::string_view manualPage =
#include "policy.inc"
    ;
constexpr std::string_view keysPage =
#include "policy-keys.inc"
    ;

/// The schema's keys by their dotted names, without the tables that only hold others.
std::map<std::string, Json> schemaKeys(const Json& table, const std::string& prefix = "")
{
    EXPECT_EQ(table.at("additionalProperties"), false) << prefix;
    std::map<std::string, Json> found;
    for (const auto& item : table.at("properties").items()) {
        EXPECT_TRUE(item.value().contains("description")) << item.key();
        if (item.value().contains("properties"))
            found.merge(schemaKeys(item.value(), prefix + item.key() + "."));
        else
            found[prefix + item.key()] = item.value();
    }
    return found;
}

std::map<std::string, Json> publishedKeys()
{
    return schemaKeys(jsonSchema());
}

/// The part of a key's schema that describes each value.
Json valueSchema(Json schema, Key::Shape shape)
{
    if (shape == Key::Shape::Map || shape == Key::Shape::MapOfLists)
        schema = Json(schema.at("additionalProperties"));
    return shape == Key::Shape::List || shape == Key::Shape::MapOfLists ? schema.at("items") : schema;
}

/// TOML's inline values are JSON with = for :, as long as no string holds `":`.
std::string asToml(const Json& value)
{
    std::string text = value.dump();
    for (std::size_t at = 0; (at = text.find("\":", at)) != std::string::npos;)
        text[at + 1] = '=';
    return text;
}

TEST(Schema, HasExactlyTheParsersKeysTypesChoicesAndDefaults)
{
    const std::map<Input::Type, std::string> typeNames{{Input::Type::String, "string"},
                                                       {Input::Type::Integer, "integer"},
                                                       {Input::Type::Number, "number"},
                                                       {Input::Type::Boolean, "boolean"},
                                                       {Input::Type::Table, "object"}};
    const auto published = publishedKeys();
    EXPECT_EQ(published.size(), keys().size() + 2);
    EXPECT_EQ(published.at("version").at("const"), settingsVersion);
    for (const Key& key : keys()) {
        SCOPED_TRACE(key.name);
        const Json value = valueSchema(published.at(std::string(key.name)), key.shape);
        EXPECT_EQ(value.at("type"), typeNames.at(key.type));
        EXPECT_EQ(value.value("enum", Json::array()), Json(key.choices));
        const Json fallback = value.value("default", Json(""));
        EXPECT_EQ(fallback.is_string() ? fallback.get<std::string>() : fallback.dump(), key.fallback);
    }
    for (const char* key : {"files.mounts", "files.volumes", "network.http", "secrets"}) {
        for (const auto& part : published.at(key).at("items").at("properties").items())
            EXPECT_TRUE(checkPartName(key, {.name = part.key()})) << part.key();
        EXPECT_FALSE(checkPartName(key, {.name = "other"})) << key;
    }
}

TEST(Schema, ABlueprintHasItsOwnKeysAndEveryTable)
{
    std::set<std::string> expected(blueprintKeys.begin(), blueprintKeys.end());
    for (const Key& key : keys())
        expected.emplace(key.name.substr(0, key.name.find('.')));
    const Json described = publishedKeys().at("blueprints").at("additionalProperties").at("properties");
    std::set<std::string> published;
    for (const auto& item : described.items())
        published.insert(item.key());
    EXPECT_EQ(published, expected);
}

TEST(Schema, TheParserTakesItsExamplesAndKeepsItsBounds)
{
    for (const auto& [name, schema] : publishedKeys()) {
        const auto parses = [key = name](const Json& value) {
            return parseSettings(key + " = " + asToml(value), Layer::Global, "").has_value();
        };
        for (const char* list : {"examples", "enum"})
            for (const auto& value : schema.value(list, Json::array()))
                EXPECT_TRUE(parses(value)) << name << " = " << value;
        if (schema.contains("minimum")) {
            EXPECT_TRUE(parses(schema.at("minimum")) && parses(schema.at("maximum"))) << name;
            EXPECT_FALSE(parses(schema.at("minimum").get<int>() - 1)) << name;
            EXPECT_FALSE(parses(schema.at("maximum").get<int>() + 1)) << name;
        }
    }
}

TEST(Manual, NamesEveryKeyAndItsExampleParses)
{
    auto sample = settingsOf(everyKey);
    std::ranges::copy(settingsOf(outsideKeys, Layer::Global).entries, std::back_inserter(sample.entries));
    for (const Key& key : keys()) {
        EXPECT_TRUE(keysPage.contains("| `" + std::string(key.name) + "` |")) << key.name;
        EXPECT_GT(std::ranges::count(sample.entries, key.name, &Entry::key), 0) << key.name;
    }
    const auto example = manualPage.substr(manualPage.find("```toml") + 7);
    EXPECT_EQ(merge({settingsOf(example.substr(0, example.find("```")))}).agent->value, "claude");
}

} // namespace
} // namespace paddock::policy
