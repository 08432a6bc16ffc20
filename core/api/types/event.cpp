#include "core/api/types/event.h"

#include <nlohmann/json.hpp>

namespace paddock::api {
namespace {

template <typename T>
T memberOfEvent(const Json& event, const char* name)
{
    const auto found = event.find(name);
    return found == event.end() ? T{} : decode<T>(*found).value_or(T{});
}

} // namespace

std::int64_t Event::seq() const
{
    return memberOfEvent<std::int64_t>(m_recorded.json(), "seq");
}

Time Event::time() const
{
    return memberOfEvent<Time>(m_recorded.json(), "time");
}

EventKind Event::kind() const
{
    return named<EventKind>(kindName()).value_or(static_cast<EventKind>(namesOf(EventKind{}).size()));
}

std::string_view Event::kindName() const
{
    const Json& event = m_recorded.json();
    const auto found = event.find("kind");
    if (found == event.end() || !found->is_string())
        return {};
    return found->get_ref<const std::string&>();
}

} // namespace paddock::api
