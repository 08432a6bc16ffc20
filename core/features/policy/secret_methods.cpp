#include "core/features/common/methods.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/policy/layers/layers.h"
#include "core/record/database/secret_tables.h"
#include "core/supervisor/sandboxes/run_credentials.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace paddock::features {
namespace {

/// The rows of secret.list, gathered from policies, runs and the database.
class SecretList {
public:
    void addDeclared(const std::string& project, const policy::Setting<policy::Secret>& setting)
    {
        const bool global = setting.origin.layer == policy::Layer::Global;
        describe(rowFor(global ? "" : project, setting.value.env, setting.value.from), setting.value,
                 setting.origin.words());
    }

    void addHeld(const supervisor::Sandbox& sandbox, const secrets::Held& held)
    {
        Json& row = rowFor(sandbox.record.spec.project, held.secret.env, held.secret.from);
        describe(row, held.secret, held.origin);
        row["sandboxes"].push_back({{"name", sandbox.name()},
                                    {"ends", text::timeOrNull(held.ends)},
                                    {"expired", held.hasEnded(text::nowMs())}});
    }

    /// A later one replaces an earlier one.
    void addUse(const database::SecretUse& use)
    {
        rowFor(use.project, use.env, use.source)["last_used"] = {{"time", text::timestamp(use.time)},
                                                                 {"sandbox", use.sandbox},
                                                                 {"host", text::textOrNull(use.host)}};
    }

    void addStored(const std::string& name)
    {
        const std::string from = "keyring:" + name;
        if (std::ranges::none_of(m_rows, [&](const auto& row) { return std::get<1>(row.first) == from; }))
            rowFor("", "", from);
        for (auto& [key, row] : m_rows)
            if (std::get<1>(key) == from)
                row["stored"] = true;
    }

    Json rows() const
    {
        Json list = Json::array();
        for (const bool named : {true, false})
            for (const auto& [key, row] : m_rows)
                if (std::get<0>(key).empty() != named)
                    list.push_back(row);
        return list;
    }

private:
    /// A secret of the global settings is one row for all projects.
    Json& rowFor(const std::string& project, const std::string& env, const std::string& from)
    {
        if (const auto global = m_rows.find({env, from, ""}); global != m_rows.end())
            return global->second;
        const Json fresh{{"env", text::textOrNull(env)},
                         {"from", from},
                         {"project", text::textOrNull(project)},
                         {"origin", nullptr},
                         {"hosts", Json::array()},
                         {"expires", nullptr},
                         {"plain", false},
                         {"ask", false},
                         {"stored", false},
                         {"sandboxes", Json::array()},
                         {"last_used", nullptr}};
        return m_rows.try_emplace({env, from, project}, fresh).first->second;
    }

    /// A row errs on the wide side if a run or a project has other terms for the same secret.
    static void describe(Json& row, const policy::Secret& secret, const std::string& origin)
    {
        if (row["origin"].is_null())
            row.update(
                {{"origin", origin}, {"expires", text::textOrNull(secret.expires)}, {"ask", secret.ask}});
        if (secret.plain)
            row["plain"] = true;
        for (const auto& host : secret.hostNames())
            if (std::count(row["hosts"].begin(), row["hosts"].end(), Json(host)) == 0)
                row["hosts"].push_back(host);
    }

    std::map<std::tuple<std::string, std::string, std::string>, Json> m_rows; ///< By env, source and project.
};

/// A policy that cannot be read is reported, and does not hide the others.
Json addPolicies(SecretList& list, supervisor::Services& services, const std::set<std::string>& projects)
{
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
        const auto layers = layers::loadLayers(services.store.reader, config, project);
        if (!layers)
            problems.insert(layers.error().message());
        else
            for (const auto merged = policy::merge(*layers); const auto& secret : merged.secrets)
                list.addDeclared(project, secret);
    }
    return problems;
}

Result<Json> secretsJson(Context& context, const std::set<std::string>& projects)
{
    SecretList list;
    const Json problems = addPolicies(list, context.services, projects);
    for (const auto& sandbox : context.registry.sandboxes())
        if (sandbox->secrets)
            for (const auto& held : sandbox->secrets->held())
                list.addHeld(*sandbox, held);
    for (const auto& use : TRY(database::readSecretUses(context.services.store.reader)))
        if (projects.contains(use.project))
            list.addUse(use);
    for (const auto& name : TRY(database::readKeyringNames(context.services.store.reader)))
        list.addStored(name);
    return Json{{"secrets", list.rows()}, {"problems", problems}};
}

Result<> listSecrets(Context& context, const rpc::Call& call)
{
    const auto known = context.registry.projects();
    std::set projects(known.begin(), known.end());
    if (call.params().has("context")) {
        const auto caller = TRY(callerOf(call));
        if (const auto own = workspace::findProject(caller.folder, caller.home()))
            projects.insert(*own);
    }
    context.services.flushStore([&context, call, projects] {
        if (auto listed = secretsJson(context, projects))
            call.reply(std::move(*listed));
        else
            call.fail(listed.error());
    });
    return {};
}

/// Runs `work` on a worker, since the keyring may wait for its password, and stores `change` if it succeeds.
void changeKeyring(Context& context, const rpc::Call& call, std::function<Result<>()> work,
                   database::Change change)
{
    context.services.workers.run(
        std::move(work), [&context, call, change = std::move(change)](const Result<>& done) {
            if (!done)
                return call.fail(done.error());
            context.services.commitSynced(change, [call](const Result<>& saved) { call.finish(saved); });
        });
}

Result<> setSecret(Context& context, const rpc::Call& call)
{
    const auto name = TRY(call.params().text("name"));
    const auto value = TRY(call.params().text("value"));
    const auto owner = supervisor::ownerOf(TRY(callerOf(call)));
    changeKeyring(
        context, call, [=] { return secrets::storeInKeyring(name, value, owner); },
        database::addKeyringName(name));
    return {};
}

Result<> removeSecret(Context& context, const rpc::Call& call)
{
    const auto name = TRY(call.params().text("name"));
    const auto owner = supervisor::ownerOf(TRY(callerOf(call)));
    const bool listed =
        std::ranges::count(TRY(database::readKeyringNames(context.services.store.reader)), name) > 0;
    const auto remove = [=]() -> Result<> {
        if (!TRY(secrets::removeFromKeyring(name, owner)) && !listed)
            return fail(Error::Code::NotFound, "the keyring has no secret \"" + text::visible(name) +
                                                   "\"; `paddock secret ls` lists them");
        return {};
    };
    changeKeyring(context, call, remove, database::removeKeyringName(name));
    return {};
}

} // namespace

void addSecretMethods(rpc::Router& router, Context& context)
{
    router.add("secret.list", "context", std::bind_front(listSecrets, std::ref(context)));
    router.add("secret.set", "context name value", std::bind_front(setSecret, std::ref(context)));
    router.add("secret.remove", "context name", std::bind_front(removeSecret, std::ref(context)));
}

} // namespace paddock::features
