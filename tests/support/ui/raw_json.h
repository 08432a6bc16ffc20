#pragma once

#include "core/api/types/codec.h"
#include "tests/support/world/expect.h"

#include <QJsonArray>
#include <QJsonObject>

/// Tests speak plain JSON to the daemon, so that they hold its wire format. These lead to the window's types.
namespace paddock::test {

QJsonValue plainJson(const api::Any& value);
api::Any anyJson(const QJsonValue& value);

/// Throws if it is no `T`.
template <typename T>
T typed(const QJsonValue& value)
{
    return must(api::decode<T>(anyJson(value).json()));
}

} // namespace paddock::test
