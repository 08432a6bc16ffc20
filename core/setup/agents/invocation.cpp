#include "core/setup/agents/invocation.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/documents/document.h"

#include <algorithm>

namespace paddock::agents {
namespace {

constexpr std::string_view flagsPlace = "{flags}";

std::string nameOfFlag(const std::string& word)
{
    return word.starts_with('-') ? word.substr(0, word.find('=')) : word;
}

bool isSentence(const std::string& word)
{
    return !word.starts_with('-') && word.find_first_of(" \n") != std::string::npos;
}

bool isAnotherProgram(const Profile& profile, const std::string& word, const sys::Caller& caller)
{
    if (word.starts_with('-') || std::ranges::count(profile.subcommands, word) > 0)
        return false;
    return sys::findProgram(word, caller.searchPath()) || (word.contains('/') && !isSentence(word));
}

bool yieldsTo(const Profile& profile, const std::string& flag, const Words& arguments)
{
    const auto found = profile.yields.find(nameOfFlag(flag));
    return found != profile.yields.end() && std::ranges::any_of(arguments, [&](const std::string& word) {
               return std::ranges::count(found->second, nameOfFlag(word)) > 0;
           });
}

/// A conversation that goes on has had its opening prompt: a sentence that is no option's value.
Words withoutPrompt(const Words& arguments, const Words& switches = {})
{
    Words kept;
    bool afterOption = false;
    for (const auto& word : arguments) {
        if (afterOption || !isSentence(word))
            kept.push_back(word);
        afterOption = word.starts_with('-') && !word.contains('=') && word != "--" &&
                      std::ranges::count(switches, word) == 0;
    }
    return kept;
}

Words assemble(const Profile& profile, Words way, const Words& arguments, const Placeholders& values)
{
    if (std::ranges::count(way, flagsPlace) == 0)
        way.emplace(way.begin(), flagsPlace);
    Words command;
    const auto add = [&](const std::string& word) {
        if (!yieldsTo(profile, word, arguments))
            command.push_back(filledIn(word, values));
    };
    std::ranges::for_each(profile.command, add);
    for (const auto& word : way) {
        if (word != flagsPlace) {
            add(word);
            continue;
        }
        std::ranges::for_each(profile.flags, add);
        command.insert(command.end(), arguments.begin(), arguments.end());
    }
    return command;
}

/// The reverse of assemble(): the flags and arguments, if `command` runs the agent in that way.
std::optional<Words> takeApart(const Profile& profile, const Words& way, const Words& command)
{
    if (way.empty() || command.size() < profile.command.size())
        return std::nullopt;
    Words rest(command.begin() + std::ssize(profile.command), command.end());
    const auto fits = [](const std::string& word, const std::string& given) {
        return word.contains('{') ? given.starts_with(word.substr(0, word.find('{'))) : given == word;
    };
    const auto place = std::ranges::find(way, flagsPlace);
    for (auto word = way.end(); word != (place == way.end() ? way.begin() : place + 1);) {
        if (--word; !rest.empty() && fits(*word, rest.back()))
            rest.pop_back();
        else if (!yieldsTo(profile, *word, rest))
            return std::nullopt;
    }
    for (auto word = way.begin(); place != way.end() && word != place; ++word) {
        if (!rest.empty() && fits(*word, rest.front()))
            rest.erase(rest.begin());
        else if (!yieldsTo(profile, *word, rest))
            return std::nullopt;
    }
    return rest;
}

std::string newUuid()
{
    const std::string hex = sys::randomHex(15);
    return hex.substr(0, 8) + '-' + hex.substr(8, 4) + "-4" + hex.substr(12, 3) + "-8" + hex.substr(15, 3) +
           '-' + hex.substr(18);
}

Result<> checkTask(const Profile& profile, const std::string& task)
{
    if (profile.ways.task.empty())
        return fail(Error::Code::Invalid,
                    text::visible(profile.name) +
                        " has no way to run a task; add `task` under [run] in its profile");
    if (task.size() > longestTask)
        return fail(Error::Code::Limit,
                    "the task is longer than 100,000 bytes; put it in a file of the project, and name that");
    return {};
}

} // namespace

Result<Invocation> invoke(const Profile& profile, Words words, const sys::Caller& caller,
                          const std::string& task, const std::string& conversation)
{
    if (!words.empty() && words.front() == profile.command.front()) {
        words.erase(words.begin());
    } else if (!words.empty() && isAnotherProgram(profile, words.front(), caller)) {
        if (!task.empty())
            return fail(Error::Code::Invalid, "a task is for the agent, but \"" +
                                                  text::visible(words.front()) +
                                                  "\" would run in its place; give one or the other");
        return Invocation{std::move(words), {}};
    }

    Placeholders values{{"{id}", newUuid()}, {"{home}", caller.home()}};
    Invocation invocation;
    const bool isSubcommand = !words.empty() && std::ranges::count(profile.subcommands, words.front()) > 0;
    if (!isSubcommand && !profile.ways.resume.empty())
        invocation.resume = assemble(profile, profile.ways.resume, withoutPrompt(words), values);
    if (task.empty()) {
        invocation.command = assemble(profile, isSubcommand ? Words() : profile.ways.start, words, values);
        return invocation;
    }
    TRY(checkTask(profile, task));
    values.insert({{"{task}", task}, {"{conversation}", conversation}});
    const bool goesOn = !conversation.empty() && !profile.ways.resumeTask.empty();
    invocation.command =
        assemble(profile, goesOn ? profile.ways.resumeTask : profile.ways.task, words, values);
    return invocation;
}

bool isTask(const Profile& profile, const Words& command)
{
    return takeApart(profile, profile.ways.task, command) ||
           takeApart(profile, profile.ways.resumeTask, command);
}

Words withoutWork(const Profile& profile, Words command)
{
    if (const auto arguments = takeApart(profile, profile.ways.task, command)) {
        Profile withoutFlags = profile;
        withoutFlags.flags.clear();
        return assemble(withoutFlags, profile.ways.start, *arguments, {});
    }
    const auto first = command.begin() + std::min(std::ssize(profile.command), std::ssize(command));
    const Words arguments = withoutPrompt({first, command.end()}, profile.flags);
    command.erase(first, command.end());
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

std::string withoutControls(std::string_view prompt)
{
    std::string plain;
    while (!prompt.empty()) {
        const auto [character, length] = text::decodeUtf8(prompt);
        if (character == '\r' && !prompt.starts_with("\r\n"))
            plain += '\n';
        else if (character == '\n' || character == '\t' || character >= 0xa0 ||
                 (character >= ' ' && character < 0x7f))
            plain += prompt.substr(0, length);
        prompt.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return plain;
}

std::string asPlainWords(std::string prompt)
{
    if (const auto first = prompt.find_first_not_of(" \t\n");
        first != std::string::npos && (prompt[first] == '/' || prompt[first] == '!'))
        prompt.insert(first, 1, '\\');
    // One word may be a subcommand. After these characters, Enter would choose from a list or add a line.
    const auto gap = prompt.find_last_of(" \t\n");
    if (gap == std::string::npos || prompt.find_first_of("@$#:/\\", gap) != std::string::npos)
        prompt += ' ';
    return prompt;
}

bool addPrompt(const Profile& profile, Words& command, const std::string& prompt, bool resumes)
{
    const Words& way = resumes ? profile.ways.nextPrompt : profile.ways.prompt;
    if (way.empty() || std::ranges::count(command, "--") > 0)
        return false;
    for (const auto& word : way)
        command.push_back(filledIn(word, {{"{prompt}", asPlainWords(withoutControls(prompt))}}));
    return true;
}

void renewId(Invocation& invocation)
{
    const std::string fresh = newUuid();
    // The id is in both commands, unlike one that the user has mentioned in a task.
    for (const auto& word : Words(invocation.resume)) {
        for (std::size_t at = 0; at + fresh.size() <= word.size(); ++at) {
            const std::string id = word.substr(at, fresh.size());
            const auto isAlike = [](char one, char other) {
                return other == '-' ? one == '-' : std::isxdigit(static_cast<unsigned char>(one)) != 0;
            };
            if (!std::ranges::equal(id, fresh, isAlike))
                continue;
            for (Words* const command : {&invocation.command, &invocation.resume})
                for (auto& other : *command)
                    if (const auto found = other.find(id); found != std::string::npos)
                        other.replace(found, id.size(), fresh);
        }
    }
}

Words withConversation(Words command, const std::string& conversation)
{
    for (auto& word : command)
        word = filledIn(word, {{"{conversation}", conversation}});
    return command;
}

} // namespace paddock::agents
