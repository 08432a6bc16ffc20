#pragma once

#include "core/supervisor/approvals/question.h"

#include <functional>
#include <map>

/// What waits for the user, and what they have decided. Plain state: the caller brings the time.
namespace paddock::approvals {

struct Request : Question {
    std::string id;
    std::string sandbox; ///< Its id.
    std::int64_t created = 0;
    std::map<Ticket, std::int64_t> holds; ///< Each with the time at which it is denied.
    std::size_t times = 0;                ///< How often it was asked.
    bool awaitsAsker = false;   ///< It waited under the last daemon, so it is no news when it is asked again.
    bool beingAnswered = false; ///< An answer is on its way to the disk.

    /// When the first hold runs out, or 0.
    std::int64_t expires() const;
};

class Queue {
public:
    /// A sandbox keeps at most this many requests that hold nothing; the oldest make way.
    static constexpr std::size_t mostIdle = 50;
    /// And at most this many that hold something; further ones are refused.
    static constexpr std::size_t mostWaiting = 50;

    const std::vector<Request>& requests() const { return m_requests; }
    Request* find(const std::string& id);
    std::size_t waitingIn(const std::string& sandbox) const;

    struct Held {
        const Request* request = nullptr; ///< Null if the sandbox has too many.
        bool wasIdle = false;
    };
    /// Adds a hold to the request for the same thing, which never changes once it is shown, or to a new one.
    Held hold(Request candidate, Ticket ticket, std::int64_t deadline);
    /// Takes one that the last daemon had. It holds nothing until it is asked again.
    void restore(Request request) { m_requests.push_back(std::move(request)); }
    /// The request stays, for a later yes.
    void release(const std::string& sandbox, Ticket ticket);
    /// Takes out the holds whose time has run out. Returns their requests with just those holds.
    std::vector<Request> expire(std::int64_t now);

    /// Removes and returns those that match.
    std::vector<Request> take(const std::function<bool(const Request&)>& matches);

private:
    Request& insert(Request request);

    std::vector<Request> m_requests;
};

} // namespace paddock::approvals
