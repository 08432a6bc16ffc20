#include "core/api/types/secrets.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/features/policy/methods.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/layers.h"
#include "core/record/database/secret_tables.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/run_credentials.h"

#include <algorithm>
#include <set>

namespace paddock::features {
namespace {

/// The rows of secret.list, gathered from policies, runs and the database.
class SecretRows {
public:
    void addDeclared(const std::string& project, const policy::Setting<policy::Secret>& setting)
    {
        const bool global = setting.origin.layer == policy::Layer::Global;
        api::Secret& row = rowFor(global ? "" : project, setting.value.env, setting.value.from);
        describe(row, setting.value, setting.origin.words());
        const auto now = text::nowMs();
        if (const auto ends = setting.value.endsAt(now); !setting.value.ask && (ends == 0 || ends > now))
            m_givenAtStart.insert({row.env, row.from, row.project});
    }

    void addLacking(const supervisor::Sandbox& sandbox)
    {
        for (auto& [key, row] : m_rows)
            if (m_givenAtStart.contains(key) && (row.project.empty() || row.project == sandbox.project()) &&
                !sandbox.run()->secrets().find(row.env))
                row.afterRestart.push_back(sandbox.name());
    }

    void addHeld(const supervisor::Sandbox& sandbox, const secrets::Held& held)
    {
        api::Secret& row = rowFor(sandbox.project(), held.secret.env, held.secret.from);
        describe(row, held.secret, held.origin);
        row.sandboxes.push_back({sandbox.name(), {held.ends}, held.hasEnded(text::nowMs())});
    }

    /// A later one replaces an earlier one.
    void addUse(const database::SecretUse& use)
    {
        rowFor(use.project, use.env, use.source).lastUsed =
            api::Secret::Use{{use.time}, use.sandbox, use.host};
    }

    void addStored(const std::string& name, bool inMemory)
    {
        const std::string from = "keyring:" + name;
        if (std::ranges::none_of(m_rows, [&](const auto& row) { return std::get<1>(row.first) == from; }))
            rowFor("", "", from);
        for (auto& [key, row] : m_rows)
            if (std::get<1>(key) == from)
                (inMemory ? row.inMemory : row.stored) = true;
    }

    std::vector<api::Secret> rows() const
    {
        std::vector<api::Secret> list;
        for (const bool named : {true, false})
            for (const auto& [key, row] : m_rows)
                if (std::get<0>(key).empty() != named)
                    list.push_back(row);
        return list;
    }

private:
    /// A secret of the global settings is one row for all projects.
    api::Secret& rowFor(const std::string& project, const std::string& env, const std::string& from)
    {
        if (const auto global = m_rows.find({env, from, ""}); global != m_rows.end())
            return global->second;
        const api::Secret fresh{.env = env, .from = from, .project = project};
        return m_rows.try_emplace({env, from, project}, fresh).first->second;
    }

    /// A row errs on the wide side if a run or a project has other terms for the same secret.
    static void describe(api::Secret& row, const policy::Secret& secret, const std::string& origin)
    {
        if (row.origin.empty()) {
            row.origin = origin;
            row.expires = secret.expires;
            row.ask = secret.ask;
        }
        if (secret.plain)
            row.plain = true;
        for (const auto& host : secret.hostNames())
            if (std::ranges::count(row.hosts, host) == 0)
                row.hosts.push_back(host);
    }

    /// By env, source and project.
    using Key = std::tuple<std::string, std::string, std::string>;
    std::map<Key, api::Secret> m_rows;
    std::set<Key> m_givenAtStart;
};

struct DeclaredSecrets {
    std::set<std::string> projects;
    SecretRows list;
    std::vector<std::string> problems;
};

/// For a worker. A policy that cannot be read is reported, and does not hide the others.
Result<DeclaredSecrets> readDeclared(const supervisor::Services& services, std::set<std::string> projects,
                                     const std::optional<sys::Caller>& caller)
{
    if (caller)
        if (const auto own = workspace::findProject(caller->folder, caller->home()))
            projects.insert(*own);
    const auto reader = TRY(services.borrowReader());
    SecretRows list;
    const std::string& config = services.places.config;
    std::set<std::string> problems;
    const auto global =
        policy::loadSettings(policy::settingsPath(policy::Layer::Global, config, {}), policy::Layer::Global);
    if (!global)
        problems.insert(global.error().message());
    else if (*global)
        for (const auto merged = policy::merge({**global}); const auto& secret : merged.secrets)
            list.addDeclared({}, secret);
    for (const auto& project : projects) {
        const auto layers = layers::loadLayers(*reader, config, project);
        if (!layers)
            problems.insert(layers.error().message());
        else
            for (const auto merged = policy::merge(*layers); const auto& secret : merged.secrets)
                list.addDeclared(project, secret);
    }
    return DeclaredSecrets{std::move(projects), std::move(list), {problems.begin(), problems.end()}};
}

Result<api::SecretList::Reply> secretsOf(Context& context, DeclaredSecrets declared)
{
    auto& [projects, list, problems] = declared;
    for (const auto& sandbox : context.registry.sandboxes())
        if (sandbox->run())
            list.addLacking(*sandbox);
    for (const auto& sandbox : context.registry.sandboxes())
        if (sandbox->run())
            for (const auto& held : sandbox->run()->secrets().held())
                list.addHeld(*sandbox, held);
    for (const auto& use : TRY(database::readSecretUses(context.services.store.reader)))
        if (projects.contains(use.project))
            list.addUse(use);
    for (const auto& name : TRY(database::readKeyringNames(context.services.store.reader)))
        list.addStored(name, false);
    for (const auto& name : secrets::namesInMemory())
        list.addStored(name, true);
    return api::SecretList::Reply{list.rows(), std::move(problems)};
}

Result<> listSecrets(Context& context, const rpc::CallOf<api::SecretList>& call)
{
    const auto known = context.registry.projects();
    std::optional<sys::Caller> caller;
    if (call->context)
        caller = TRY(callerOf(*call->context));
    return readOffLoop(context, call,
                       std::bind_front(readDeclared, std::cref(context.services),
                                       std::set(known.begin(), known.end()), caller),
                       [&context, call](const DeclaredSecrets& declared) -> Result<> {
                           context.services.flushStore(
                               [&context, call, declared] { call.answer(secretsOf(context, declared)); });
                           return {};
                       });
}

Result<> setSecret(Context& context, const rpc::CallOf<api::SecretSet>& call)
{
    const std::string name = call->name;
    const auto owner = supervisor::ownerOf(TRY(callerOf(call->context)));
    const auto answer = [&context, call, name](const Result<bool>& inMemory) {
        if (!inMemory)
            return call.fail(inMemory.error());
        if (*inMemory)
            return call.reply({.inMemory = true});
        context.services.commitSynced(database::addKeyringName(name), [call](const Result<>& saved) {
            saved ? call.reply({}) : call.fail(saved.error());
        });
    };
    // On a worker, since the keyring may wait for its password.
    context.services.workers.run(
        std::bind_front(secrets::storeInKeyring, name, call->value, owner, call->orMemory), answer);
    return {};
}

Result<> removeSecret(Context& context, const rpc::CallOf<api::SecretRemove>& call)
{
    const std::string name = call->name;
    const auto owner = supervisor::ownerOf(TRY(callerOf(call->context)));
    const bool listed =
        std::ranges::count(TRY(database::readKeyringNames(context.services.store.reader)), name) > 0;
    const auto remove = [=]() -> Result<> {
        if (!TRY(secrets::removeFromKeyring(name, owner)) && !listed)
            return fail(Error::Code::NotFound, "the keyring has no secret \"" + text::visible(name) +
                                                   "\"; `paddock secret ls` lists them");
        return {};
    };
    return readOffLoop(context, call, remove, [&context, call, name]() -> Result<> {
        context.services.commitSynced(database::removeKeyringName(name),
                                      [call](const Result<>& saved) { call.finish(saved); });
        return {};
    });
}

} // namespace

void addSecretMethods(rpc::Router& router, Context& context)
{
    router.add(listSecrets, context);
    router.add(setSecret, context);
    router.add(removeSecret, context);
}

} // namespace paddock::features
