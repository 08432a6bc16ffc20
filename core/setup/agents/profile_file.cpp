#include "core/setup/agents/profile_file.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/host_rule.h"
#include "core/policy/model/input.h"
#include "core/policy/model/keys.h"
#include "core/setup/documents/document.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::agents {
namespace {

using policy::Input;
using Check = std::function<Result<>(const std::string&)>;

std::unexpected<Error> refusal(const std::string& value, std::string_view cause)
{
    return fail(Error::Code::Invalid, '"' + text::visible(value) + "\" " + std::string(cause));
}

Result<> anyText(const std::string& /*value*/)
{
    return {};
}

Result<> isHost(const std::string& value)
{
    TRY(policy::parseHostRule(value));
    return {};
}

Result<> isPreset(const std::string& value)
{
    return policy::Settings().add("network.presets", value, "presets");
}

Result<> isVariable(const std::string& value)
{
    const auto isPart = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (value.empty() || !std::ranges::all_of(value, isPart))
        return refusal(value, "is not the name of a variable; use letters, digits and _");
    return {};
}

Result<> staysBeneath(const std::string& value)
{
    const auto parts = text::split(value, '/');
    if (parts.empty() || value.starts_with('/') || std::ranges::count(parts, "..") > 0)
        return refusal(value, "must be a relative path without \"..\"");
    return {};
}

Result<> isInHome(const std::string& value)
{
    if (value != "~" && !value.starts_with("~/") && !value.starts_with("$XDG_"))
        return refusal(value, "must start with ~/ or a variable such as $XDG_CONFIG_HOME");
    return staysBeneath(value);
}

Result<> isBeneathHome(const std::string& value)
{
    return value.starts_with("~/") ? staysBeneath(value.substr(2)) : refusal(value, "must start with ~/");
}

Result<> isInHomeOrEtc(const std::string& value)
{
    return value.starts_with("/etc/") ? staysBeneath(value.substr(5)) : isInHome(value);
}

Result<> isOnMachine(const std::string& value)
{
    if (value.empty() || !std::string_view("~$/").contains(value.front()))
        return refusal(value, "must start with ~/, / or a variable such as $CODEX_HOME");
    return {};
}

Result<> isPattern(const std::string& value)
{
    constexpr std::ptrdiff_t mostBraces = 8;
    const auto opened = std::ranges::count(value, '{');
    if (opened > mostBraces || opened != std::ranges::count(value, '}'))
        return refusal(value, "must have its braces in pairs, and at most 8 of them");
    return {};
}

Result<> marksCursor(const std::string& value)
{
    if (!value.contains("{cursor}"))
        return refusal(value, "must have {cursor} where the typing begins");
    return {};
}

Result<> isSettingsPath(const std::string& value)
{
    if (!formatOf(value))
        return refusal(value, "must end in .json, .jsonc or .toml; list other files under [[carry]]");
    return isInHome(value);
}

/// Fills variables from an Input, and says where a fault is.
class ProfileReader {
public:
    using Read = std::function<Result<>(const Input&)>;
    using Fields = std::vector<std::pair<std::string_view, Read>>;

    explicit ProfileReader(std::string file) : m_file(std::move(file)) {}

    std::unexpected<Error> fault(const Input& input, const std::string& cause) const
    {
        return fail(Error::Code::Invalid,
                    policy::Origin{.file = m_file, .line = std::max(input.line, 1)}.place() + ": " + cause);
    }

    Result<> readFields(const Input& input, const Fields& fields, const Words& required = {}) const
    {
        TRY(expect(input, Input::Type::Table));
        std::vector<std::string_view> known;
        for (const auto& field : fields)
            known.push_back(field.first);
        for (const Input& child : input.children) {
            const auto field = std::ranges::find(known, child.name);
            if (field == known.end())
                return fault(child, "there is no key \"" + text::visible(child.name) +
                                        "\" here; did you mean \"" +
                                        std::string(policy::nearestKey(child.name, known)) + "\"?");
            TRY(fields[field - known.begin()].second(child));
        }
        for (const auto& name : required)
            if (!input.child(name))
                return fault(input, "this table needs \"" + name + "\"");
        return {};
    }

    Read table(Fields fields) const
    {
        return [this, fields = std::move(fields)](const Input& input) { return readFields(input, fields); };
    }

    Read word(std::string& into, const Check& check = anyText) const
    {
        return [this, &into, check](const Input& input) -> Result<> {
            TRY(expect(input, Input::Type::String));
            if (input.text.contains('\0'))
                return fault(input, "a value cannot hold a NUL character");
            if (const auto checked = check(input.text); !checked)
                return fault(input, checked.error().message());
            into = input.text;
            return {};
        };
    }

    Read flag(bool& into) const
    {
        return [this, &into](const Input& input) -> Result<> {
            TRY(expect(input, Input::Type::Boolean));
            into = input.flag;
            return {};
        };
    }

    /// `readOne(item)` gives the Read for one element. The list replaces that of the profile's base.
    template <typename T>
    Read list(std::vector<T>& into, const auto& readOne) const
    {
        return [this, &into, readOne](const Input& input) -> Result<> {
            TRY(expect(input, Input::Type::List));
            into.clear();
            for (Input child : input.children) {
                child.name = "each item of " + input.name;
                TRY(readOne(into.emplace_back())(child));
            }
            return {};
        };
    }

    Read words(Words& into, const Check& check = anyText) const
    {
        return list(into, [this, check](std::string& item) { return word(item, check); });
    }

    /// A table with names of the user's choosing, which add to those of the profile's base.
    template <typename T>
    Read named(std::map<std::string, T>& into, const Check& checkName) const
    {
        return [this, &into, checkName](const Input& input) -> Result<> {
            TRY(expect(input, Input::Type::Table));
            for (const Input& child : input.children) {
                if (const auto checked = checkName(child.name); !checked)
                    return fault(child, checked.error().message());
                if constexpr (std::is_same_v<T, Words>)
                    TRY(words(into[child.name])(child));
                else
                    TRY(word(into[child.name])(child));
            }
            return {};
        };
    }

private:
    Result<> expect(const Input& input, Input::Type type) const
    {
        if (input.type == type)
            return {};
        return fault(input, text::visible(input.name) + " must be " + std::string(describe(type)) + ", not " +
                                std::string(describe(input.type)));
    }

    std::string m_file;
};

Result<> readSettingsFile(const ProfileReader& read, SettingsFile& file, const Input& input)
{
    TRY(read.readFields(input,
                        {{"path", read.word(file.path, isSettingsPath)},
                         {"from", read.words(file.from, isOnMachine)},
                         {"keep", read.words(file.keep)},
                         {"drop", read.words(file.drop)},
                         {"defaults", read.word(file.defaults)},
                         {"set", read.word(file.set)},
                         {"key", read.word(file.key, isVariable)},
                         {"unless", read.word(file.unless)},
                         {"provider", read.word(file.provider)},
                         {"files", read.words(file.files)},
                         {"commands", read.words(file.commands)}},
                        {"path"}));
    for (const char* name : {"defaults", "set"})
        if (const Input* given = input.child(name))
            if (const auto parsed = parseDocument(given->text, file.path); !parsed)
                return read.fault(*given, std::string(name) + ": " + parsed.error().message());
    return {};
}

Result<> readKey(const ProfileReader& read, Key& key, const Input& input)
{
    TRY(read.readFields(input,
                        {{"env", read.word(key.env, isVariable)},
                         {"hosts", read.words(key.hosts, isHost)},
                         {"command", read.word(key.command, isPattern)}},
                        {"env", "hosts"}));
    if (key.hosts.empty())
        return read.fault(input, "a key needs the hosts that it may be sent to");
    return {};
}

Result<> readSource(const ProfileReader& read, Source& source, const Input& input)
{
    return read.readFields(input, {{"from", read.words(source.from, isPattern)},
                                   {"assignments", read.words(source.assignments)},
                                   {"variables", read.word(source.variables)},
                                   {"yields", read.flag(source.yields)},
                                   {"when", read.words(source.when, isPattern)}});
}

Result<> readProjectRule(const ProfileReader& read, ProjectRule& files, const Input& input)
{
    return read.readFields(input,
                           {{"names", read.words(files.names, staysBeneath)},
                            {"when", read.words(files.when, isPattern)},
                            {"refuse", read.words(files.refuse)},
                            {"allow", read.words(files.allow, isPattern)}},
                           {"names", "refuse"});
}

Result<> readProvider(const ProfileReader& read, Provider& provider, const Input& input)
{
    TRY(read.readFields(input,
                        {{"name", read.word(provider.name, isPattern)},
                         {"each", read.word(provider.each)},
                         {"when", read.words(provider.when, isPattern)},
                         {"unless", read.words(provider.unless, isPattern)},
                         {"address", read.words(provider.address, isPattern)},
                         {"hosts", read.words(provider.hosts, isPattern)},
                         {"replaces", read.words(provider.replaces, isHost)},
                         {"keys", read.words(provider.keys, isPattern)},
                         {"key_settings", read.words(provider.keySettings, isPattern)},
                         {"headers", read.words(provider.headers, isPattern)},
                         {"pass", read.words(provider.pass)},
                         {"env", read.named(provider.env, isVariable)},
                         {"refuse", read.word(provider.refuse)},
                         {"by_hand", read.words(provider.byHand, isPattern)}},
                        {"name"}));
    if (provider.address.empty() && provider.refuse.empty())
        return read.fault(input, "a provider needs an address, or the reason to refuse it");
    return {};
}

Result<> readCarried(const ProfileReader& read, Carried& carried, const Input& input)
{
    TRY(read.readFields(input,
                        {{"folder", read.word(carried.folder, isInHome)},
                         {"from", read.words(carried.from, isOnMachine)},
                         {"names", read.words(carried.names, staysBeneath)}},
                        {"folder", "names"}));
    if (carried.from.empty())
        carried.from = {carried.folder};
    return {};
}

ProfileReader::Fields fieldsOf(const ProfileReader& read, Profile& profile)
{
    const auto each = [&read](auto readOne) {
        return [&read, readOne](auto& item) {
            return std::bind_front(readOne, std::cref(read), std::ref(item));
        };
    };
    const auto alreadyRead = [](const Input&) { return Result<>(); };
    return {{"version", alreadyRead},
            {"extends", alreadyRead},
            {"name", read.word(profile.name)},
            {"tried", read.word(profile.tried)},
            {"command", read.words(profile.command)},
            {"flags", read.words(profile.flags)},
            {"yields", read.named(profile.yields, anyText)},
            {"subcommands", read.words(profile.subcommands)},
            {"run", read.table({{"start", read.words(profile.ways.start)},
                                {"resume", read.words(profile.ways.resume)},
                                {"task", read.words(profile.ways.task)},
                                {"resume_task", read.words(profile.ways.resumeTask)},
                                {"prompt", read.words(profile.ways.prompt)},
                                {"next_prompt", read.words(profile.ways.nextPrompt)},
                                {"history", read.words(profile.ways.history, isBeneathHome)}})},
            {"hosts", read.words(profile.hosts, isHost)},
            {"quiet_hosts", read.words(profile.quietHosts, isHost)},
            {"presets", read.words(profile.presets, isPreset)},
            {"env", read.named(profile.env, isVariable)},
            {"keys", read.list(profile.keys, each(readKey))},
            {"pass", read.words(profile.pass)},
            {"variables", read.named(profile.variables, isVariable)},
            {"withheld", read.named(profile.withheld, isVariable)},
            {"sources", read.list(profile.sources, each(readSource))},
            {"providers", read.list(profile.providers, each(readProvider))},
            {"project_files", read.list(profile.projectRules, each(readProjectRule))},
            {"ca_files", read.words(profile.caFiles, isPattern)},
            {"logins", read.words(profile.logins, isOnMachine)},
            {"settings", read.list(profile.settings, each(readSettingsFile))},
            {"carry", read.list(profile.carried, each(readCarried))},
            {"login_keys", read.named(profile.loginKeys, isOnMachine)},
            {"files", read.named(profile.files, isInHomeOrEtc)},
            {"reports", read.table({{"conversation", read.words(profile.reports.conversation)},
                                    {"tool", read.words(profile.reports.tool)},
                                    {"detail", read.words(profile.reports.detail)},
                                    {"prompt", read.words(profile.reports.prompt)},
                                    {"reply", read.words(profile.reports.reply)},
                                    {"question", read.words(profile.reports.question)},
                                    {"tokens", read.words(profile.reports.tokens)},
                                    {"housekeeping", read.words(profile.reports.housekeeping)}})},
            {"terminal", read.table({{"ready", read.words(profile.terminal.ready, marksCursor)},
                                     {"short_pastes", read.flag(profile.terminal.shortPastes)},
                                     {"silent_task", read.flag(profile.terminal.silentTask)}})},
            {"install", read.table({{"steps", read.words(profile.install.steps)},
                                    {"presets", read.words(profile.install.presets, isPreset)}})}};
}

/// Without its placeholder, a task would be lost and a conversation be another's, with no sign of it.
Result<> requirePlaceholders(const ProfileReader& read, const Input& top)
{
    const Input* run = top.child("run");
    if (!run)
        return {};
    for (const Input& way : run->children)
        for (const auto& [part, placeholder] :
             {std::pair{"task", "{task}"}, {"resume", "{conversation}"}, {"prompt", "{prompt}"}}) {
            const auto has = [wanted = placeholder](const Input& word) { return word.text.contains(wanted); };
            if (way.name.contains(part) && !way.children.empty() && std::ranges::none_of(way.children, has))
                return read.fault(way, way.name + " needs " + placeholder + " in one of its words");
        }
    return {};
}

} // namespace

Result<Profile> parseProfile(std::string_view content, const std::string& file, const FindBase& findBase)
{
    const ProfileReader read(file);
    if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff") || content.contains('\0'))
        return read.fault({}, "this is not UTF-8 text; save it as UTF-8");
    const Input top = TRY(policy::readToml(content, {.file = file}));
    if (const Input* version = top.child("version"); version && version->number != 1)
        return read.fault(*version, "this Paddock reads profiles with version = 1");
    Profile profile;
    if (const Input* extends = top.child("extends")) {
        std::string id;
        TRY(read.word(id)(*extends));
        auto base = findBase(text::lowerAscii(id));
        if (!base)
            return read.fault(*extends, base.error().message());
        profile = std::move(*base);
    }
    TRY(read.readFields(top, fieldsOf(read, profile)));
    TRY(requirePlaceholders(read, top));
    if (profile.command.empty() || profile.command.front().empty())
        return read.fault(top, "a profile needs its program, as in command = [\"my-agent\"]");
    return profile;
}

} // namespace paddock::agents
