#include "ui/client/state.h"

#include "ui/client/bridge.h"
#include "ui/client/status.h"
#include "ui/kit/wording.h"

namespace paddock::ui {
namespace {

State::List objectsIn(const QJsonValue& array)
{
    State::List objects;
    for (const auto value : array.toArray())
        objects << value.toObject();
    return objects;
}

auto whose(const char* field, const QJsonValue& value)
{
    return [field, value](const QJsonObject& object) { return object[field] == value; };
}

QJsonObject firstOf(const State::List& objects, const char* field, const QString& value)
{
    const auto found = std::ranges::find_if(objects, whose(field, value));
    return found == objects.end() ? QJsonObject() : *found;
}

template <typename T>
auto keepTyped(std::vector<T>& typed, const State::List& objects)
{
    return [&] {
        typed.clear();
        for (const auto& object : objects)
            typed.push_back(fromQt<T>(object));
    };
}

} // namespace

State::State(Api& api, QObject* parent) : QObject(parent), m_api(api)
{
    connect(this, &State::projectsChanged, keepTyped(m_allProjects, m_projects));
    connect(this, &State::sandboxesChanged, keepTyped(m_allSandboxes, m_sandboxes));
    connect(this, &State::requestsChanged, keepTyped(m_allRequests, m_requests));
    connect(this, &State::grantsChanged, keepTyped(m_allGrants, m_grants));
    connect(&api, &Api::connected, this, &State::subscribe);
    connect(&api, &Api::disconnected, this, &State::interrupt);
    connect(&api, &Api::notification, this, &State::take);
    if (api.isConnected())
        subscribe();
}

const api::Sandbox* State::findSandbox(const std::string& name) const
{
    const auto found = std::ranges::find(m_allSandboxes, name, &api::Sandbox::name);
    return found == m_allSandboxes.end() ? nullptr : &*found;
}

const api::Project* State::findProject(const std::string& path) const
{
    const auto found = std::ranges::find(m_allProjects, path, &api::Project::path);
    return found == m_allProjects.end() ? nullptr : &*found;
}

std::vector<api::Sandbox> State::sandboxesIn(const std::string& projectPath) const
{
    std::vector<api::Sandbox> found;
    for (const auto& sandbox : m_allSandboxes)
        if (sandbox.project == projectPath)
            found.push_back(sandbox);
    return found;
}

std::vector<api::Grant> State::grantsOf(const api::Sandbox& sandbox) const
{
    std::vector<api::Grant> found;
    for (const auto& grant : m_allGrants)
        if (grant.sandbox.empty() ? grant.project == sandbox.project : grant.sandbox == sandbox.name)
            found.push_back(grant);
    return found;
}

bool State::isCalling(const std::string& name) const
{
    return m_calling.contains(wireOf(name));
}

void State::learn(const api::Sandbox& sandbox)
{
    learnSandbox(toQt(sandbox));
}

void State::learn(const api::Project& project)
{
    learnProject(toQt(project));
}

QJsonObject State::sandbox(const QString& name) const
{
    return firstOf(m_sandboxes, "name", name);
}

QJsonObject State::project(const QString& path) const
{
    return firstOf(m_projects, "path", path);
}

State::List State::sandboxesOf(const QString& projectPath) const
{
    List found;
    std::ranges::copy_if(m_sandboxes, std::back_inserter(found), whose("project", projectPath));
    return found;
}

State::List State::grantsFor(const QJsonObject& sandbox) const
{
    List found;
    for (const auto& grant : m_grants)
        if (grant["sandbox"].isNull() ? grant["project"] == sandbox["project"]
                                      : grant["sandbox"] == sandbox["name"])
            found << grant;
    return found;
}

void State::learnSandbox(const QJsonObject& sandbox)
{
    // One that is known already is kept current by notifications, which may be newer than the reply.
    if (std::ranges::any_of(m_sandboxes, whose("name", sandbox["name"])))
        return;
    m_sandboxes << sandbox;
    emit sandboxesChanged();
}

void State::learnProject(const QJsonObject& project)
{
    if (std::ranges::any_of(m_projects, whose("path", project["path"])))
        return;
    m_projects << project;
    emit projectsChanged();
}

void State::setCalling(const QStringList& names)
{
    if (std::exchange(m_calling, names) == names)
        return;
    for (auto& sandbox : m_sandboxes)
        sandbox["calling"] = names.contains(sandbox.value("name").toString());
    emit sandboxesChanged();
}

void State::subscribe()
{
    m_api.call("state.subscribe", {}, this, [this](const Api::Reply& reply) {
        if (!reply)
            return;
        m_projects = objectsIn((*reply)["projects"]);
        m_sandboxes = objectsIn((*reply)["sandboxes"]);
        m_requests = objectsIn((*reply)["requests"]);
        m_grants = objectsIn((*reply)["grants"]);
        keepTyped(m_allSandboxes, m_sandboxes)();
        keepTyped(m_allRequests, m_requests)();
        keepTyped(m_allGrants, m_grants)();
        m_loaded = true;
        emit projectsChanged();
        emit sandboxesChanged();
        emit requestsChanged();
        emit grantsChanged();
        emit loaded();
    });
}

void State::interrupt()
{
    for (auto& sandbox : m_sandboxes) {
        if (isLive(sandbox))
            sandbox["state"] = "interrupted";
        sandbox["waiting"] = 0;
    }
    m_requests.clear();
    m_grants.clear();
    emit sandboxesChanged();
    emit requestsChanged();
    emit grantsChanged();
}

void State::take(const QString& method, const QJsonObject& params)
{
    if (method == "state.sandbox") {
        auto sandbox = params["sandbox"].toObject();
        sandbox["calling"] = m_calling.contains(sandbox.value("name").toString());
        if (const auto known = std::ranges::find_if(m_sandboxes, whose("name", sandbox.value("name")));
            known != m_sandboxes.end())
            *known = sandbox;
        else
            m_sandboxes << sandbox;
        emit sandboxesChanged();
    } else if (method == "state.removed") {
        m_sandboxes.removeIf(whose("name", params["name"]));
        emit sandboxesChanged();
    } else if (method == "state.projects") {
        m_projects = objectsIn(params["projects"]);
        emit projectsChanged();
    } else if (method == "state.requests") {
        m_requests = objectsIn(params["requests"]);
        emit requestsChanged();
    } else if (method == "state.grants") {
        m_grants = objectsIn(params["grants"]);
        emit grantsChanged();
    }
}

} // namespace paddock::ui
