#pragma once

#include "core/api/types/event.h"
#include "core/api/types/requests.h"

/// The events of requests, and of what they granted.
namespace paddock::api {

struct RequestEvent {
    static constexpr auto kind = EventKind::Request;
    static constexpr const char* summary = "A request began to wait for the user";
    std::string request;
    RequestKind requestKind = RequestKind::Host;
    std::string target;
    std::string process;
    std::string reason;

    void fields(auto& visit)
    {
        visit("request", request, "Its id");
        visit("request_kind", requestKind);
        visit("target", target);
        visit("process", process, "The name of the program that asked");
        visit("reason", reason, nullIfEmpty, "The agent's own words");
    }
};

enum class DecidedBy { User, Timeout };
constexpr auto namesOf(DecidedBy)
{
    return std::array{"user", "timeout"};
}

struct DecisionEvent {
    static constexpr auto kind = EventKind::Decision;
    static constexpr const char* summary = "A request was answered, or was denied for want of an answer";
    std::string request;
    RequestKind requestKind = RequestKind::Host;
    std::string target;
    Verdict verdict = Verdict::Deny;
    Scope scope = Scope::Once;
    DecidedBy by = DecidedBy::Timeout;
    std::optional<std::string> choice;
    std::optional<std::string> note;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("request_kind", requestKind);
        visit("target", target);
        visit("verdict", verdict);
        visit("scope", scope);
        visit("by", by);
        visitIfAny(visit, "choice", choice, "The user's choice. A timeout has no such field");
        visitIfAny(visit, "note", note, "The user's note for the agent. A timeout has no such field");
    }
};

struct RevokeEvent {
    static constexpr auto kind = EventKind::Revoke;
    static constexpr const char* summary = "The user took back a grant that held in this sandbox";
    RequestKind requestKind = RequestKind::Host;
    std::string target;

    void fields(auto& visit)
    {
        visit("request_kind", requestKind);
        visit("target", target);
    }
};

enum class SecretAction { Given, Withdrawn };
constexpr auto namesOf(SecretAction)
{
    return std::array{"given", "withdrawn"};
}

struct SecretEvent {
    static constexpr auto kind = EventKind::Secret;
    static constexpr const char* summary =
        "The sandbox was given the use of a secret, or lost it. No event holds a secret's value";
    std::string env;
    SecretAction action = SecretAction::Given;
    std::string from;
    std::vector<std::string> hosts;
    bool plain = false;
    Time ends;

    void fields(auto& visit)
    {
        visit("env", env, "The secret's variable");
        visit("action", action);
        visit("from", from, "Where its value comes from");
        visit("hosts", hosts, "The hosts that it is for");
        visit("plain", plain, "The sandbox has the real value, and not a placeholder");
        visit("ends", ends, nullIfEmpty, "When it will be withdrawn, if at a set time");
    }
};

struct PathEvent {
    static constexpr auto kind = EventKind::Path;
    static constexpr const char* summary = "The sandbox asked for a path that cannot be granted";
    std::string path;
    Verdict verdict = Verdict::Deny;
    std::string rule;

    void fields(auto& visit)
    {
        visit("path", path);
        visit("verdict", verdict, "Always `deny`");
        visit("rule", rule, "Why not, in words");
    }
};

struct MountEvent {
    static constexpr auto kind = EventKind::Mount;
    static constexpr const char* summary = "A granted path was mounted in the sandbox";
    std::string grant;
    std::string path;
    std::string target;
    std::string mode; ///< The grant's choice.

    void fields(auto& visit)
    {
        visit("grant", grant, "The grant's id");
        visit("path", path, "On the user's machine");
        visit("target", target, "In the sandbox");
        visit("mode", mode, "`read-only` or `copy`");
    }
};

struct UnmountEvent {
    static constexpr auto kind = EventKind::Unmount;
    static constexpr const char* summary = "A granted path was taken out of the sandbox";
    std::string grant;
    std::string path;

    void fields(auto& visit)
    {
        visit("grant", grant, "The grant's id");
        visit("path", path, "On the user's machine");
    }
};

struct HostCommandEvent {
    static constexpr auto kind = EventKind::HostCommand;
    static constexpr const char* summary = "An approved host command was started on the user's machine";
    std::string request;
    std::vector<std::string> argv;
    std::string folder;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("argv", argv);
        visit("folder", folder, "Where it runs");
    }
};

struct HostExitEvent {
    static constexpr auto kind = EventKind::HostExit;
    static constexpr const char* summary = "A host command ended. There is none if the sandbox stops first";
    std::string request;
    int exitCode = 0;
    bool timedOut = false;
    std::int64_t durationMs = 0;

    void fields(auto& visit)
    {
        visit("request", request, "The request's id");
        visit("exit_code", exitCode);
        visit("timed_out", timedOut);
        visit("duration_ms", durationMs);
    }
};

} // namespace paddock::api
