#pragma once

#include "core/api/types/codec.h"

#include <QJsonObject>

/// For views that still take JSON.
namespace paddock::ui {

QJsonValue qtOf(const api::Any& value);
api::Any anyOf(const QJsonValue& value);

template <typename T>
QJsonObject toQt(const T& value)
{
    return qtOf(api::encodeAny(value)).toObject();
}

template <typename T>
T fromQt(const QJsonValue& value)
{
    return api::decode<T>(anyOf(value).json()).value_or(T{});
}

/// An argument for a function that takes either.
template <typename T>
struct Both {
    T typed;
    operator const T&() const { return typed; }
    operator QJsonObject() const
    {
        if constexpr (requires { typed.isLive(); })
            if (typed.name.empty() && typed.project.empty())
                return {};
        return toQt(typed);
    }
};

template <typename T>
Both<T> both(T value)
{
    return {std::move(value)};
}

} // namespace paddock::ui
