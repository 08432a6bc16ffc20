#include "core/network/secrets/run_secrets.h"

#include "core/base/text/words.h"
#include "core/network/secrets/placeholder.h"

#include <algorithm>

namespace paddock::secrets {
namespace {

/// A shorter value would also match by chance, inside a path or a word.
constexpr std::size_t shortestSwappedInside = 8;

void swapValue(std::string& text, const std::string& value, const std::string& placeholder)
{
    if (value.size() < shortestSwappedInside)
        return;
    for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos; at += placeholder.size())
        text.replace(at, value.size(), placeholder);
}

} // namespace

Result<Held> take(const policy::Secret& secret, std::string origin, const Owner& owner,
                  const std::string& stateFolder)
{
    Held held{.secret = secret, .origin = std::move(origin), .ends = secret.endsAt(text::nowMs())};
    if (held.hasEnded(text::nowMs() - 1))
        return fail(Error::Code::State, "the secret " + secret.env + " expired on " + secret.expires);
    held.value = TRY(fetch(secret, owner));
    if (!secret.plain)
        held.placeholder = TRY(placeholderFor(secret, held.value, TRY(placeholderSeed(stateFolder))));
    return held;
}

Result<RunSecrets> RunSecrets::fill(const policy::SettingList<policy::Secret>& secrets, const Owner& owner,
                                    const std::string& stateFolder, std::vector<std::string>& notices)
{
    RunSecrets runSecrets;
    std::vector<std::string> missing;
    for (const auto& [secret, origin] : secrets) {
        if (secret.ask) {
            runSecrets.withhold(secret);
            continue;
        }
        auto held = take(secret, origin.words(), owner, stateFolder);
        if (held && secret.plain)
            notices.push_back(secret.env + " is a plain secret: the sandbox can read its value.");
        if (held) {
            runSecrets.put(std::move(*held));
            continue;
        }
        const Error& error = held.error();
        if (error.code() == Error::Code::Cancelled)
            return fail(Error::Code::Cancelled, "the sandbox was stopped while it was starting");
        if (error.code() == Error::Code::NotFound && secret.optional)
            continue;
        runSecrets.withhold(secret);
        if (error.code() != Error::Code::State && !secret.optional)
            missing.push_back(error.message());
        else
            notices.push_back("Left out: " + error.message() + ".");
    }
    // Not Code::NotFound, which a start keeps for its command.
    if (!missing.empty())
        return fail(Error::Code::State, text::join(missing, "; and "));
    return runSecrets;
}

RunSecrets RunSecrets::from(State state)
{
    RunSecrets runSecrets;
    runSecrets.m_held = std::move(state.held);
    runSecrets.m_swaps = std::move(state.swaps);
    runSecrets.m_withheld = std::move(state.withheld);
    runSecrets.trustVariables = std::move(state.trustVariables);
    runSecrets.trustCameLate = state.trustCameLate;
    return runSecrets;
}

const Held* RunSecrets::find(const std::string& env) const
{
    const auto found = std::ranges::find_if(m_held, [&](const Held& held) { return held.secret.env == env; });
    return found == m_held.end() ? nullptr : &*found;
}

std::string RunSecrets::placeholderOf(const std::string& env) const
{
    const Held* held = find(env);
    return held ? held->placeholder : std::string();
}

void RunSecrets::put(Held held)
{
    drop(held.secret.env);
    withhold(held.secret);
    if (!held.secret.plain)
        m_swaps[held.value] = held.placeholder;
    m_held.push_back(std::move(held));
}

void RunSecrets::drop(const std::string& env)
{
    std::erase_if(m_held, [env](const Held& held) { return held.secret.env == env; });
}

policy::NetworkRules RunSecrets::allowHosts(policy::NetworkRules rules) const
{
    for (const Held& held : m_held)
        for (const auto& host : held.secret.hosts)
            rules.allow.push_back(host.withSource("secret " + held.secret.env));
    return rules;
}

void RunSecrets::prepare(sys::Environment& environment, std::vector<std::string>& argv) const
{
    for (const auto& name : m_withheld)
        environment.erase(name);
    for (const auto& [value, placeholder] : m_swaps) {
        for (auto& [name, text] : environment)
            swapValue(text, value, placeholder);
        for (auto& word : argv)
            swapValue(word, value, placeholder);
    }
    for (const Held& held : m_held)
        environment[held.secret.env] = held.secret.plain ? held.value : held.placeholder;
    environment.insert(trustVariables.begin(), trustVariables.end());
}

void RunSecrets::withhold(const policy::Secret& secret)
{
    m_withheld.insert(secret.env);
    if (secret.source() == policy::Secret::Source::Environment && !secret.plain)
        m_withheld.insert(secret.sourceName());
}

} // namespace paddock::secrets
