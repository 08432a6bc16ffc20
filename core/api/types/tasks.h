#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

/// Treating a sandbox as a task: its next prompt, its name, and whether the user has looked at it.
namespace paddock::api {

struct SandboxSend {
    static constexpr Method method{
        "sandbox.send", "Give the agent its next prompt",
        "A stopped agent is started in its conversation. While the agent asks a question, the call fails "
        "with the type `state`, and nothing is typed. While it works, the prompt waits for the end of its "
        "turn, and the sandbox has a notice that says so."};
    static constexpr const char* queuedNotice = "Waiting to be sent: ";
    std::string sandbox;
    std::string text;
    Context context;
    std::optional<TerminalOptions> terminal;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("text", text, required, "The prompt, of one line or several. At most 100,000 bytes");
        visit("context", context, required);
        visit("terminal", terminal, "The terminal for an agent that has to be started");
    }
    using Reply = Sandbox;
};

struct SandboxRename {
    static constexpr Method method{"sandbox.rename", "Give a sandbox another name, another title, or both"};
    std::string sandbox;
    std::optional<std::string> name;
    std::optional<std::string> title;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("name", name, "What commands and methods call it from now on");
        visit("title", title,
              "One line of at most 200 bytes. An empty one brings back that of the first prompt");
    }
    using Reply = Sandbox;
};

struct SandboxMarkSeen {
    static constexpr Method method{"sandbox.mark_seen", "Say that the user has looked at a sandbox",
                                   "It sets the sandbox's `seen` to now, which clears `unread`."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = Empty;
};

} // namespace paddock::api
