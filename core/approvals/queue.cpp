#include "core/approvals/queue.h"

#include "core/sys/fd.h"

#include <algorithm>
#include <ranges>

namespace paddock::approvals {

std::int64_t Request::expires() const
{
    std::int64_t first = 0;
    for (const auto& [hold, deadline] : holds)
        first = first == 0 ? deadline : std::min(first, deadline);
    return first;
}

Request* Queue::find(const std::string& id)
{
    const auto found = std::ranges::find(m_requests, id, &Request::id);
    return found == m_requests.end() ? nullptr : &*found;
}

std::pair<const Request&, bool> Queue::hold(Request candidate, gate::Hold hold, std::int64_t deadline)
{
    const auto subject = [](const Request& request) {
        return std::tie(request.sandbox, request.kind, request.target, request.isPrivate, request.address);
    };
    auto same = std::ranges::find_if(
        m_requests, [&](const Request& request) { return subject(request) == subject(candidate); });
    if (same == m_requests.end()) {
        const auto idle = [&](const Request& request) {
            return request.sandbox == candidate.sandbox && request.holds.empty() && !request.beingAnswered;
        };
        while (static_cast<std::size_t>(std::ranges::count_if(m_requests, idle)) >= mostIdle)
            m_requests.erase(std::ranges::find_if(m_requests, idle));
        // Random, so that an id from an earlier daemon does not answer something else.
        while (candidate.id.empty() || find(candidate.id))
            candidate.id = sys::randomHex(4);
        same = m_requests.insert(m_requests.end(), std::move(candidate));
    }
    const bool wasIdle = same->holds.empty();
    same->holds.emplace(hold, deadline);
    return {*same, wasIdle};
}

void Queue::release(const std::string& sandbox, gate::Hold hold)
{
    for (auto& request : m_requests)
        if (request.sandbox == sandbox)
            request.holds.erase(hold);
}

std::vector<Request> Queue::expire(std::int64_t now)
{
    std::vector<Request> expired;
    for (auto& request : m_requests) {
        if (request.beingAnswered || request.holds.empty() || request.expires() > now)
            continue;
        std::erase_if(expired.emplace_back(request).holds,
                      [&](const auto& hold) { return hold.second > now; });
        std::erase_if(request.holds, [&](const auto& hold) { return hold.second <= now; });
    }
    return expired;
}

void Queue::remove(const std::string& id)
{
    std::erase_if(m_requests, [&](const Request& request) { return request.id == id; });
}

void Queue::removeAllOf(const std::string& sandbox)
{
    std::erase_if(m_requests, [&](const Request& request) { return request.sandbox == sandbox; });
}

} // namespace paddock::approvals
