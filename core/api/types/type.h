#pragma once

#include "core/api/types/values.h"

#include <limits>
#include <span>

/// A table for each C++ type of the API. The code that walks these tables is compiled once, so a type costs
/// its users only a few tiny functions.
namespace paddock::api {

struct Type;
template <typename T>
const Type& typeOf();

struct Field {
    const char* name; ///< Null for the member that takes all other fields.
    void* value;
    const Type* type;
    const char* help = nullptr;
    unsigned rules = 0;
    std::optional<Range> range;

    void take(const char* text) { help = text; }
    void take(Rule rule) { rules |= rule; }
    void take(Range allowed) { range = allowed; }
};

/// What `fields()` is called with.
class Visitor {
public:
    template <typename T, typename... Rules>
    void operator()(const char* name, T& value, Rules... rules)
    {
        Field field{name, &value, &typeOf<T>()};
        (field.take(rules), ...);
        visit(field);
    }

    /// Comes last, and takes the whole object, with the fields that the struct does not name.
    void rest(Any& value) { (*this)(nullptr, value); }

    virtual void visit(const Field& field) = 0;

protected:
    ~Visitor() = default;
};

struct Type {
    enum class Kind { Bool, Integer, Number, Text, Bytes, Time, Enum, Any, Optional, List, Map, Object };
    using OnItem = void (*)(void* state, const std::string* key, const void* item);

    Kind kind;

    // An integer or an enum.
    std::int64_t (*get)(const void* value) = nullptr;
    void (*set)(void* value, std::int64_t number) = nullptr;
    Range range{};
    std::span<const char* const> names;

    // An optional, a list or a map.
    const Type& (*item)() = nullptr;
    void (*forEach)(const void* value, void* state, OnItem onItem) = nullptr;
    void* (*add)(void* value, const std::string& key) = nullptr;
    void (*clear)(void* value) = nullptr;

    // An object. One with a `static constexpr const char* typeName` is described once, under that name.
    void (*fields)(void* value, Visitor& visitor) = nullptr;
    void (*fieldsOfNew)(Visitor& visitor) = nullptr;
    const char* name = nullptr;
};

namespace detail {

template <typename T>
constexpr auto enumNames = namesOf(T{});

template <typename T>
consteval Type scalarType(Type::Kind kind)
{
    Type type{kind};
    type.get = [](const void* value) { return static_cast<std::int64_t>(*static_cast<const T*>(value)); };
    type.set = [](void* value, std::int64_t number) { *static_cast<T*>(value) = static_cast<T>(number); };
    return type;
}

template <typename T>
consteval Type containerType()
{
    constexpr bool isMap = requires { typename T::mapped_type; };
    constexpr bool isOptional = requires(T value) { value.has_value(); };
    Type type{isMap ? Type::Kind::Map : isOptional ? Type::Kind::Optional : Type::Kind::List};
    if constexpr (isMap)
        type.item = typeOf<typename T::mapped_type>;
    else
        type.item = typeOf<typename T::value_type>;
    type.forEach = [](const void* value, void* state, Type::OnItem onItem) {
        const T& items = *static_cast<const T*>(value);
        if constexpr (isMap) {
            for (const auto& entry : items)
                onItem(state, &entry.first, &entry.second);
        } else if constexpr (isOptional) {
            if (items)
                onItem(state, nullptr, &*items);
        } else {
            for (const auto& item : items)
                onItem(state, nullptr, &item);
        }
    };
    type.add = [](void* value, [[maybe_unused]] const std::string& key) -> void* {
        T& items = *static_cast<T*>(value);
        if constexpr (isMap)
            return &items[key];
        else if constexpr (isOptional)
            return &items.emplace(typename T::value_type{});
        else
            return &items.emplace_back();
    };
    type.clear = [](void* value) { *static_cast<T*>(value) = T(); };
    return type;
}

template <typename T>
consteval Type makeType()
{
    using Kind = Type::Kind;
    if constexpr (std::is_same_v<T, bool>) {
        return {Kind::Bool};
    } else if constexpr (std::is_integral_v<T>) {
        // Beyond 2^53, a client that has only doubles would round.
        constexpr double exact = 9007199254740992.0;
        constexpr bool wide = sizeof(T) == sizeof(std::int64_t);
        Type type = scalarType<T>(Kind::Integer);
        type.range.most = wide ? exact : static_cast<double>(std::numeric_limits<T>::max());
        type.range.least = std::is_signed_v<T> ? -type.range.most : 0;
        return type;
    } else if constexpr (std::is_enum_v<T>) {
        Type type = scalarType<T>(Kind::Enum);
        type.names = enumNames<T>;
        return type;
    } else if constexpr (std::is_same_v<T, double>) {
        return {Kind::Number};
    } else if constexpr (std::is_same_v<T, std::string>) {
        return {Kind::Text};
    } else if constexpr (std::is_same_v<T, Bytes>) {
        return {Kind::Bytes};
    } else if constexpr (std::is_same_v<T, Time>) {
        return {Kind::Time};
    } else if constexpr (std::is_same_v<T, Any>) {
        return {Kind::Any};
    } else if constexpr (requires { typename T::value_type; }) {
        return containerType<T>();
    } else {
        Type type{Kind::Object};
        type.fields = [](void* value, Visitor& visitor) { static_cast<T*>(value)->fields(visitor); };
        type.fieldsOfNew = [](Visitor& visitor) { T{}.fields(visitor); };
        if constexpr (requires { T::typeName; })
            type.name = T::typeName;
        return type;
    }
}

} // namespace detail

template <typename T>
const Type& typeOf()
{
    static constexpr Type type = detail::makeType<T>();
    return type;
}

extern template const Type& typeOf<std::vector<std::string>>();
extern template const Type& typeOf<std::map<std::string, std::string>>();
extern template const Type& typeOf<std::optional<std::string>>();

} // namespace paddock::api
