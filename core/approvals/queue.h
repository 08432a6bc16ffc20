#pragma once

#include "core/gate/events.h"

#include <map>

/// What waits for the user, and what they have decided. Plain state: the caller brings the time.
namespace paddock::approvals {

struct Request {
    std::string id;
    std::string sandbox; ///< Its id.
    std::string kind = "host";
    std::string target;
    bool isPrivate = false;
    std::string address;
    std::string process;
    std::optional<int> pid;
    std::vector<std::string> ancestry;
    std::int64_t created = 0;
    std::map<gate::Hold, std::int64_t> holds; ///< Each with the time at which it is denied.
    bool beingAnswered = false;               ///< An answer is on its way to the disk.

    /// When the first hold runs out, or 0.
    std::int64_t expires() const;
};

class Queue {
public:
    /// A sandbox keeps at most this many requests that hold nothing; the oldest make way.
    static constexpr std::size_t mostIdle = 50;

    const std::vector<Request>& requests() const { return m_requests; }
    Request* find(const std::string& id);

    /// Adds a hold to the request for the same thing, which never changes once it is shown, or to a new
    /// one. The flag says whether the request held nothing before.
    std::pair<const Request&, bool> hold(Request candidate, gate::Hold hold, std::int64_t deadline);
    /// The request stays, for a later yes.
    void release(const std::string& sandbox, gate::Hold hold);
    /// Takes out the holds whose time has run out. Returns their requests with just those holds.
    std::vector<Request> expire(std::int64_t now);

    void remove(const std::string& id);
    void removeAllOf(const std::string& sandbox);

private:
    std::vector<Request> m_requests;
};

} // namespace paddock::approvals
