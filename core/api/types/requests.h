#pragma once

#include "core/api/types/values.h"

/// What waits for the user, and their standing answers.
namespace paddock::api {

enum class RequestKind {
    Host,
    Http,
    Port,
    Browser,
    Path,
    Command,
    HostCommand,
    Secret,
    Limit,
    Fetch,
    Push,
    Containers,
    Package
};
constexpr auto namesOf(RequestKind)
{
    return std::array{"host",   "http",  "port",  "browser", "path",       "command", "run",
                      "secret", "limit", "fetch", "push",    "containers", "package"};
}

/// How long an answer stands, narrowest first.
enum class Scope { Once, Run, Hour, Project };
constexpr auto namesOf(Scope)
{
    return std::array{"once", "run", "1h", "project"};
}

/// The user's answer.
enum class Verdict { Allow, Deny };
constexpr auto namesOf(Verdict)
{
    return std::array{"allow", "deny"};
}

struct Request {
    static constexpr const char* typeName = "Request";

    struct Detail {
        std::string label;
        std::string value;

        bool operator==(const Detail&) const = default;
        void fields(auto& visit)
        {
            visit("label", label);
            visit("value", value);
        }
    };

    struct Choice {
        std::string id;
        std::string label;

        bool operator==(const Choice&) const = default;
        void fields(auto& visit)
        {
            visit("id", id, "What `request.approve` takes as `choice`");
            visit("label", label, "The words to show for it");
        }
    };

    std::string id;
    std::string sandbox;
    RequestKind kind = RequestKind::Host;
    Time created;
    std::string verb;
    std::string target;
    std::string process;
    std::optional<int> pid;
    std::vector<std::string> ancestry;
    std::string reason;
    std::string risk;
    std::vector<Detail> details;
    std::string textLabel;
    std::string text;
    std::vector<Scope> scopes;
    std::vector<Choice> choices;
    std::string confirmation;
    bool isPrivate = false;
    std::string address;
    std::size_t waiting = 0;
    Time expires;
    std::size_t times = 0;
    std::size_t overflow = 0;

    bool operator==(const Request&) const = default;
    void fields(auto& visit)
    {
        visit("id", id);
        visit("sandbox", sandbox, "The name of the sandbox that asks");
        visit("kind", kind, "What is asked for. `port` is a host port, and `run` is a host command");
        visit("created", created);
        visit("verb", verb, "As in \"curl wants to VERB TARGET\"");
        visit("target", target,
              "What it is about. For `port` that is the host port's number, for `browser` the address, for "
              "`path` the resolved path, and for `command` the command line. For `secret` it is `NAME`, or "
              "`NAME at HOST, HOST` if the agent chose the hosts");
        visit("process", process,
              "The name of the program that asks. For `paddock-ask`, it is the program which started that");
        visit("pid", pid, "That program's process, as the sandbox sees it");
        visit("ancestry", ancestry, "The command lines from that process up to the main command");
        visit("reason", reason, nullIfEmpty, "The agent's own words");
        visit("risk", risk, "One sentence on what a yes would risk");
        visit("details", details, "Further facts to show");
        visit("text_label", textLabel, nullIfEmpty, "The heading of `text`");
        visit("text", text, nullIfEmpty, "A block of several lines, such as the body of an HTTP request");
        visit("scopes", scopes,
              "How long a yes can stand. The first is the default. A `browser` request has only `once`, and "
              "`port` and `secret` have all the others");
        visit("choices", choices,
              "The ways to say yes. The first is the default. A `command` request has `exact` and `any`, and "
              "a `path` request has `read-only` and `copy`");
        visit("confirmation", confirmation, nullIfEmpty,
              "A warning that the user must accept before you send `confirm: true`");
        visit("private", isPrivate,
              "Whether this is the separate decision about a loopback, link-local or LAN address");
        visit("address", address, nullIfEmpty, "That address");
        visit("waiting", waiting,
              "How many connections or programs wait for the answer. With 0, the request stays for a later "
              "yes");
        visit("expires", expires, nullIfEmpty, "When the first of those that wait is denied");
        visit("times", times, "How often it was asked");
        visit("overflow", overflow,
              "How many requests of its sandbox were denied unseen, because too many are waiting");
    }
};

struct Grant {
    static constexpr const char* typeName = "Grant";
    std::string id;
    std::string sandbox;
    std::string project;
    RequestKind kind = RequestKind::Host;
    std::string target;
    bool isPrivate = false;
    Verdict verdict = Verdict::Allow;
    Scope scope = Scope::Run;
    std::string choice;
    std::string note;
    Time expires;

    bool operator==(const Grant&) const = default;
    void fields(auto& visit)
    {
        visit("id", id);
        visit("sandbox", sandbox, nullIfEmpty, "The sandbox's name. It is null for the scope `project`");
        visit("project", project, "The project's path");
        visit("kind", kind, "The kind of request that it answers");
        visit("target", target, "What it is about, as in a request");
        visit("private", isPrivate, "Whether the host may have a private address");
        visit("verdict", verdict);
        visit("scope", scope, "How long it stands");
        visit("choice", choice, nullIfEmpty, "Which of the request's `choices` the user took");
        visit("note", note, nullIfEmpty, "The user's words for the agent");
        visit("expires", expires, nullIfEmpty, "When a grant with the scope `1h` ends");
    }
};

struct RequestList {
    static constexpr Method method{"request.list", "List what waits for the user, oldest first",
                                   "A client can show a request of any kind from the same fields. Only "
                                   "`waiting`, `times`, `overflow` and `expires` ever change."};

    void fields(auto& /*visit*/) {}

    using Reply = std::vector<Request>;
};

/// A request with the answer that it got.
struct Answered {
    static constexpr const char* typeName = "Answered";
    Request request;
    Scope scope = Scope::Once;
    std::string choice;

    void fields(auto& visit)
    {
        request.fields(visit);
        visit("scope", scope, "How long the answer stands");
        visit("choice", choice, nullIfEmpty, "Which of `choices` was taken");
    }
};

struct RequestApprove {
    static constexpr Method method{
        "request.approve", "Say yes to a request",
        "The reply comes once the decision is on disk and applied. It does not wait for a host command to "
        "end. If the request has a `confirmation` and `confirm` is not set, the error is `state`."};
    std::string id;
    std::optional<Scope> scope;
    std::string choice;
    std::string note;
    bool confirm = false;

    void fields(auto& visit)
    {
        visit("id", id, required, "The request's id");
        visit("scope", scope, nullIfEmpty,
              "How long the yes stands. The default is the first of the request's `scopes`");
        visit("choice", choice, "The id of one of the request's `choices`. The default is the first");
        visit("note", note, "Words for the agent, of at most 1,000 bytes");
        visit("confirm", confirm, "The user has accepted the request's `confirmation`");
    }

    using Reply = Answered;
};

struct RequestDeny {
    static constexpr Method method{"request.deny", "Say no to a request",
                                   "The reply comes once the decision is on disk and applied."};
    std::string id;
    Scope scope = Scope::Once;
    std::string note;

    void fields(auto& visit)
    {
        visit("id", id, required, "The request's id");
        visit("scope", scope, nullIfEmpty, "How long the no stands");
        visit("note", note, "Words for the agent, of at most 1,000 bytes");
    }

    using Reply = Answered;
};

struct RequestDenyAll {
    static constexpr Method method{"request.deny_all", "Say no to every request, with the scope `once`"};
    std::optional<std::string> sandbox;
    std::string note;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "Deny only the requests of this sandbox");
        visit("note", note, "Words for the agent, of at most 1,000 bytes");
    }

    struct Reply {
        std::size_t denied = 0;

        void fields(auto& visit) { visit("denied", denied, "How many requests were denied"); }
    };
};

struct GrantList {
    static constexpr Method method{"grant.list", "List the user's answers that still stand"};

    void fields(auto& /*visit*/) {}

    using Reply = std::vector<Grant>;
};

struct GrantRevoke {
    static constexpr Method method{"grant.revoke", "Take back a grant, and with it what it allowed"};
    std::string id;

    void fields(auto& visit) { visit("id", id, required, "The grant's id"); }

    using Reply = Empty;
};

} // namespace paddock::api
