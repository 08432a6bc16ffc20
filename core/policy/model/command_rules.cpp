#include "core/policy/model/command_rules.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/key_readers.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <span>

namespace paddock::policy {
namespace {

using CommandWords = std::span<const std::string>;

constexpr std::size_t mostRuleWords = 32;

bool wordFits(const std::string& pattern, const std::string& word)
{
    return pattern == word || (pattern.contains('*') && ::fnmatch(pattern.c_str(), word.c_str(), 0) == 0);
}

/// "+nightly" is how cargo's toolchain is chosen.
bool isCommandOption(const std::string& word)
{
    return word.size() > 1 && (word.starts_with('-') || word.starts_with('+'));
}

enum class TakesValue { No, Yes, Perhaps };

/// Whether the next word belongs to an option that stands before a subcommand.
TakesValue takesValue(const std::string& program, const std::string& option, bool atStart)
{
    if (option.contains('=') || option.starts_with('+') || option == "--")
        return TakesValue::No;
    if (program != "git" || !atStart)
        return TakesValue::Perhaps;
    constexpr std::string_view withValue[] = {"-C",
                                              "-c",
                                              "--git-dir",
                                              "--work-tree",
                                              "--namespace",
                                              "--config-env",
                                              "--super-prefix",
                                              "--attr-source",
                                              "--shallow-file"};
    return std::ranges::count(withValue, option) > 0 ? TakesValue::Yes : TakesValue::No;
}

/// Whether the arguments' first operands are `wanted`. An option that is not known may or may not take the
/// next word: with `surely` that is no match, and without it either reading will do.
bool startsWithOperands(const std::string& program, CommandWords wanted, CommandWords arguments, bool surely)
{
    // Bit N says that some reading gets to that argument with N operands matched.
    std::uint64_t here = 1;
    std::uint64_t next = 0;
    const std::uint64_t complete = 1ULL << wanted.size();
    for (const std::string& argument : arguments) {
        std::uint64_t afterNext = 0;
        if ((here & complete) != 0 || (here | next) == 0)
            break;
        for (std::size_t matched = 0; matched < wanted.size(); ++matched) {
            const std::uint64_t bit = here & (1ULL << matched);
            if (bit == 0)
                continue;
            if (!isCommandOption(argument)) {
                next |= wordFits(wanted[matched], argument) ? bit << 1 : 0;
                continue;
            }
            const TakesValue value = takesValue(program, argument, matched == 0);
            if (value == TakesValue::Perhaps && surely)
                return false;
            next |= value != TakesValue::Yes ? bit : 0;
            afterNext |= value != TakesValue::No ? bit : 0;
        }
        here = std::exchange(next, afterNext);
    }
    return (here & complete) != 0;
}

bool isLetterCluster(const std::string& word)
{
    return word.size() > 1 && word.starts_with('-') &&
           std::ranges::all_of(word.substr(1),
                               [](unsigned char letter) { return std::isalpha(letter) != 0; });
}

/// "--force" is also given by "--force=yes", and "-rf" by "-fr" or "-r -f".
bool hasCommandOption(CommandWords arguments, const std::string& option)
{
    std::string letters;
    for (const std::string& argument : arguments) {
        if (argument == "--")
            break;
        if (wordFits(option, argument) || argument.starts_with(option + '='))
            return true;
        if (isLetterCluster(argument))
            letters += argument;
    }
    return isLetterCluster(option) &&
           std::ranges::all_of(option, [&](char letter) { return letters.contains(letter); });
}

bool argumentsFit(const std::string& program, CommandWords rule, CommandWords arguments, bool surely)
{
    if (rule.size() <= arguments.size() && std::ranges::equal(rule, arguments.first(rule.size()), wordFits))
        return true;
    std::vector<std::string> operands;
    for (const std::string& word : rule) {
        if (!isCommandOption(word))
            operands.push_back(word);
        else if (surely || !hasCommandOption(arguments, word))
            return false;
    }
    return startsWithOperands(program, operands, arguments, surely);
}

/// A rule that restricts takes any of a program's names. One that allows (`surely`) takes only the file's.
bool commandFits(const std::string& rule, const Invocation& invocation, bool surely)
{
    const auto words = text::split(rule, ' ');
    const std::string& program = words.front();
    const CommandWords wanted = CommandWords(words).subspan(1);
    const CommandWords arguments = CommandWords(invocation.argv).subspan(invocation.argv.empty() ? 0 : 1);
    const std::string called = invocation.argv.empty() ? "" : invocation.argv.front();

    std::vector<std::string> names{invocation.path.empty() ? called : invocation.path, invocation.realPath};
    if (!surely)
        names.push_back(called);
    const std::string shortName = sys::baseName(program);
    return std::ranges::any_of(names, [&](const std::string& path) {
        const std::string name = program.contains('/') ? path : sys::baseName(path);
        if (name.empty())
            return false;
        if (wordFits(program, name))
            return (invocation.truncated && !surely) || argumentsFit(shortName, wanted, arguments, surely);
        // Git's subcommands are programs too.
        return program == "git" && !wanted.empty() && name == "git-" + wanted.front() &&
               argumentsFit(name, wanted.subspan(1), arguments, surely);
    });
}

Result<Meaning> readCommandRule(const Input& input, SettingList<std::string> Policy::Commands::* list,
                                std::string_view sentence, Permission::Effect effect)
{
    const auto words = text::split(input.text, ' ');
    if (words.empty() || isCommandOption(words.front()) || words.front().contains('='))
        return refuse(fmt::format("{} does not start with a program; write one like \"git push\"",
                                  inQuotes(input.text)));
    if (words.front().contains('/') && !words.front().starts_with('/'))
        return refuse(fmt::format("{} has a relative path; write the program's name alone, or its full path",
                                  inQuotes(input.text)));
    if (input.text.find_first_of("|&;<>()\"'`$\\") != std::string::npos ||
        text::visible(input.text) != input.text)
        return refuse(fmt::format("{} is not plain words; a rule is one program and its arguments, with no "
                                  "quotes or other shell syntax",
                                  inQuotes(input.text)));
    if (words.size() > mostRuleWords)
        return refuse(fmt::format("a rule has at most {} words", mostRuleWords));
    const std::string rule = text::join(words, " ");
    return Meaning{rule,
                   {fmt::format(fmt::runtime(sentence), inQuotes(rule)), effect},
                   appending(&Policy::commands, list, rule),
                   rule};
}

} // namespace

bool restrictsCommands(const Policy::Commands& commands)
{
    return commands.byDefault.value != Verdict::Allow || !commands.ask.empty() || !commands.deny.empty();
}

Decision decideCommand(const Policy::Commands& commands, const Invocation& invocation)
{
    const auto word = [](Verdict verdict) { return verdict == Verdict::Hold ? "ask" : nameOf(verdict); };
    for (const auto& [list, verdict] : {std::pair{&commands.deny, Verdict::Deny},
                                        {&commands.ask, Verdict::Hold},
                                        {&commands.allow, Verdict::Allow}})
        for (const auto& rule : *list)
            if (commandFits(rule.value, invocation, verdict == Verdict::Allow))
                return {verdict, fmt::format("{} {} ({})", word(verdict), rule.value, rule.origin.words())};
    return {commands.byDefault.value, fmt::format("default: {}", word(commands.byDefault.value)), true};
}

Result<Meaning> readCommandsDefault(const Input& input)
{
    const auto meaning = [&](Verdict value, Permission grant) {
        return Meaning{input.text, std::move(grant),
                       assigning(&Policy::commands, &Policy::Commands::byDefault, value)};
    };
    if (input.text == "deny")
        return meaning(Verdict::Deny,
                       {"Programs that no rule allows cannot run.", Permission::Effect::Narrows});
    if (input.text == "ask")
        return meaning(Verdict::Hold,
                       {"You are asked about programs that no rule allows.", Permission::Effect::Narrows});
    // It replaces a stricter default from a layer below.
    return meaning(Verdict::Allow, {"Programs that no rule names may run.", Permission::Effect::Widens});
}

Result<Meaning> readAllowedCommand(const Input& input)
{
    return readCommandRule(input, &Policy::Commands::allow, "The sandbox may run {} without asking you.",
                           Permission::Effect::Widens);
}

Result<Meaning> readAskedCommand(const Input& input)
{
    return readCommandRule(input, &Policy::Commands::ask, "You are asked before {} runs.",
                           Permission::Effect::Narrows);
}

Result<Meaning> readDeniedCommand(const Input& input)
{
    return readCommandRule(input, &Policy::Commands::deny, "The sandbox cannot run {}.",
                           Permission::Effect::Narrows);
}

} // namespace paddock::policy
