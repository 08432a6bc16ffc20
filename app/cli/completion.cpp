#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/outline.h"
#include "app/cli/output.h"
#include "core/api/types/agents.h"
#include "core/api/types/blueprints.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/snapshots.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <poll.h>

namespace paddock::cli {
namespace {

/// Where the words that are already typed have led.
struct Cursor {
    const Outline* command;
    const Outline::Argument* awaited = nullptr; ///< The option whose value comes next.
    std::size_t positionals = 0;
    std::string sandbox;

    const Outline::Argument* nextPositional() const
    {
        const auto& all = command->positionals;
        if (positionals < all.size())
            return &all[positionals];
        return !all.empty() && all.back().repeats ? &all.back() : nullptr;
    }

    void pass(const std::string& word)
    {
        if (awaited) {
            awaited = nullptr;
        } else if (word.starts_with('-')) {
            for (const auto& option : command->options)
                if (!option.placeholder.empty() && std::ranges::count(option.names, word) > 0)
                    awaited = &option;
        } else if (const auto next = std::ranges::find(command->commands, word, &Outline::name);
                   next != command->commands.end()) {
            command = &*next;
        } else {
            if (const auto* argument = nextPositional(); argument && argument->names.back() == "sandbox")
                sandbox = word;
            ++positionals;
        }
    }
};

/// Empty unless a daemon runs and answers at once: a shell must not hang on Tab.
template <typename M>
typename M::Reply askRunningDaemon(const M& params)
{
    const auto places = ownPlaces();
    auto socket = sys::connectUnix(places ? places->apiSocket() : "");
    if (!socket)
        return {};
    client::Connection daemon(std::move(*socket));
    typename M::Reply answer;
    const auto keep = [&](const Result<typename M::Reply>& reply) {
        if (reply)
            answer = *reply;
    };
    if (daemon.post(params, keep) && sys::waitFor(daemon.fd(), POLLIN, 2000))
        ignore(daemon.dispatch());
    return answer;
}

class Candidates {
public:
    explicit Candidates(std::string typed) : m_typed(std::move(typed)) {}

    void add(const std::string& word, const std::string& description) const
    {
        if (word.starts_with(m_typed))
            printRaw(text::visible(word) + '\t' + text::visible(description) + '\n');
    }

    void addValues(const Outline::Argument& argument, const Cursor& cursor) const
    {
        const std::string& name = argument.names.back();
        const std::string& kind = argument.placeholder;
        const std::string& command = cursor.command->name;
        for (const auto& choice : argument.choices)
            add(choice, "");
        if (kind.starts_with("FILE") || kind == "PATH" || kind == "FOLDER")
            printLine(":files");
        else if (name == "sandbox" || name == "--sandbox")
            for (const auto& sandbox : askRunningDaemon(api::SandboxList{}))
                add(sandbox.name, nameOf(sandbox.state));
        else if (kind == "TAG" && command != "snapshot")
            for (const auto& snapshot : askRunningDaemon(api::SnapshotList{cursor.sandbox}))
                add(snapshot.tag, text::timestamp(snapshot.time.ms));
        else if (name == "id" && (command == "approve" || command == "deny"))
            for (const auto& request : askRunningDaemon(api::RequestList{}))
                add(request.id, request.target);
        else if (name == "id" && command == "revoke")
            for (const auto& grant : askRunningDaemon(api::GrantList{}))
                add(grant.id, grant.target);
        else if (name == "--agent")
            for (const auto& agent : askRunningDaemon(api::AgentList{ownContext().value_or(api::Context{})}))
                add(agent.id, agent.name);
        else if (name == "--blueprint")
            for (const auto& blueprint :
                 askRunningDaemon(api::BlueprintList{ownContext().value_or(api::Context{})}))
                add(blueprint.name, blueprint.description);
    }

private:
    std::string m_typed;
};

} // namespace

int printCompletions(const Outline& top, const std::vector<std::string>& words)
{
    Cursor cursor{&top};
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
        if (words[at] == "--") {
            printLine(cursor.command->takesCommand && at + 2 == words.size() ? ":command" : ":files");
            return exit_status::done;
        }
        cursor.pass(words[at]);
    }

    const Candidates candidates(words.back());
    const auto* argument = cursor.awaited ? cursor.awaited : cursor.nextPositional();
    const bool onlyOptions = !argument && cursor.command->commands.empty();
    if (!cursor.awaited && (onlyOptions || words.back().starts_with('-'))) {
        for (const auto& option : cursor.command->options)
            candidates.add(option.names.back(), option.help);
    } else if (argument) {
        candidates.addValues(*argument, cursor);
    } else {
        for (const auto& command : cursor.command->commands)
            candidates.add(command.name, command.summary);
    }
    return exit_status::done;
}

} // namespace paddock::cli
