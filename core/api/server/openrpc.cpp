#include "core/api/server/openrpc.h"

#include "core/api/types/codec.h"
#include "core/api/types/protocol.h"

#include <nlohmann/json.hpp>

namespace paddock::rpc {
namespace {

using api::Flow;
using TypeKind = api::Type::Kind;

Json orNull(Json schema)
{
    if (schema.contains("$ref"))
        return {{"oneOf", {schema, {{"type", "null"}}}}};
    if (schema.contains("type") && schema["type"].is_string()) {
        schema["type"] = {schema["type"], "null"};
        if (schema.contains("enum"))
            schema["enum"].push_back(nullptr);
    }
    return schema;
}

/// Turns types into JSON Schema, and gathers those that have a name.
class Schemas {
public:
    Json of(const api::Type& type, Flow flow)
    {
        switch (type.kind) {
        case TypeKind::Bool:
            return {{"type", "boolean"}};
        case TypeKind::Integer:
            return {{"type", "integer"}};
        case TypeKind::Number:
            return {{"type", "number"}};
        case TypeKind::Text:
            return {{"type", "string"}};
        case TypeKind::Bytes:
            return {{"type", "string"}, {"contentEncoding", "base64"}};
        case TypeKind::Time:
            return {{"type", "string"}, {"format", "date-time"}};
        case TypeKind::Enum:
            return {{"type", "string"}, {"enum", type.names}};
        case TypeKind::Any:
            return Json::object();
        case TypeKind::Optional:
            return orNull(of(type.item(), flow));
        case TypeKind::List:
            return {{"type", "array"}, {"items", of(type.item(), flow)}};
        case TypeKind::Map:
            return {{"type", "object"}, {"additionalProperties", of(type.item(), flow)}};
        case TypeKind::Object:
            break;
        }
        if (!type.name)
            return ofFields(type, flow);
        // One that travels both ways is described as a caller may send it, which asks for less.
        const auto [known, isNew] = m_flows.emplace(type.name, flow);
        if (isNew || (flow == Flow::ToDaemon && std::exchange(known->second, flow) != flow))
            named[type.name] = ofFields(type, flow);
        return {{"$ref", std::string("#/components/schemas/") + type.name}};
    }

    Json ofFields(const api::Type& type, Flow flow)
    {
        struct Describer final : api::Visitor {
            Describer(Schemas& all, Flow way) : schemas(all), flow(way) {}
            void visit(const api::Field& field) override { schemas.addField(object, field, flow); }

            Schemas& schemas;
            Flow flow;
            Json object{{"type", "object"}, {"properties", Json::object()}};
        } describer(*this, flow);
        type.fieldsOfNew(describer);
        return std::move(describer.object);
    }

    Json named = Json::object();

private:
    void addField(Json& object, const api::Field& field, Flow flow)
    {
        if (!field.name) {
            if (flow == Flow::FromDaemon)
                object["additionalProperties"] = true;
            return;
        }
        const bool asked = flow == Flow::ToDaemon;
        const bool isRequired =
            asked ? (field.rules & api::required) != 0 : (field.rules & api::omitIfEmpty) == 0;
        const bool optional = field.type->kind == TypeKind::Optional;
        // A field that may be left out is not also described as null.
        Json schema = of(optional && !isRequired ? field.type->item() : *field.type, flow);
        if ((field.rules & api::isTable) != 0)
            schema["type"] = Json::array({"object", "null"});
        if (!asked && (field.rules & api::nullIfEmpty) != 0)
            schema = orNull(std::move(schema));
        if (asked && field.range) {
            Json& number = schema.contains("items") ? schema["items"] : schema;
            const auto bound = [&](double value) {
                return number["type"] == "integer" ? Json(static_cast<std::int64_t>(value)) : Json(value);
            };
            number["minimum"] = bound(field.range->least);
            number["maximum"] = bound(field.range->most);
        }
        if (asked && !isRequired) {
            static const Json blanks = Json::array({nullptr, "", 0, false});
            const Json first = api::encode(field.value, *field.type, flow);
            if (field.type->kind != TypeKind::Time && first.is_primitive() &&
                std::ranges::count(blanks, first) == 0)
                schema["default"] = first;
        }
        if (field.help)
            schema["description"] = field.help;
        object["properties"][field.name] = std::move(schema);
        if (isRequired)
            object["required"].push_back(field.name);
    }

    std::map<std::string, Flow> m_flows;
};

Json describeMethod(Schemas& schemas, const Entry& method)
{
    Json object = schemas.ofFields(method.fields(), Flow::ToDaemon);
    Json params = Json::array();
    for (const auto& name : api::fieldNames(method.fields())) {
        Json parameter{{"name", name}, {"schema", object["properties"][name]}};
        if (const auto help = parameter["schema"].find("description"); help != parameter["schema"].end()) {
            parameter["description"] = *help;
            parameter["schema"].erase("description");
        }
        if (std::ranges::count(object["required"], Json(name)) > 0)
            parameter["required"] = true;
        params.push_back(std::move(parameter));
    }
    Json described{
        {"name", method.about.name},
        {"summary", method.about.summary},
        {"paramStructure", "by-name"},
        {"params", params},
        {"result", {{"name", "result"}, {"schema", schemas.of(method.reply(), Flow::FromDaemon)}}}};
    if (Json& result = described["result"]["schema"]; method.otherReply)
        result = {{"anyOf", {result, schemas.of(method.otherReply(), Flow::FromDaemon)}}};
    if (method.about.details)
        described["description"] = method.about.details;
    return described;
}

Json describeUnasked(Schemas& schemas, Entry::Role role)
{
    Json all = Json::object();
    for (const Entry* entry : catalogue(role)) {
        Json schema = schemas.ofFields(entry->fields(), Flow::FromDaemon);
        schema["title"] = entry->about.summary;
        if (entry->about.details)
            schema["description"] = entry->about.details;
        all[entry->about.name] = std::move(schema);
    }
    return all;
}

} // namespace

Json describeApi(const api::Type& errorData)
{
    Schemas schemas;
    Json api{{"openrpc", "1.3.2"}};
    api["info"] = {
        {"title", "Paddock"},
        {"version", std::to_string(api::apiVersion)},
        {"description",
         "JSON-RPC 2.0 on a Unix socket or a WebSocket; docs/reference/api.md has the conventions. "
         "The data of an error is an ErrorData. x-notifications has the parameters of what the "
         "daemon sends unasked, and x-events the further fields of each kind of Event. Later "
         "releases only add methods, fields and values."}};
    for (const Entry* method : catalogue(Entry::Role::Method))
        api["methods"].push_back(describeMethod(schemas, *method));
    api["x-notifications"] = describeUnasked(schemas, Entry::Role::Notification);
    api["x-events"] = describeUnasked(schemas, Entry::Role::Event);
    schemas.of(errorData, Flow::FromDaemon);
    api["components"]["schemas"] = std::move(schemas.named);
    return api;
}

} // namespace paddock::rpc
