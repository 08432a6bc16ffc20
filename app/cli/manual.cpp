#include "app/cli/command_line.h"
#include "app/cli/outline.h"
#include "app/cli/output.h"
#include "app/cli/overview.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <unistd.h>

namespace paddock::cli {
namespace {

constexpr auto manualIntroduction = R"(.SH DESCRIPTION
The agent works on a copy of the project, which is the git top level of the current folder, or else that folder.
Nothing reaches your files until you export it.
)";

constexpr auto manualEnding = R"(.SH EXIT STATUS
0 done; 1 failed; 2 wrong usage; 3 conflict, with nothing written.
Commands that run a program in a sandbox pass its status on instead.
.SH ENVIRONMENT
.TP
.B PADDOCK_HOME
Keep settings and state in this folder, with a daemon of its own.
.SH FILES
.TP
.I paddock.toml
In a project: what its sandboxes may reach, once you have trusted it.
.TP
.I ~/.config/paddock
Your own settings.
.TP
.I ~/.local/state/paddock
Workspaces, snapshots and the record.
.SH SEE ALSO
.BR paddock\-gui (1),
and the whole manual in
.I share/doc/paddock/manual
beneath the folder where Paddock is installed, such as
.IR /usr .
)";

/// Text as one or more lines of roff, in which nothing is a request. `Code` is bold.
std::string roff(std::string_view words)
{
    std::string out = "\\&";
    bool inCode = false;
    for (const char character : words) {
        if (character == '`') {
            inCode = !inCode;
            out += inCode ? "\\fB" : "\\fR";
        } else if (character == '\n') {
            out += "\n.br\n\\&";
        } else if (character == '\\') {
            out += "\\e";
        } else if (character == '-') {
            out += "\\-";
        } else {
            out += character;
        }
    }
    return out + '\n';
}

std::string pageHead(const std::string& name, const std::string& summary)
{
    return ".TH " + name + " 1 \"\" \"Paddock " PADDOCK_VERSION "\" \"Paddock\"\n.nh\n.ad l\n.SH NAME\n" +
           name + " \\- " + roff(summary).substr(2);
}

std::string manualItem(const std::string& term, std::string_view help)
{
    return ".TP\n" + roff(term) + roff(help);
}

std::string synopsisOf(const Outline& command, const std::string& name)
{
    std::string line = '`' + name + '`' + (command.options.size() > 1 ? " [OPTION...]" : "");
    for (const auto& argument : command.positionals) {
        if (argument.names.back() == "command")
            continue;
        const std::string word = argument.placeholder + (argument.repeats ? "..." : "");
        line += argument.required ? ' ' + word : " [" + word + ']';
    }
    return roff(line + (command.commands.empty() ? "" : " COMMAND") +
                (command.takesCommand ? " [-- COMMAND...]" : ""));
}

std::string argumentsOf(const Outline& command)
{
    std::string out;
    for (const auto& argument : command.positionals)
        out +=
            manualItem(argument.names.back() == "command" ? "COMMAND" : argument.placeholder, argument.help);
    // Each has --help, which only the first page tells of.
    for (const auto& option : command.options)
        if (option.names.back() != "--help" || command.name == "paddock")
            out +=
                manualItem('`' + text::join(option.names, "`, `") + "` " + option.placeholder, option.help);
    return command.footer.empty() ? out : out + ".PP\n" + roff(command.footer);
}

std::string commandPage(const Outline& command)
{
    const std::string name = "paddock " + command.name;
    std::string page =
        pageHead("paddock-" + command.name, command.summary) + ".SH SYNOPSIS\n" + synopsisOf(command, name);
    if (const std::string arguments = argumentsOf(command); !arguments.empty())
        page += ".SH OPTIONS\n" + arguments;
    if (!command.commands.empty())
        page += ".SH COMMANDS\n";
    for (const auto& inner : command.commands)
        page +=
            ".SS\n" + synopsisOf(inner, name + ' ' + inner.name) + roff(inner.summary) + argumentsOf(inner);
    return page + ".SH SEE ALSO\n.BR paddock (1)\n";
}

std::string topPage(const Outline& top)
{
    std::string page = pageHead(top.name, top.summary) + ".SH SYNOPSIS\n" + synopsisOf(top, top.name) +
                       manualIntroduction + ".SH EXAMPLES\n.nf\n";
    for (const auto& line : exampleLines())
        page += roff(text::trim(std::string_view(line).substr(0, line.find('#'))));
    page += ".fi\n.SH OPTIONS\n" + argumentsOf(top) + ".SH COMMANDS\n";
    for (const auto& [heading, commands] : groupsOf(top)) {
        page += ".SS " + heading + '\n';
        for (const auto* command : commands)
            page += manualItem("`paddock-" + command->name + "`(1)", command->summary);
    }
    return page + manualEnding;
}

/// The help has a usage line, a description, and headings with indented lines of two columns.
std::string windowPage(const std::string& help)
{
    std::string page = pageHead("paddock-gui", "Paddock's window");
    for (const auto& line : text::split(help, '\n')) {
        const auto gap = line.find("  ", 2);
        if (line.starts_with("Usage: "))
            page += ".SH SYNOPSIS\n" + roff(line.substr(7)) + ".SH DESCRIPTION\n";
        else if (line == "Options:" || line == "Environment:")
            page += line == "Options:" ? ".SH OPTIONS\n" : ".SH ENVIRONMENT\n";
        else if (line.starts_with("  ") && gap != std::string::npos)
            page += manualItem('`' + line.substr(2, gap - 2) + '`', text::trim(line.substr(gap)));
        else
            page += roff(line);
    }
    return page + ".SH SEE ALSO\n.BR paddock (1)\n";
}

Result<> writePages(const Outline& top, const std::string& folder)
{
    TRY(sys::makeFolders(folder, 0755));
    for (const auto& command : top.commands)
        TRY(sys::writeFileAt(AT_FDCWD, folder + "/paddock-" + command.name + ".1", commandPage(command)));
    const std::string windowHelp = TRY(sys::readAll(STDIN_FILENO, 65536));
    TRY(sys::writeFileAt(AT_FDCWD, folder + "/paddock-gui.1", windowPage(windowHelp)));
    return sys::writeFileAt(AT_FDCWD, folder + "/paddock.1", topPage(top));
}

} // namespace

int writeManual(const Outline& top, const std::string& folder)
{
    const auto written = writePages(top, folder);
    if (!written)
        say(written.error().message());
    return written ? exit_status::done : exit_status::failed;
}

} // namespace paddock::cli
