#pragma once

#include "core/api/types/type.h"

namespace paddock::rpc {

/// A method, notification or event of this program. Whatever serves or sends one names `listed<T>`, so the
/// catalogue is whole before main() starts, and nobody keeps a list.
struct Entry {
    enum class Role { Method, Notification, Event };

    Entry(Role itsRole, api::About itsAbout, const api::Type& (*itsFields)(),
          const api::Type& (*itsReply)() = nullptr, const api::Type& (*itsOtherReply)() = nullptr) noexcept;

    Role role;
    api::About about;
    const api::Type& (*fields)();
    const api::Type& (*reply)();
    const api::Type& (*otherReply)(); ///< For a method with an `OtherReply` beside its `Reply`.
    const Entry* next;
};

/// Sorted by name.
std::vector<const Entry*> catalogue(Entry::Role role);

/// An event's struct has a `static constexpr` `kind`, which is an enum, and `summary`.
template <typename T>
Entry entryOf() noexcept
{
    if constexpr (requires { typename T::OtherReply; })
        return {Entry::Role::Method, T::method, api::typeOf<T>, api::typeOf<typename T::Reply>,
                api::typeOf<typename T::OtherReply>};
    else if constexpr (requires { typename T::Reply; })
        return {Entry::Role::Method, T::method, api::typeOf<T>, api::typeOf<typename T::Reply>};
    else if constexpr (requires { T::topic.summary; })
        return {Entry::Role::Notification, T::topic, api::typeOf<T>};
    else
        return {Entry::Role::Event, {api::nameOf(T::kind), T::summary}, api::typeOf<T>};
}

template <typename T>
inline const Entry listed = entryOf<T>();

} // namespace paddock::rpc
