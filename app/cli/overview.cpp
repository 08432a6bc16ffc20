#include "app/cli/overview.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <array>

namespace paddock::cli {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 9> subjects{{
    {"Every day", "run ls attach watch turns send diff export pr rm"},
    {"Running sandboxes", "exec start stop suspend resume recover rename limits"},
    {"Reviewing their work", "comments destination rewind check update discard undo open origin snapshot "
                             "snapshots restore fork compare"},
    {"One task, several attempts", "try attempts keep"},
    {"Answering and granting",
     "pending approve deny grants revoke allow block mount ports forward host-port"},
    {"Setting up a project", "init trust policy agents secret presets propose blueprint volume import"},
    {"What happened", "audit events"},
    {"Scripts and scenarios", "upload download pool mcp rerun eval evals"},
    {"Paddock itself", "demo doctor gc daemon"},
}};

std::string helpRow(const std::string& term, const std::string& help)
{
    constexpr std::size_t termWidth = 12;
    return "  " + term + std::string(termWidth - std::min(term.size(), termWidth - 1), ' ') + help + '\n';
}

} // namespace

std::vector<CommandGroup> groupsOf(const Outline& top)
{
    std::vector<CommandGroup> groups;
    CommandGroup others{"Other commands"};
    for (const auto& command : top.commands)
        others.commands.push_back(&command);
    for (const auto& [heading, names] : subjects) {
        auto& group = groups.emplace_back(CommandGroup{heading});
        for (const auto& name : text::split(names, ' ')) {
            if (const auto found = std::ranges::find(others.commands, name, &Outline::name);
                found != others.commands.end()) {
                group.commands.push_back(*found);
                others.commands.erase(found);
            }
        }
    }
    groups.push_back(std::move(others));
    std::erase_if(groups, [](const CommandGroup& group) { return group.commands.empty(); });
    return groups;
}

std::vector<std::string> exampleLines()
{
    return {"paddock run --name fix --agent claude   # the agent works on a copy of this project",
            "paddock watch                           # in another terminal: answer what it asks for",
            "paddock diff fix                        # read its changes",
            "paddock export fix                      # write them into the project"};
}

std::string overviewOf(const Outline& top)
{
    std::string overview = top.summary + "\n\nUsage: paddock COMMAND [OPTION...]\n\nFor example:\n  " +
                           text::join(exampleLines(), "\n  ") + '\n';
    for (const auto& [heading, commands] : groupsOf(top)) {
        overview += '\n' + heading + ":\n";
        for (const auto* command : commands)
            overview += helpRow(command->name, command->summary);
    }
    overview += "\nOptions:\n";
    for (const auto& option : top.options)
        overview += helpRow(text::join(option.names, ","), option.help);
    return overview +
           "\n`paddock COMMAND --help` lists a command's options. One that only reads needs no NAME if this\n"
           "project has one sandbox.\n";
}

} // namespace paddock::cli
