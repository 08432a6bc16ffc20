#include "core/supervisor/approvals/queue.h"

#include "core/base/sys/fd.h"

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

std::size_t Queue::waitingIn(const std::string& sandbox) const
{
    return static_cast<std::size_t>(std::ranges::count_if(m_requests, [&](const Request& request) {
        return request.sandbox == sandbox && !request.holds.empty();
    }));
}

Queue::Held Queue::hold(Request candidate, Ticket ticket, std::int64_t deadline)
{
    const auto subject = [](const Request& request) {
        return std::tie(request.sandbox, request.kind, request.target, request.isPrivate, request.address,
                        request.data, request.details, request.text);
    };
    const auto found = std::ranges::find_if(
        m_requests, [&](const Request& request) { return subject(request) == subject(candidate); });
    Request* same = found == m_requests.end() ? nullptr : &*found;
    const bool wasIdle = !same || same->holds.empty();
    if (wasIdle && waitingIn(candidate.sandbox) >= mostWaiting)
        return {};
    // An agent that was turned away and now explains itself gets a new request, since the old cannot change.
    if (same && wasIdle && !same->beingAnswered && same->reason.empty() && !candidate.reason.empty()) {
        m_requests.erase(found);
        same = nullptr;
    }
    if (!same)
        same = &insert(std::move(candidate));
    same->holds.emplace(ticket, deadline);
    if (std::exchange(same->awaitsAsker, false))
        return {same, false};
    ++same->times;
    return {same, wasIdle};
}

Request& Queue::insert(Request request)
{
    const auto idle = [&](const Request& other) {
        return other.sandbox == request.sandbox && other.holds.empty() && !other.beingAnswered;
    };
    while (static_cast<std::size_t>(std::ranges::count_if(m_requests, idle)) >= mostIdle)
        m_requests.erase(std::ranges::find_if(m_requests, idle));
    // Random, so that an id from an earlier daemon does not answer something else.
    while (request.id.empty() || find(request.id))
        request.id = sys::randomHex(4);
    return m_requests.emplace_back(std::move(request));
}

void Queue::release(const std::string& sandbox, Ticket ticket)
{
    for (auto& request : m_requests)
        if (request.sandbox == sandbox)
            request.holds.erase(ticket);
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

std::vector<Request> Queue::take(const std::function<bool(const Request&)>& matches)
{
    std::vector<Request> taken;
    std::ranges::copy_if(m_requests, std::back_inserter(taken), matches);
    std::erase_if(m_requests, matches);
    return taken;
}

} // namespace paddock::approvals
