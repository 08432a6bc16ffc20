#pragma once

#include "core/api/types/values.h"

#include <QVariant>

/// A policy file's values while the form edits them. A table is a QVariantMap and a list a QVariantList,
/// strings are as wireOf() makes them, and an invalid QVariant is a value that is left out.
namespace paddock::ui {

QVariant editableOf(const api::Any& values);
api::Any policyValuesOf(const QVariant& editable);

inline bool isTable(const QVariant& value)
{
    return value.typeId() == QMetaType::QVariantMap;
}

inline bool isList(const QVariant& value)
{
    return value.typeId() == QMetaType::QVariantList;
}

/// These are empty for a value of another type, where QVariant's own would convert it.
QVariantMap tableIn(const QVariant& value);
QVariantList listIn(const QVariant& value);

/// Sets a table's value, or removes it if `value` is invalid.
void setOrRemove(QVariantMap& table, const QString& name, const QVariant& value);

} // namespace paddock::ui
