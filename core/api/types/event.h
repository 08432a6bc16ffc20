#pragma once

#include "core/api/types/codec.h"

namespace paddock::api {

/// Each has a struct in one of the `*_events.h`. Records outlive releases, so a field may be added to one,
/// but never changed.
// clang-format off
enum class EventKind {
    Start, Stop, Suspend, Resume, Policy, Limit, Limits,
    Exec, Exit, Signal, Command, Agent,
    Connect, Disconnect, Http, Listen, Forward,
    Request, Decision, Revoke, Secret, Path, Mount, Unmount, HostCommand, HostExit,
    Terminal, Output, OutputLimit,
    Given, Upload, Download, Keep,
    Export, Patch, Push, Undo, Discard, Undiscard, Update, Edit, Fetch, PullRequest,
    Snapshot, SnapshotRemoved, Restore, Fork,
};
constexpr auto namesOf(EventKind)
{
    return std::array{
        "start", "stop", "suspend", "resume", "policy", "limit", "limits",
        "exec", "exit", "signal", "command", "agent",
        "connect", "disconnect", "http", "listen", "forward",
        "request", "decision", "revoke", "secret", "path", "mount", "unmount", "host_command", "host_exit",
        "terminal", "output", "output-limit",
        "given", "upload", "download", "keep",
        "export", "patch", "push", "undo", "discard", "undiscard", "update", "edit", "fetch", "pull-request",
        "snapshot", "snapshot-removed", "restore", "fork",
    };
}
// clang-format on
static_assert(namesOf(EventKind{}).size() == static_cast<std::size_t>(EventKind::Fork) + 1);

/// What became of a command or a connection. One that is held waits for the user.
enum class RuleVerdict { Allow, Deny, Hold };
constexpr auto namesOf(RuleVerdict)
{
    return std::array{"allow", "deny", "hold"};
}

/// A text that some events of a kind lack, and that the others have as null where it is empty.
void visitIfAny(auto& visit, const char* name, std::optional<std::string>& text, const char* help)
{
    if (text)
        visit(name, *text, nullIfEmpty, help);
    else
        visit(name, text, nullIfEmpty, omitIfEmpty, help);
}

/// One entry of a sandbox's record, of any kind. It is kept as it was recorded, and any object can be one,
/// so that a damaged event, or one of a later release, can still be listed and passed on.
class Event {
public:
    static constexpr const char* typeName = "Event";

    Event() = default;
    explicit Event(Any recorded) : m_recorded(std::move(recorded)) {}

    /// These are 0, or an unknown kind, where the event has none that can be read.
    std::int64_t seq() const;
    Time time() const;
    EventKind kind() const;
    /// Also of a kind that this release does not know.
    std::string_view kindName() const;

    /// Empty if it is of another kind, or cannot be read.
    template <typename T>
    std::optional<T> as() const
    {
        if (kindName() != nameOf(T::kind))
            return std::nullopt;
        T value{};
        if (!decode(m_recorded.json(), &value, typeOf<T>(), Flow::FromDaemon))
            return std::nullopt;
        return value;
    }

    void fields(auto& visit)
    {
        visit.rest(m_recorded);
        if (m_recorded.isNull())
            Head{}.fields(visit);
    }

private:
    /// What all kinds have, for the API's description.
    struct Head {
        std::int64_t seq = 0;
        Time time;
        EventKind kind = EventKind::Start;

        void fields(auto& visit)
        {
            visit("seq", seq, "Its place in the sandbox's append-only record, counted from 1");
            visit("time", time, "When it was recorded");
            visit("kind", kind, "Says which further fields it has");
        }
    };

    Any m_recorded;
};

} // namespace paddock::api
