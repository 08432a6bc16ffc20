#include "tests/support/ui/raw_json.h"

#include <QJsonDocument>
#include <nlohmann/json.hpp>

namespace paddock::test {

QJsonValue plainJson(const api::Any& value)
{
    const auto inList = QByteArray::fromStdString('[' + text::encodeJson(value.json()) + ']');
    return QJsonDocument::fromJson(inList).array().at(0);
}

api::Any anyJson(const QJsonValue& value)
{
    return api::Any(must(text::decodeJson(QJsonDocument(QJsonArray{value}).toJson().toStdString())).at(0));
}

} // namespace paddock::test
