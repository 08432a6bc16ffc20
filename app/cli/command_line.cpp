#include "app/cli/command_line.h"

#include "app/cli/daemon_link.h"
#include "app/cli/outline.h"
#include "app/cli/output.h"
#include "app/cli/overview.h"
#include "core/base/text/words.h"

#include <CLI/CLI.hpp>

namespace paddock::cli {

struct Parsed {
    struct Entry {
        Action action;
        std::vector<std::string>* rest = nullptr;
        std::vector<std::string>* paths = nullptr;
        bool relaysStatus = false;
        /// These are set by Command::sandboxToRead(). `operand` is the required argument after the name, if
        /// any.
        std::string* sandbox = nullptr;
        std::function<bool()> changes;
        std::string* operand = nullptr;
        const CLI::Option* operandOption = nullptr;
    };
    std::map<const CLI::App*, Entry> entries;
    std::map<const CLI::Option*, std::vector<std::string>> choices;
};

namespace {

const CLI::App& chosenCommand(const CLI::App& app)
{
    const auto chosen = app.get_subcommands();
    return chosen.empty() ? app : chosenCommand(*chosen.front());
}

std::string fullName(const CLI::App& app)
{
    return app.get_parent() ? fullName(*app.get_parent()) + ' ' + app.get_name() : app.get_name();
}

Outline outlineOf(const CLI::App& app, Parsed& parsed)
{
    const Parsed::Entry& entry = parsed.entries[&app];
    Outline outline{app.get_name(), app.get_description(), app.get_footer(),
                    entry.rest && entry.rest != entry.paths};
    for (const CLI::Option* option : app.get_options()) {
        if (option->get_positional() && option->get_type_name().empty()) // Declared only to be refused.
            continue;
        Outline::Argument argument{.help = option->get_description(),
                                   .choices = parsed.choices[option],
                                   .required = option->get_required() || option == entry.operandOption,
                                   .repeats = option->get_expected_max() > 1};
        for (const auto& name : option->get_snames())
            argument.names.push_back('-' + name);
        for (const auto& name : option->get_lnames())
            argument.names.push_back("--" + name);
        if (option->get_positional())
            argument.names.push_back(option->get_name());
        if (option->get_expected_max() > 0)
            argument.placeholder =
                argument.choices.empty() ? option->get_type_name() : text::join(argument.choices, "|");
        (option->get_positional() ? outline.positionals : outline.options).push_back(std::move(argument));
    }
    for (const CLI::App* command : app.get_subcommands({}))
        outline.commands.push_back(outlineOf(*command, parsed));
    return outline;
}

/// Fills in the name that was left out. Code::Invalid is wrong usage.
Result<> findSandbox(const CLI::App& command, const Parsed::Entry& entry)
{
    bool named = command.count("sandbox") > 0;
    if (entry.operand && entry.operandOption->count() == 0) {
        if (!std::exchange(named, false))
            return fail(Error::Code::Invalid, entry.operandOption->get_name() + " is required");
        std::swap(*entry.sandbox, *entry.operand);
    }
    if (named)
        return {};
    if (entry.changes && entry.changes())
        return fail(Error::Code::Invalid, "name the sandbox that is to be changed");
    const auto names = TRY(sandboxesHere());
    if (names.size() != 1)
        return fail(Error::Code::Invalid,
                    names.empty() ? "this project has no sandbox, so name one of `paddock ls`"
                                  : "name one of this project's sandboxes: " + text::join(names, ", "));
    *entry.sandbox = names.front();
    return {};
}

int statusFor(const Error& error, bool relaysStatus)
{
    if (relaysStatus)
        return exit_status::paddockFailed;
    return error.code() == Error::Code::Conflict ? exit_status::conflict : exit_status::failed;
}

} // namespace

Command Command::command(const std::string& name, const std::string& summary)
{
    m_app->require_subcommand(0, 1);
    return {*m_app->add_subcommand(name, summary)->footer("")->group("Commands"), *m_parsed};
}

Command& Command::option(const std::string& name, const std::string& placeholder, std::string& value,
                         const std::string& help)
{
    auto* added = m_app->add_option(name, value, help)->type_name(placeholder);
    if (auto& entry = m_parsed->entries[m_app]; entry.sandbox && !name.starts_with('-'))
        std::tie(entry.operand, entry.operandOption) = std::pair(&value, added);
    else
        added->required(!name.starts_with('-'));
    return *this;
}

Command& Command::option(const std::string& name, const std::string& placeholder,
                         std::vector<std::string>& values, const std::string& help)
{
    m_app->add_option(name, values, help)->type_name(placeholder)->allow_extra_args(!name.starts_with('-'));
    if (placeholder == "PATH" && !name.starts_with('-'))
        m_parsed->entries[m_app].paths = &values;
    return *this;
}

Command& Command::choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
                         const std::string& help)
{
    m_parsed->choices[m_app->add_option(name, value, help)->type_name("")->check(CLI::IsMember(choices))] =
        choices;
    return *this;
}

Command& Command::flag(const std::string& name, bool& value, const std::string& help)
{
    m_app->add_flag(name, value, help);
    return *this;
}

Command& Command::rest(std::vector<std::string>& values)
{
    m_parsed->entries[m_app].rest = &values;
    return *this;
}

Command& Command::sandboxToRead(std::string& name, std::function<bool()> changes)
{
    m_app->add_option("sandbox", name, "The sandbox; by default, this project's only one")->type_name("NAME");
    m_parsed->entries[m_app].sandbox = &name;
    m_parsed->entries[m_app].changes = std::move(changes);
    return *this;
}

Command& Command::footer(const std::string& text)
{
    m_app->footer(text);
    return *this;
}

Command& Command::relaysStatus()
{
    m_parsed->entries[m_app].relaysStatus = true;
    return *this;
}

void Command::action(Action run)
{
    m_parsed->entries[m_app].action = std::move(run);
}

int runCommandLine(int argc, char** argv, const std::function<void(Command)>& declare)
{
    CLI::App app("Runs a coding agent in a sandbox, asks you before it reaches for more, and lets you review "
                 "its work.",
                 "paddock");
    app.set_version_flag("--version", "paddock " PADDOCK_VERSION);
    Parsed parsed;
    declare({app, parsed});

    // For the shells' completion scripts and for the build, so --help lists neither.
    if (argc > 2 && argv[1] == std::string_view("--complete"))
        return printCompletions(outlineOf(app, parsed), {argv + 2, argv + argc});
    if (argc == 3 && argv[1] == std::string_view("--write-manual"))
        return writeManual(outlineOf(app, parsed), argv[2]);

    // CLI11 would take "[a,b]" in a command's arguments for a list, so it never sees them.
    char** const end = argv + argc;
    char** const dashes = std::find(argv + 1, end, std::string_view("--"));
    const auto usageError = [&](const std::string& message) {
        say(message + "; see `" + fullName(chosenCommand(app)) + " --help`");
        return parsed.entries[&chosenCommand(app)].relaysStatus ? exit_status::paddockFailed
                                                                : exit_status::usage;
    };
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() != 0)
            return usageError(error.what());
        if (error.get_name() != "CallForHelp" || &chosenCommand(app) != &app)
            return app.exit(error);
        std::cout << overviewOf(outlineOf(app, parsed));
        return exit_status::done;
    }

    const Parsed::Entry& entry = parsed.entries[&chosenCommand(app)];
    if (!entry.action) {
        std::cerr << (&chosenCommand(app) == &app ? overviewOf(outlineOf(app, parsed)) : app.help());
        return exit_status::usage;
    }
    if (dashes != end && !entry.rest)
        return usageError("this command takes nothing after --");
    if (dashes != end)
        entry.rest->insert(entry.rest->end(), dashes + 1, end);

    if (const auto found = entry.sandbox ? findSandbox(chosenCommand(app), entry) : Result<>(); !found) {
        if (found.error().code() == Error::Code::Invalid)
            return usageError(found.error().message());
        say(found.error().message());
        return exit_status::failed;
    }

    const auto status = entry.action();
    if (status)
        return *status;
    say(status.error().message());
    return statusFor(status.error(), entry.relaysStatus);
}

} // namespace paddock::cli
