#pragma once

#include "core/api/types/event.h"

/// The events of a sandbox's network.
namespace paddock::api {

struct ConnectEvent {
    static constexpr auto kind = EventKind::Connect;
    static constexpr const char* summary =
        "A connection was allowed, denied or held. A held one gets another event when it is decided";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    RuleVerdict verdict = RuleVerdict::Deny;
    std::string rule;
    std::optional<int> pid;
    std::string process;
    bool isPrivate = false;
    std::optional<std::string> address;

    void fields(auto& visit)
    {
        visit("connection", connection, "Its number in this run");
        visit("host", host);
        visit("port", port);
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
        visit("pid", pid, "Null if the process had already gone");
        visit("process", process, "The program's name, or empty if the process had already gone");
        visit("private", isPrivate, omitIfEmpty, "The verdict is about a private address");
        visit("address", address, omitIfEmpty, "That private address");
    }
};

struct DisconnectEvent {
    static constexpr auto kind = EventKind::Disconnect;
    static constexpr const char* summary = "A connection that was allowed ended, or one gave up while held";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::string error;

    void fields(auto& visit)
    {
        visit("connection", connection, "As in its `connect` event");
        visit("host", host);
        visit("port", port);
        visit("sent", sent, "Bytes from the sandbox");
        visit("received", received, "Bytes to the sandbox");
        visit("error", error, nullIfEmpty, "What went wrong");
    }
};

enum class HttpVerdict { Allow, Deny, Mock };
constexpr auto namesOf(HttpVerdict)
{
    return std::array{"allow", "deny", "mock"};
}

struct HttpEvent {
    static constexpr auto kind = EventKind::Http;
    static constexpr const char* summary =
        "A request to a host with a secret or an HTTP rule. It is recorded when its reply has ended";
    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process;
    bool tls = false;
    std::string method;
    std::string path;
    int status = 0;
    HttpVerdict verdict = HttpVerdict::Deny;
    std::string rule;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::int64_t durationMs = 0;
    std::vector<std::string> secrets;
    bool mocked = false;
    bool dryRun = false;
    std::string body;
    std::string error;

    void fields(auto& visit)
    {
        visit("connection", connection, "This and the next four are as in its `connect` event");
        visit("host", host);
        visit("port", port);
        visit("pid", pid);
        visit("process", process);
        visit("tls", tls, "False for plain HTTP");
        visit("method", method, "Empty if the request was refused before it could be read");
        visit("path", path, "Without the query, and cut at 2 kB. Empty if `method` is");
        visit("status", status, nullIfEmpty, "Of the reply, or null if there was none");
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
        visit("sent", sent, "The bytes of the request's body, or of a WebSocket's frames");
        visit("received", received, "The same for the reply");
        visit("duration_ms", durationMs, "From the request's headers to the end of the reply");
        visit("secrets", secrets, "The names of the secrets that were put in");
        visit("mocked", mocked, "The reply was made up");
        visit("dry_run", dryRun, "It was a dry run that made up the reply");
        visit("body", body, omitIfEmpty,
              "The start of the request's body, if it had one and a rule or a dry run answered it");
        visit("error", error, nullIfEmpty, "What went wrong");
    }
};

struct ListenEvent {
    static constexpr auto kind = EventKind::Listen;
    static constexpr const char* summary = "A server was noticed in the sandbox";
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process;

    void fields(auto& visit)
    {
        visit("port", port);
        visit("pid", pid, "Null if the process was not found");
        visit("process", process, "The program's name");
    }
};

struct ForwardEvent {
    static constexpr auto kind = EventKind::Forward;
    static constexpr const char* summary = "A forward to a port of the sandbox was opened or closed";
    std::uint16_t port = 0;
    std::uint16_t hostPort = 0;
    bool open = false;
    bool login = false;

    void fields(auto& visit)
    {
        visit("port", port, "In the sandbox");
        visit("host_port", hostPort, "On the user's machine");
        visit("open", open, "False if it was closed");
        visit("login", login, "It is for a sign-in in the browser");
    }
};

} // namespace paddock::api
