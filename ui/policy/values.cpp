#include "ui/policy/values.h"

#include "ui/kit/wording.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace paddock::ui {
namespace {

QVariant variantOfJson(const Json& json)
{
    if (json.is_object()) {
        QVariantMap table;
        for (const auto& entry : json.items())
            table.insert(wireOf(entry.key()), variantOfJson(entry.value()));
        return table;
    }
    if (json.is_array()) {
        QVariantList list;
        for (const Json& item : json)
            list.append(variantOfJson(item));
        return list;
    }
    return json.is_string()         ? QVariant(wireOf(json.get_ref<const std::string&>()))
           : json.is_boolean()      ? QVariant(json.get<bool>())
           : json.is_number_float() ? QVariant(json.get<double>())
           : json.is_number()       ? QVariant(json.get<qlonglong>())
                                    : QVariant::fromValue(nullptr);
}

Json jsonOfVariant(const QVariant& value)
{
    switch (value.typeId()) {
    case QMetaType::QVariantMap: {
        Json object = Json::object();
        const QVariantMap table = value.toMap();
        for (auto entry = table.begin(); entry != table.end(); ++entry)
            object[bytesOf(entry.key())] = jsonOfVariant(entry.value());
        return object;
    }
    case QMetaType::QVariantList: {
        Json array = Json::array();
        for (const QVariant& item : value.toList())
            array.push_back(jsonOfVariant(item));
        return array;
    }
    case QMetaType::QString:
        return bytesOf(value.toString());
    case QMetaType::Bool:
        return value.toBool();
    case QMetaType::LongLong:
        return value.toLongLong();
    case QMetaType::Double: {
        // TOML tells 2 from 2.0, and some keys take only the first.
        const double number = value.toDouble();
        const bool whole = number == std::floor(number) && std::abs(number) <= 0x1p53;
        return whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
    }
    default:
        return nullptr;
    }
}

} // namespace

QVariant editableOf(const api::Any& values)
{
    return variantOfJson(values.json());
}

api::Any policyValuesOf(const QVariant& editable)
{
    return api::Any(jsonOfVariant(editable));
}

QVariantMap tableIn(const QVariant& value)
{
    return isTable(value) ? value.toMap() : QVariantMap();
}

QVariantList listIn(const QVariant& value)
{
    return isList(value) ? value.toList() : QVariantList();
}

void setOrRemove(QVariantMap& table, const QString& name, const QVariant& value)
{
    if (value.isValid())
        table.insert(name, value);
    else
        table.remove(name);
}

} // namespace paddock::ui
