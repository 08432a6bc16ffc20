#include "core/setup/blueprint/dockerfile.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

namespace paddock::blueprint {
namespace {

using Instruction = Dockerfile::Instruction;
using Words = std::vector<std::string>;

constexpr std::size_t longestExpansion = 64 << 10;
std::unexpected<Error> cannotServe(const std::string& what, const std::string& advice)
{
    return fail(Error::Code::Unsupported, what + " cannot serve as set-up; " + advice);
}

std::vector<Instruction> instructionsOf(std::string_view content)
{
    if (content.starts_with("\xef\xbb\xbf"))
        content.remove_prefix(3);
    std::vector<Instruction> all;
    bool goesOn = false;
    int number = 0;
    for (const auto part : std::views::split(content, '\n')) {
        ++number;
        std::string_view line(part.begin(), part.end());
        line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
        if (line.empty() || text::trim(line).starts_with('#'))
            continue;
        if (!goesOn)
            all.push_back({.line = number});
        goesOn = line.ends_with('\\');
        all.back().rest += line.substr(0, line.size() - (goesOn ? 1 : 0));
    }
    for (auto& [word, rest, line] : all) {
        const std::string whole(text::trim(rest));
        word = whole.substr(0, whole.find_first_of(" \t"));
        rest = text::trim(std::string_view(whole).substr(word.size()));
        std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::toupper(letter); });
    }
    return all;
}

Result<Words> expand(std::string_view written, const sys::Environment& variables, bool split);

/// Takes "NAME", "{NAME}", "{NAME:-word}" or "{NAME:+word}" off the front of `rest`.
Result<std::string> takeVariable(std::string_view& rest, const sys::Environment& variables)
{
    const bool braced = rest.starts_with('{');
    rest.remove_prefix(braced ? 1 : 0);
    const auto* const end = std::ranges::find_if(
        rest, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const std::string name(rest.begin(), end);
    rest.remove_prefix(name.size());
    std::string value = sys::valueOf(variables, name);
    if (!braced)
        return name.empty() ? "$" : value;
    const auto close = rest.find('}');
    const auto modifier = rest.substr(0, close);
    if (close == std::string_view::npos || modifier.contains('{') ||
        !(modifier.empty() || modifier.starts_with(":-") || modifier.starts_with(":+")))
        return cannotServe("this form of ${" + name + "}", "write ${NAME}, ${NAME:-word} or ${NAME:+word}");
    rest.remove_prefix(close + 1);
    if (modifier.empty() || modifier.starts_with(":+") == value.empty())
        return value;
    return text::join(TRY(expand(modifier.substr(2), variables, false)), "");
}

/// Removes quotes and puts in variables. With `split`, spaces outside quotes separate words.
Result<Words> expand(std::string_view written, const sys::Environment& variables, bool split)
{
    Words words;
    bool inWord = false;
    char quote = 0;
    while (!written.empty()) {
        const char letter = written.front();
        written.remove_prefix(1);
        if (split && quote == 0 && (letter == ' ' || letter == '\t')) {
            inWord = false;
            continue;
        }
        std::string& word = std::exchange(inWord, true) ? words.back() : words.emplace_back();
        if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else if (letter == '\\' && quote != '\'' && !written.empty() &&
                   (quote == 0 || std::string_view("\"$\\").contains(written.front()))) {
            word += written.front();
            written.remove_prefix(1);
        } else if (letter == '$' && quote != '\'') {
            word += TRY(takeVariable(written, variables));
        } else {
            word += letter;
        }
        if (word.size() > longestExpansion || words.size() > 256)
            return fail(Error::Code::Limit, "an instruction has at most 256 words of 64 kB");
    }
    if (quote != 0)
        return fail(Error::Code::Invalid, "a quote is not closed");
    return words;
}

/// The words of `["a", "b"]`; none for any other text.
Words jsonWords(const std::string& rest)
{
    const auto list = nlohmann::json::parse(rest, nullptr, false);
    return list.is_array() && std::ranges::all_of(list, &nlohmann::json::is_string) ? list.get<Words>()
                                                                                    : Words();
}

Result<> declareArguments(const std::string& rest, const sys::Environment& visible,
                          const sys::Environment& defaults, sys::Environment& arguments)
{
    for (const auto& word : TRY(expand(rest, visible, true))) {
        if (const auto equals = word.find('='); equals != std::string::npos)
            arguments[word.substr(0, equals)] = word.substr(equals + 1);
        else if (defaults.contains(word))
            arguments[word] = defaults.at(word);
    }
    return {};
}

/// Turns the instructions after FROM into steps.
struct Translation {
    Stage& stage;
    sys::Environment& environment;
    const sys::Environment& globalArguments;
    std::string context;
    sys::Environment arguments;
    std::string folder = "/";

    Result<> take(const Instruction& instruction)
    {
        const auto& [word, rest, line] = instruction;
        if (word == "ARG")
            return declareArguments(rest, variables(), globalArguments, arguments);
        if (word == "ENV")
            return setVariables(rest);
        Step step{word + ' ' + rest, {}, variables(), folder};
        if (word == "WORKDIR") {
            folder = absolute(text::join(TRY(expand(rest, variables(), false)), ""));
            step.argv = {"/bin/sh", "-c", "mkdir -p \"$1\"", "WORKDIR", folder};
        } else if (word == "COPY") {
            step.argv = TRY(copyCommand(rest));
            step.folder = context;
        } else {
            const Words direct = jsonWords(rest);
            step.argv = direct.empty() ? Words{"/bin/sh", "-c", rest} : direct;
        }
        stage.steps.push_back(std::move(step));
        return {};
    }

    sys::Environment variables() const
    {
        auto all = environment;
        all.insert(arguments.begin(), arguments.end());
        all.emplace("HOME", "/root");
        return all;
    }

    std::string absolute(const std::string& path) const
    {
        return (std::filesystem::path(folder) / path).lexically_normal();
    }

    Result<> setVariables(const std::string& rest)
    {
        if (environment.size() > 256)
            return fail(Error::Code::Limit, "an image has at most 256 variables");
        const std::string first = rest.substr(0, rest.find_first_of(" \t"));
        if (!first.contains('=')) {
            const auto value = text::trim(std::string_view(rest).substr(first.size()));
            environment[first] = text::join(TRY(expand(value, variables(), false)), "");
            return {};
        }
        for (const auto& word : TRY(expand(rest, variables(), true))) {
            const auto equals = word.find('=');
            if (equals == std::string::npos || equals == 0)
                return fail(Error::Code::Invalid,
                            "write ENV NAME=value, with quotes around a value that has spaces");
            environment[word.substr(0, equals)] = word.substr(equals + 1);
        }
        return {};
    }

    Result<Words> copyCommand(const std::string& rest)
    {
        Words words = jsonWords(rest);
        for (auto& word : words)
            word = text::join(TRY(expand(word, variables(), false)), "");
        if (words.empty())
            words = TRY(expand(rest, variables(), true));
        if (words.size() < 2)
            return fail(Error::Code::Invalid, "COPY needs a source and a destination");
        Words argv{"/bin/sh", "-c", std::string(resources::get("scripts/docker-copy.sh")), "COPY",
                   absolute(words.back()) + (words.size() > 2 ? "/" : "")};
        words.pop_back();
        stage.inputs.push_back(sys::joinPath(context, ".dockerignore"));
        for (const auto& word : words) {
            const std::string source = std::filesystem::path("./" + word).lexically_normal();
            if (sys::isWithin(source, ".."))
                return fail(Error::Code::Invalid, "COPY cannot reach " + text::visible(word) +
                                                      ", which is outside the Dockerfile's folder");
            stage.inputs.push_back(sys::joinPath(context, source));
            argv.push_back("./" + source);
        }
        return argv;
    }
};

bool hasHereDocument(const std::string& rest)
{
    const auto at = rest.find("<<");
    const char next = at == std::string::npos ? '\0' : rest[at + 2];
    return (at == 0 || (next != 0 && rest[at - 1] == ' ')) &&
           (std::isalpha(static_cast<unsigned char>(next)) != 0 || next == '-' || next == '"' ||
            next == '\'');
}

} // namespace

Error Dockerfile::placed(const Error& error, int line) const
{
    return error.during(text::visible(m_path) + ':' + std::to_string(line));
}

Result<Dockerfile> Dockerfile::parse(std::string_view content, const std::string& path,
                                     const std::string& context)
{
    Dockerfile file;
    file.m_path = path;
    if (context != ".")
        file.m_context = context.empty() ? sys::parentPath(path) : context;
    if (content.contains('\0'))
        return fail(Error::Code::Invalid,
                    text::visible(path) + " is UTF-16 or not text at all; save it as UTF-8");
    for (const auto& instruction : instructionsOf(content))
        if (const auto taken = file.take(instruction); !taken)
            return fail(file.placed(taken.error(), instruction.line));
    if (file.m_image.empty())
        return fail(Error::Code::Invalid, text::visible(path) + " has no FROM; add one that names the image");
    return file;
}

Result<> Dockerfile::take(Instruction instruction)
{
    static const std::set<std::string> serving{"RUN", "COPY", "ENV", "ARG", "WORKDIR", "FROM"};
    static const std::set<std::string> describing{
        "CMD", "ENTRYPOINT", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "STOPSIGNAL", "USER", "VOLUME"};
    auto& [word, rest, line] = instruction;
    const auto leaveOut = [this, number = line](const std::string& what) {
        m_notices.push_back(text::visible(m_path) + ':' + std::to_string(number) + ": " + what +
                            " is left out.");
    };
    if (describing.contains(word)) {
        leaveOut(word);
        return {};
    }
    if (!serving.contains(word))
        return cannotServe(text::visible(word.substr(0, 40)),
                           "use only FROM, RUN, COPY, ENV, ARG and WORKDIR");
    while (rest.starts_with("--")) {
        const std::string option = rest.substr(0, rest.find_first_of("= \t"));
        if (option != "--chown" && option != "--link" && option != "--platform")
            return cannotServe(word + ' ' + text::visible(option), "do without that option");
        leaveOut(word + ' ' + option);
        rest = std::string(
            text::trim(std::string_view(rest).substr(std::min(rest.find_first_of(" \t"), rest.size()))));
    }
    if (rest.empty())
        return fail(Error::Code::Invalid, word + " needs an argument");
    if (hasHereDocument(rest))
        return cannotServe("a here-document", "move it into a file, and COPY that");
    if (word == "FROM") {
        if (!m_image.empty())
            return cannotServe("a second FROM", "build it with docker, and name the result as `image`");
        m_image = TRY(expand(rest, m_globalArguments, true)).front();
        return m_image == "scratch" ? cannotServe("FROM scratch", "name an image that has a shell")
                                    : Result<>();
    }
    if (m_image.empty() && word != "ARG")
        return fail(Error::Code::Invalid, word + " comes before FROM; put FROM first");
    if (m_image.empty())
        return declareArguments(rest, m_globalArguments, {}, m_globalArguments);
    m_body.push_back(std::move(instruction));
    return {};
}

sys::Environment Dockerfile::platformArguments()
{
#ifdef __aarch64__
    const std::string processor = "arm64";
#else
    const std::string processor = "amd64";
#endif
    sys::Environment arguments;
    for (const std::string side : {"TARGET", "BUILD"})
        arguments.insert(
            {{side + "OS", "linux"}, {side + "ARCH", processor}, {side + "PLATFORM", "linux/" + processor}});
    return arguments;
}

Result<> Dockerfile::addTo(Stage& stage, sys::Environment& environment) const
{
    Translation translation{stage, environment, m_globalArguments, m_context};
    for (const auto& instruction : m_body)
        if (const auto taken = translation.take(instruction); !taken)
            return fail(placed(taken.error(), instruction.line));
    return {};
}

} // namespace paddock::blueprint
