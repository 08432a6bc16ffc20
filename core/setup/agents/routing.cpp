#include "core/setup/agents/routing.h"

#include "core/isolation/rootfs/environment.h"
#include "core/isolation/rootfs/urls.h"
#include "core/setup/agents/key_finder.h"
#include "core/setup/agents/own_setup.h"
#include "core/setup/agents/regular_file.h"

#include <algorithm>
#include <fnmatch.h>

namespace paddock::agents {
namespace {

using SetupValue = OwnSetup::Value;

void addOnce(Words& words, const std::string& word)
{
    if (std::ranges::count(words, word) == 0)
        words.push_back(word);
}

bool isVariableName(const std::string& name)
{
    const auto isPart = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
           std::ranges::all_of(name, isPart);
}

bool leadsTo(const std::string& rule, const policy::Endpoint& endpoint)
{
    const auto parsed = policy::parseHostRule(rule);
    return parsed && parsed->matchesHost(endpoint.host) && parsed->matchesPort(endpoint.port);
}

Result<policy::Endpoint> reachableEndpoint(const std::string& address)
{
    auto endpoint = TRY(policy::Endpoint::parse(address));
    if (const std::string& host = endpoint.host.text();
        endpoint.isLoopback() && host.starts_with("127.") && host != "127.0.0.1")
        return fail(Error::Code::Unsupported, "of your computer's loopback addresses, a sandbox reaches only "
                                              "127.0.0.1 and ::1");
    return endpoint;
}

/// Goes through a profile's providers, and moves the keys to those that are in use.
class KeyRouter {
public:
    KeyRouter(const Profile& profile, const RoutingInputs& inputs, OwnSetup setup)
        : m_profile(profile), m_inputs(inputs), m_setup(std::move(setup)), m_finder(inputs.caller.environment)
    {}

    Result<Routed> run()
    {
        set(m_profile.variables);
        pass(m_profile.pass);
        for (const Provider& provider : m_profile.providers)
            for (const auto& each : provider.each.empty() ? Words{""} : m_setup.namesIn(provider.each)) {
                m_setup.bind("each", each);
                TRY(consider(provider));
            }
        keepMakersKeys();
        TRY(findKeyCommands());
        takeKeysFromFiles();
        chooseProjectRules();
        findAuthority();
        addNotices();
        return std::move(m_routed);
    }

private:
    Routing& routing() { return m_routed.routing; }

    Result<> consider(const Provider& provider)
    {
        if ((!provider.when.empty() && !m_setup.holdsAny(provider.when)) || m_setup.holdsAny(provider.unless))
            return {};
        const std::string name = m_setup.first({provider.name}).value_or(SetupValue{"another provider"}).text;
        const auto named = m_setup.first(provider.address);
        if (!named && provider.refuse.empty())
            return {};
        if (!named && !isArrangedByHand(provider))
            return fail(Error::Code::Unsupported,
                        "your own " + text::visible(m_profile.name) + " would use " + text::visible(name) +
                            ", which Paddock cannot follow: " + text::visible(provider.refuse));
        pass(provider.pass);
        if (!named) {
            std::ranges::copy(replacedBy(provider), std::back_inserter(m_replaced));
            return {};
        }
        const auto followed = follow(provider, name, *named);
        if (!followed)
            return fail(Error::Code::Unsupported, "Paddock cannot follow the address in " + named->origin +
                                                      ", because " + followed.error().message() +
                                                      "; change it, or start without it");
        return {};
    }

    Result<> follow(const Provider& provider, const std::string& name, const SetupValue& named)
    {
        const SetupValue address = TRY(m_setup.substituted(named));
        if (address.text.empty())
            return {};
        const auto endpoint = TRY(reachableEndpoint(std::string(text::trim(address.text))));
        const Words replaced = replacedBy(provider);
        const bool isMakers =
            std::ranges::any_of(replaced, [&](const auto& rule) { return leadsTo(rule, endpoint); });
        m_target = {{{}, {endpoint.host.withPort(endpoint.port)}}};
        if (!isMakers) {
            m_target.gateways = {endpoint.origin()};
            std::ranges::copy(replaced, std::back_inserter(m_replaced));
            routing().gateways.push_back(
                {name, endpoint, address.origin.empty() ? "your choice of provider" : address.origin});
        }
        for (const auto& pattern : provider.hosts)
            for (const auto& host : m_setup.expand(pattern)) {
                m_target.hosts.push_back(TRY(policy::parseHostRule(host.text)).text());
                m_added.push_back(m_target.hosts.back());
            }

        routing().addresses[name] = address.text;
        if (!address.pointer.empty())
            routing().kept.push_back({address.pointer, named.text});
        for (const auto& variable : address.variables)
            if (const SetupValue* value = m_setup.variable(variable))
                routing().variables[variable] = value->text;
        m_setup.bind("address", address.text);
        set(provider.env);
        TRY(moveKeys(provider));
        return addHeaders(provider);
    }

    Words keyNamesOf(const Provider& provider) const
    {
        Words names;
        for (const auto& pattern : provider.keys)
            for (const auto& name : m_setup.expand(pattern))
                if (isVariableName(name.text))
                    names.push_back(name.text);
        return names;
    }

    Words replacedBy(const Provider& provider) const
    {
        Words hosts = provider.replaces;
        for (const Key& key : m_profile.keys)
            if (provider.replaces.empty() && std::ranges::count(provider.keys, key.env) > 0)
                std::ranges::copy(key.hosts, std::back_inserter(hosts));
        return hosts;
    }

    bool isArrangedByHand(const Provider& provider) const
    {
        const policy::Policy& policy = m_inputs.policy;
        return std::ranges::any_of(provider.byHand, [&](const std::string& pattern) {
            const std::string name = m_setup.first({pattern}).value_or(SetupValue()).text;
            const auto isPassed = [&](const auto& passed) {
                return ::fnmatch(passed.value.c_str(), name.c_str(), 0) == 0 && m_setup.variable(name);
            };
            const auto isPlain = [&](const auto& secret) {
                return secret.value.env == name && secret.value.plain;
            };
            return isHandedIn(name, {.set = policy.env.set, .fromFile = policy.env.fromFile}) ||
                   std::ranges::any_of(policy.env.pass, isPassed) ||
                   std::ranges::any_of(policy.secrets, isPlain);
        });
    }

    /// For a pattern that may end in "if CONDITION".
    std::optional<SetupValue> valueIf(const std::string& pattern) const
    {
        constexpr std::string_view word = " if ";
        const auto at = pattern.find(word);
        if (at != std::string::npos && !m_setup.holdsAny({pattern.substr(at + word.size())}))
            return std::nullopt;
        return m_setup.first({pattern.substr(0, at)});
    }

    void set(const std::map<std::string, std::string>& patterns)
    {
        for (const auto& [variable, pattern] : patterns)
            if (const auto value = valueIf(pattern))
                routing().variables[variable] = value->text;
    }

    void chooseProjectRules()
    {
        for (const ProjectRule& files : m_profile.projectRules) {
            if (!files.when.empty() && !m_setup.holdsAny(files.when))
                continue;
            auto& chosen = routing().projectRules.emplace_back(ProjectRule{files.names, {}, files.refuse});
            for (const auto& pattern : files.allow)
                if (const auto value = valueIf(pattern))
                    chosen.allow.push_back(value->text);
        }
    }

    /// A pattern takes no variable that may hold a key.
    void pass(const Words& patterns)
    {
        for (const auto& pattern : patterns)
            for (const auto& name : m_setup.namesIn('$' + pattern)) {
                const std::string& value = m_setup.variable(name)->text;
                if (isHandedIn(name, m_inputs.policy.env))
                    continue;
                if (name == pattern ||
                    (!rootfs::looksSecret(name) && rootfs::withoutCredentials(value) == value))
                    routing().variables[name] = value;
            }
    }

    void sendKey(const std::string& variable, bool besideLogin)
    {
        auto& keys = routing().keys;
        auto key = std::ranges::find(keys, variable, &Key::env);
        if (key == keys.end())
            key = keys.insert(key, {{variable, {}}, {}, besideLogin});
        for (const auto& host : m_target.hosts)
            addOnce(key->hosts, host);
        for (const auto& origin : m_target.gateways)
            addOnce(key->gateways, origin);
    }

    /// Gives a key that has no variable one.
    std::string sendLiteralKey(std::string value, bool besideLogin, std::string variable = {})
    {
        if (variable.empty())
            variable = "PADDOCK_GATEWAY_KEY_" + std::to_string(++m_unnamedKeys);
        m_routed.keysFromFiles[variable] = std::move(value);
        sendKey(variable, besideLogin);
        return variable;
    }

    Result<> sendKeySetting(const SetupValue& setting, bool besideLogin, const std::string& variable = {})
    {
        const SetupValue value = TRY(m_setup.substituted(setting));
        for (const auto& name : value.variables)
            if (isVariableName(name))
                sendKey(name, besideLogin);
        if (value.variables.empty() && !value.text.empty())
            routing().kept.push_back({value.pointer, {}, sendLiteralKey(value.text, besideLogin, variable)});
        return {};
    }

    Result<> moveKeys(const Provider& provider)
    {
        const Words names = keyNamesOf(provider);
        if (const auto setting = m_setup.first(provider.keySettings))
            return sendKeySetting(*setting, false, names.empty() ? "" : names.front());
        for (const auto& name : names)
            sendKey(name, false);
        return {};
    }

    bool isKeyHeader(const std::string& name, const std::string& value) const
    {
        Json header{{name, value}};
        const std::string lower = text::lowerAscii(name);
        return lower.contains("key") || lower.contains("auth") || lower.contains("token") ||
               lower.contains("secret") || !m_finder.strip(header).empty();
    }

    Result<> addHeaders(const Provider& provider)
    {
        for (const auto& pattern : provider.headers)
            for (const auto& header : m_setup.expand(pattern)) {
                const std::string name = header.pointer.substr(header.pointer.rfind('/') + 1);
                if (pattern.starts_with('$'))
                    addHeaderVariable(header.text.substr(1), name);
                else if (isKeyHeader(name, header.text))
                    TRY(sendKeySetting(header, true));
                else if (const auto value = m_setup.substituted(header))
                    for (const auto& variable : value->variables)
                        addHeaderVariable(variable, name);
                if (!pattern.starts_with('$') && !isKeyHeader(name, header.text))
                    routing().kept.push_back({header.pointer, header.text});
            }
        return {};
    }

    /// It holds the value of the header `name` or, with none, lines such as "Name: value".
    void addHeaderVariable(const std::string& variable, const std::string& name)
    {
        const SetupValue* value = m_setup.variable(variable);
        if (!value || !isVariableName(variable) || isHandedIn(variable, m_inputs.policy.env))
            return;
        if (!name.empty() && (rootfs::looksSecret(variable) || isKeyHeader(name, value->text)))
            return sendKey(variable, true);
        std::string lines = value->text;
        std::ranges::replace(lines, ',', '\n');
        std::string inside = value->text;
        for (const auto& line : name.empty() ? text::split(lines, '\n') : Words()) {
            const auto colon = line.find(':');
            const std::string given(text::trim(line.substr(colon + 1)));
            if (given.empty() || !isKeyHeader(line.substr(0, colon == std::string::npos ? 0 : colon), given))
                continue;
            if (const auto at = inside.find(line); at != std::string::npos)
                inside.replace(at + line.rfind(given), given.size(), '{' + sendLiteralKey(given, true) + '}');
        }
        routing().variables[variable] = inside;
    }

    Words withoutReplaced(Words hosts) const
    {
        std::erase_if(hosts, [this](const auto& host) { return std::ranges::count(m_replaced, host) > 0; });
        return hosts;
    }

    void keepMakersKeys()
    {
        routing().hosts = withoutReplaced(m_profile.hosts);
        for (const auto& host : m_added)
            addOnce(routing().hosts, host);
        for (const Key& key : m_profile.keys)
            if (Words hosts = withoutReplaced(key.hosts);
                !hosts.empty() && std::ranges::count(routing().keys, key.env, &Key::env) == 0)
                routing().keys.push_back({{key.env, std::move(hosts)}});
    }

    /// Such a command runs outside the sandbox, so it must not be one that an export could change.
    bool namesProjectFile(std::string command) const
    {
        std::erase_if(command, [](char byte) { return std::string_view("\"'{}").contains(byte); });
        std::ranges::replace_if(
            command, [](char byte) { return std::string_view("\t\n;|&()<>`=").contains(byte); }, ' ');
        const std::string home = m_inputs.caller.home();
        return std::ranges::any_of(text::split(command, ' '), [&](const std::string& word) {
            const bool isInHome = word.starts_with("~/") || word.starts_with("$HOME/");
            const std::string path = word.starts_with('/') ? word
                                     : isInHome            ? home + word.substr(word.find('/'))
                                                           : sys::joinPath(home, word);
            if (word.contains('/'))
                return m_setup.liesInProject(path);
            const auto program = sys::findProgram(word, m_inputs.caller.searchPath());
            return program && m_setup.liesInProject(*program);
        });
    }

    Result<> findKeyCommands()
    {
        auto& keys = routing().keys;
        for (const Key& key : m_profile.keys) {
            const auto routed = std::ranges::find(keys, key.env, &Key::env);
            if (key.command.empty() || routed == keys.end())
                continue;
            const auto command = m_setup.first({key.command});
            if (!command) {
                keys.erase(routed);
                continue;
            }
            if (namesProjectFile(command->text))
                return fail(Error::Code::Unsupported,
                            command->origin + " runs a file of the project, and no file in a project may "
                                              "supply your key; move that file out of the project");
            routed->command = command->text;
            routing().kept.push_back({command->pointer, {}, key.env});
        }
        return {};
    }

    void takeKeysFromFiles()
    {
        for (const RoutedKey& key : routing().keys) {
            routing().variables.erase(key.env);
            if (const SetupValue* value = m_setup.variable(key.env); value && m_setup.isFromFile(key.env)) {
                m_routed.keysFromFiles.emplace(key.env, value->text);
                routing().kept.push_back({value->pointer, {}, key.env});
            }
        }
    }

    void findAuthority()
    {
        if (std::ranges::none_of(routing().gateways, [](const Gateway& one) { return one.endpoint.tls; }))
            return;
        if (const auto file = m_setup.first(m_profile.caFiles);
            file && file->text.starts_with('/') && !m_setup.liesInProject(file->text) &&
            readRegularFile(file->text, 4 << 20).value_or("").contains("-----END CERTIFICATE-----"))
            routing().caFile = file->text;
    }

    void addNotices()
    {
        const policy::Policy& policy = m_inputs.policy;
        for (const auto& [variable, why] : m_profile.withheld)
            if (m_setup.variable(variable) && !isHandedIn(variable, policy.env) &&
                std::ranges::none_of(policy.secrets,
                                     [&](const auto& secret) { return secret.value.env == variable; }))
                routing().notices.push_back(variable + " stays out: " + text::visible(why));
        for (const auto& [secret, origin] : policy.secrets) {
            const auto key = std::ranges::find(routing().keys, secret.env, &Key::env);
            if (key == routing().keys.end() || key->gateways.empty() || secret.plain)
                continue;
            const auto endpoint = policy::Endpoint::parse(key->gateways.front()).value();
            if (std::ranges::none_of(secret.hostNames(),
                                     [&](const auto& rule) { return leadsTo(rule, endpoint); }))
                routing().notices.push_back(secret.env + " is not sent to " + endpoint.origin() +
                                            ", because " + origin.words() + " names other hosts for it.");
        }
    }

    const Profile& m_profile;
    const RoutingInputs& m_inputs;
    OwnSetup m_setup;
    KeyFinder m_finder;
    Routed m_routed;
    RoutedKey m_target; ///< Where the present provider's keys go.
    Words m_replaced;
    Words m_added;
    int m_unnamedKeys = 0;
};

} // namespace

Result<Routed> route(const Profile& profile, const RoutingInputs& inputs)
{
    auto setup = TRY(OwnSetup::read(profile, inputs, OwnSetup::ProjectFiles::Skip));
    const std::string skipped = setup.skippedFile();
    auto routed = TRY(KeyRouter(profile, inputs, std::move(setup)).run());
    if (skipped.empty())
        return routed;
    // The user's own agent would obey that file, so neither obeying nor ignoring it is safe if it matters.
    auto whole = TRY(OwnSetup::read(profile, inputs, OwnSetup::ProjectFiles::Read));
    const auto obeyed = KeyRouter(profile, inputs, std::move(whole)).run();
    if (!obeyed || obeyed->routing.addresses != routed.routing.addresses)
        return fail(Error::Code::Unsupported,
                    skipped +
                        " lies in the project and names a gateway, and no file in a project may say where "
                        "your key goes; move it out of the project");
    return routed;
}

Routing routeToMaker(const Profile& profile)
{
    Routing routing{.hosts = profile.hosts};
    for (const Key& key : profile.keys)
        if (key.command.empty())
            routing.keys.push_back({key});
    return routing;
}

bool isHandedIn(const std::string& variable, const policy::Policy::Env& env)
{
    return std::ranges::any_of(env.pass, [&](const auto& passed) { return passed.value == variable; }) ||
           std::ranges::any_of(env.set, [&](const auto& set) { return set.value.name == variable; }) ||
           std::ranges::any_of(env.fromFile, [&](const auto& read) { return read.value.name == variable; });
}

} // namespace paddock::agents
