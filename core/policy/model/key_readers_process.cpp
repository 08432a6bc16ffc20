#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/key_readers.h"
#include "core/policy/model/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::policy {
namespace {

/// Whether `text` is ASCII letters, digits and `others`, and not empty.
bool isWord(std::string_view text, std::string_view others)
{
    return !text.empty() && std::ranges::all_of(text::lowerAscii(text), [&](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
               others.contains(letter);
    });
}

Result<> checkVariableName(std::string_view name, std::string_view others = "_")
{
    if (!isWord(name, others) || (name[0] >= '0' && name[0] <= '9'))
        return refuse(fmt::format("{} is not the name of a variable, such as NODE_ENV", inQuotes(name)));
    return {};
}

/// An amount in the largest unit that loses nothing, so that different limits never look alike.
std::string inLargestUnit(std::uint64_t amount,
                          std::initializer_list<std::pair<std::uint64_t, const char*>> units)
{
    const auto* unit =
        std::ranges::find_if(units, [&](const auto& each) { return amount % each.first == 0; });
    return fmt::format("{}{}", amount / unit->first, unit->second);
}

Result<Meaning> readSizeLimit(const Input& input,
                              std::optional<Setting<std::uint64_t>> Policy::Limits::* limit,
                              std::string_view what)
{
    const auto bytes = TRY(text::parseSize(input.text));
    if (bytes < 1 << 20)
        return refuse(fmt::format("{} is less than 1M; write a size with its unit, like 512M or 2G",
                                  inQuotes(input.text)));
    const auto shown =
        inLargestUnit(bytes, {{1ULL << 40, "T"}, {1 << 30, "G"}, {1 << 20, "M"}, {1 << 10, "K"}, {1, "B"}});
    return Meaning{shown,
                   {fmt::format("The sandbox may use {} of {}.", shown, what)},
                   assigning(&Policy::limits, limit, bytes)};
}

} // namespace

Result<Meaning> readAgent(const Input& input)
{
    if (!isWord(input.text, "-_.") || input.text.starts_with('.'))
        return refuse(fmt::format("{} is not the id of an agent, such as \"claude\"", inQuotes(input.text)));
    const auto id = text::lowerAscii(input.text);
    return Meaning{
        id,
        {fmt::format("The project's agent is {}, which gets the hosts and keys in its profile, and your "
                     "settings for it.",
                     inQuotes(id)),
         Permission::Effect::Widens},
        [id](Policy& policy, const Origin& origin) { policy.agent = Setting<std::string>{id, origin}; }};
}

Result<Meaning> readPass(const Input& input)
{
    const std::string& name = input.text;
    TRY(checkVariableName(name, "_*?"));
    const auto which = isWord(name, "_") ? "your variable " + name
                       : name == "*"     ? std::string("all your variables, with any secrets in them")
                                         : "all your variables that match " + name;
    return Meaning{name,
                   {fmt::format("The sandbox may read {}.", which), Permission::Effect::Widens},
                   appending(&Policy::env, &Policy::Env::pass, name),
                   name};
}

Result<Meaning> readSet(const Input& input)
{
    TRY(checkVariableName(input.name));
    Permission grant{fmt::format("{} is set to {} in the sandbox.", input.name, inQuotes(input.text))};
    constexpr std::array gatewayEndings{"_BASE_URL",         "_API_BASE",      "_API_URL", "_ENDPOINT",
                                        "_FOUNDRY_RESOURCE", "_RESOURCE_NAME", "GH_HOST",  "_CONFIG_CONTENT"};
    if (std::ranges::any_of(gatewayEndings, [&](const char* ending) { return input.name.ends_with(ending); }))
        grant = {grant.sentence +
                     " An agent that takes its gateway from that sends your key and prompts there.",
                 Permission::Effect::Widens};
    return Meaning{input.name + "=" + text::visible(input.text), std::move(grant),
                   appending(&Policy::env, &Policy::Env::set, Variable{input.name, input.text}), input.name};
}

Result<Meaning> readFromFile(const Input& input)
{
    const auto file = TRY(normalPath(input.name));
    if (file.starts_with('/') || file.starts_with('~') || (file + "/").starts_with("../") || file == ".")
        return refuse(
            fmt::format("{} must be a file in the project, such as \".env\"", inQuotes(input.name)));
    TRY(checkVariableName(input.text));
    return Meaning{input.text + " from " + text::visible(file),
                   {fmt::format("The sandbox may read {} from the project's {}.", input.text, inQuotes(file)),
                    Permission::Effect::Widens},
                   appending(&Policy::env, &Policy::Env::fromFile, VariableFromFile{file, input.text}),
                   input.text};
}

Result<Meaning> readMemory(const Input& input)
{
    return readSizeLimit(input, &Policy::Limits::memory, "memory");
}

Result<Meaning> readDisk(const Input& input)
{
    return readSizeLimit(input, &Policy::Limits::disk, "disk space");
}

Result<Meaning> readCpus(const Input& input)
{
    const bool inRange = input.number >= 0.01 && input.number <= 4096; // False for nan.
    if (!inRange)
        return refuse("it must be from 0.01 to 4096");
    const auto shown = fmt::format("{}", input.number);
    return Meaning{shown,
                   {fmt::format("The sandbox may use {} CPU{}.", shown, shown == "1" ? "" : "s")},
                   assigning(&Policy::limits, &Policy::Limits::cpus, input.number)};
}

Result<Meaning> readProcesses(const Input& input)
{
    if (input.number < 1 || input.number > 4194304)
        return refuse("it must be from 1 to 4194304");
    const auto count = static_cast<std::uint64_t>(input.number);
    return Meaning{std::to_string(count),
                   {fmt::format("The sandbox may have up to {} processes and threads.", count)},
                   assigning(&Policy::limits, &Policy::Limits::processes, count)};
}

Result<Meaning> readTime(const Input& input)
{
    const auto time = TRY(text::parseDuration(input.text));
    const auto shown =
        inLargestUnit(time.count(), {{86400000, "d"}, {3600000, "h"}, {60000, "m"}, {1000, "s"}, {1, "ms"}});
    return Meaning{shown,
                   {fmt::format("A run is stopped after {}.", shown), Permission::Effect::Narrows},
                   assigning(&Policy::limits, &Policy::Limits::time, time)};
}

Result<Meaning> readTokens(const Input& input)
{
    if (input.number < 1 || input.number > 1e12)
        return refuse("it must be from 1 to 1000000000000");
    const auto count = static_cast<std::uint64_t>(input.number);
    return Meaning{
        std::to_string(count),
        {fmt::format("A sandbox has to ask for more than {} tokens.", count), Permission::Effect::Narrows},
        assigning(&Policy::limits, &Policy::Limits::tokens, count)};
}

Result<Meaning> readNestedNamespaces(const Input& input)
{
    return Meaning{input.flag ? "true" : "false",
                   input.flag ? Permission{"Programs may make sandboxes of their own, which exposes more of "
                                           "the kernel to them.",
                                           Permission::Effect::Widens}
                              : Permission{"Programs cannot make sandboxes of their own."},
                   assigning(&Policy::system, &Policy::System::nestedNamespaces, input.flag)};
}

Result<Meaning> readContainers(const Input& input)
{
    return Meaning{input.flag ? "true" : "false",
                   input.flag
                       ? Permission{"Programs may run containers, which exposes more of the kernel to them.",
                                    Permission::Effect::Widens}
                       : Permission{"Programs have to ask before they run containers."},
                   assigning(&Policy::system, &Policy::System::containers, input.flag)};
}

Result<Meaning> readRenameFix(const Input& input)
{
    return Meaning{input.flag ? "true" : "false",
                   {input.flag
                        ? "Paddock steps in so that programs can rename the project's folders."
                        : "Programs that rename one of the project's folders may get a cross-device error."},
                   assigning(&Policy::system, &Policy::System::renameFix, input.flag)};
}

} // namespace paddock::policy
