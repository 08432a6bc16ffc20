#pragma once

#include "core/api/types/requests.h"

/// Ports between a sandbox's loopback and that of the user's machine.
namespace paddock::api {

constexpr Range portNumbers{1, 65535};

struct Forward {
    static constexpr const char* typeName = "Forward";
    std::uint16_t port = 0;
    std::uint16_t hostPort = 0;
    std::string url;
    bool login = false;

    bool operator==(const Forward&) const = default;
    void fields(auto& visit)
    {
        visit("port", port, "The port in the sandbox");
        visit("host_port", hostPort, "The port on the user's machine that leads to it");
        visit("url", url, "Its address for a browser");
        visit("login", login, "Whether it was opened for a login, and closes by itself");
    }
};

struct PortList {
    static constexpr Method method{"port.list", "List a sandbox's servers, forwards and host ports",
                                   "The lists are empty unless the sandbox is running."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    struct Listener {
        std::uint16_t port = 0;
        std::optional<int> pid;
        std::string process;

        bool operator==(const Listener&) const = default;
        void fields(auto& visit)
        {
            visit("port", port);
            visit("pid", pid, "The server's process, as the sandbox sees it");
            visit("process", process, "The name of its program");
        }
    };

    struct HostPort {
        std::uint16_t port = 0;
        std::string rule;
        std::string grant;

        bool operator==(const HostPort&) const = default;
        void fields(auto& visit)
        {
            visit("port", port);
            visit("rule", rule, "What allows it, in words");
            visit("grant", grant, nullIfEmpty, "The grant's id, or null if the policy gives the port");
        }
    };

    struct Reply {
        std::vector<Listener> listening;
        std::vector<Forward> forwards;
        std::vector<HostPort> hostPorts;

        bool operator==(const Reply&) const = default;
        void fields(auto& visit)
        {
            visit("listening", listening, "The servers in the sandbox");
            visit("forwards", forwards, "The sandbox's ports that are open on the user's machine");
            visit("host_ports", hostPorts, "The ports of the user's machine that the sandbox can use");
        }
    };
};

struct PortForward {
    static constexpr Method method{"port.forward", "Open a sandbox's port on the machine's loopback"};
    std::string sandbox;
    std::uint16_t port = 0;
    std::optional<std::uint16_t> hostPort;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a running sandbox");
        visit("port", port, required, portNumbers, "The port in the sandbox");
        visit("host_port", hostPort, portNumbers,
              "The port on the machine. If it is in use, the error is `exists`. The default is the same "
              "number if that is free, and else another");
    }

    using Reply = Forward;
};

struct PortClose {
    static constexpr Method method{"port.close", "Close a forward, and its connections"};
    std::string sandbox;
    std::uint16_t hostPort = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a running sandbox");
        visit("host_port", hostPort, required, portNumbers, "The forward's port on the machine");
    }

    using Reply = Empty;
};

struct PortGrant {
    static constexpr Method method{"port.grant", "Let a sandbox use a port of the machine's loopback"};
    std::string sandbox;
    std::uint16_t port = 0;
    Scope scope = Scope::Run;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a running sandbox");
        visit("port", port, required, portNumbers, "The port, which has the same number in the sandbox");
        visit("scope", scope, nullIfEmpty, "How long it stands: `run`, `1h` or `project`");
    }

    struct Reply {
        std::string grant;
        Scope scope = Scope::Run;
        std::string warning;

        void fields(auto& visit)
        {
            visit("grant", grant, "Its id, which `grant.revoke` takes");
            visit("scope", scope, "How long it stands");
            visit("warning", warning, "A sentence for the user on what this risks");
        }
    };
};

} // namespace paddock::api
