#include "ui/client/state.h"

#include "core/api/types/state.h"

namespace paddock::ui {

State::State(Api& api, QObject* parent) : QObject(parent), m_api(api)
{
    connect(&api, &Api::connected, this, &State::subscribe);
    connect(&api, &Api::disconnected, this, &State::interrupt);
    api.on<api::StateSandbox>(this, [this](const api::StateSandbox& change) {
        if (const auto known = std::ranges::find(m_sandboxes, change.sandbox.name, &api::Sandbox::name);
            known != m_sandboxes.end())
            *known = change.sandbox;
        else
            m_sandboxes.push_back(change.sandbox);
        emit sandboxesChanged();
    });
    api.on<api::StateRemoved>(this, [this](const api::StateRemoved& removed) {
        std::erase_if(m_sandboxes, [&](const api::Sandbox& sandbox) { return sandbox.name == removed.name; });
        emit sandboxesChanged();
    });
    api.on<api::StateProjects>(this, [this](const api::StateProjects& all) {
        m_projects = all.projects;
        emit projectsChanged();
    });
    api.on<api::StateRequests>(this, [this](const api::StateRequests& all) {
        m_requests = all.requests;
        emit requestsChanged();
    });
    api.on<api::StateGrants>(this, [this](const api::StateGrants& all) {
        m_grants = all.grants;
        emit grantsChanged();
    });
    if (api.isConnected())
        subscribe();
}

const api::Sandbox* State::findSandbox(const std::string& name) const
{
    const auto found = std::ranges::find(m_sandboxes, name, &api::Sandbox::name);
    return found == m_sandboxes.end() ? nullptr : &*found;
}

const api::Project* State::findProject(const std::string& path) const
{
    const auto found = std::ranges::find(m_projects, path, &api::Project::path);
    return found == m_projects.end() ? nullptr : &*found;
}

std::vector<api::Sandbox> State::sandboxesIn(const std::string& projectPath) const
{
    std::vector<api::Sandbox> found;
    for (const auto& sandbox : m_sandboxes)
        if (sandbox.project == projectPath)
            found.push_back(sandbox);
    return found;
}

std::vector<api::Grant> State::grantsOf(const api::Sandbox& sandbox) const
{
    std::vector<api::Grant> found;
    for (const auto& grant : m_grants)
        if (grant.sandbox.empty() ? grant.project == sandbox.project : grant.sandbox == sandbox.name)
            found.push_back(grant);
    return found;
}

bool State::isCalling(const std::string& name) const
{
    return m_calling.contains(name);
}

void State::learn(const api::Sandbox& sandbox)
{
    // One that is known already is kept current by notifications, which may be newer than the reply.
    if (findSandbox(sandbox.name))
        return;
    m_sandboxes.push_back(sandbox);
    emit sandboxesChanged();
}

void State::learn(const api::Project& project)
{
    if (findProject(project.path))
        return;
    m_projects.push_back(project);
    emit projectsChanged();
}

void State::setCalling(std::set<std::string> names)
{
    if (names == m_calling)
        return;
    m_calling = std::move(names);
    emit sandboxesChanged();
}

void State::subscribe()
{
    m_api.call(api::StateSubscribe{}, this, [this](const Result<api::StateSubscribe::Reply>& reply) {
        if (!reply)
            return;
        m_projects = reply->projects;
        m_sandboxes = reply->sandboxes;
        m_requests = reply->requests;
        m_grants = reply->grants;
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
    if (m_api.hasSurvivors())
        return;
    for (auto& sandbox : m_sandboxes) {
        if (sandbox.isLive())
            sandbox.state = api::SandboxState::Interrupted;
        sandbox.waiting = 0;
    }
    m_requests.clear();
    m_grants.clear();
    emit sandboxesChanged();
    emit requestsChanged();
    emit grantsChanged();
}

} // namespace paddock::ui
