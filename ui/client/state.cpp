#include "ui/client/state.h"

#include "core/api/types/attempts.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/state.h"
#include "ui/kit/wording.h"

#include <algorithm>

namespace paddock::ui {
namespace {

bool isSameUnderAnotherName(const api::Sandbox& old, const api::Sandbox& now)
{
    return old.name != now.name && old.created == now.created && old.project == now.project;
}

} // namespace

State::State(Api& api, QObject* parent) : QObject(parent), m_api(api)
{
    connect(&api, &Api::connected, this, &State::subscribe);
    connect(&api, &Api::disconnected, this, &State::interrupt);
    api.on<api::StateSandbox>(this, [this](const api::StateSandbox& change) { takeChange(change.sandbox); });
    api.on<api::StateRemoved>(
        this, [this](const api::StateRemoved& removed) { takeRemoval(removed.name, !removed.recoverable); });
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

bool State::hasRivals(const api::Sandbox& sandbox) const
{
    return !sandbox.attemptOf.empty() &&
           std::ranges::count(m_sandboxes, sandbox.attemptOf, &api::Sandbox::attemptOf) > 1;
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

void State::takeChange(const api::Sandbox& sandbox)
{
    // It would come and go in the lists, and move what the user is about to click.
    if (isTesting(sandbox))
        return;
    const auto known = std::ranges::find(m_sandboxes, sandbox.name, &api::Sandbox::name);
    const auto old = std::ranges::find_if(m_sandboxes, [&](const api::Sandbox& other) {
        return m_leaving.contains(other.name) && isSameUnderAnotherName(other, sandbox);
    });
    const bool wasRemoved = m_leaving.erase(sandbox.name) > 0;
    if (old != m_sandboxes.end() && (known == m_sandboxes.end() || known->created != sandbox.created)) {
        const std::string from = std::exchange(*old, sandbox).name;
        if (known != m_sandboxes.end())
            m_sandboxes.erase(known);
        m_leaving.erase(from);
        follow(from, sandbox.name);
    } else if (known != m_sandboxes.end() && wasRemoved && known->created != sandbox.created) {
        // Another sandbox has taken the name, and must not pass for the one that went.
        m_sandboxes.erase(known);
        emit sandboxesChanged();
        m_sandboxes.push_back(sandbox);
    } else if (known != m_sandboxes.end()) {
        *known = sandbox;
    } else {
        m_sandboxes.push_back(sandbox);
    }
    emit sandboxesChanged();
}

/// A rename is a removal and then a change, sent together. The reply to any call comes after both.
void State::takeRemoval(const std::string& name, bool mayBeRenamed)
{
    const auto drop = [this, name] {
        if (m_leaving.erase(name) == 0)
            return;
        std::erase_if(m_sandboxes, [&](const api::Sandbox& sandbox) { return sandbox.name == name; });
        emit sandboxesChanged();
    };
    m_leaving.insert(name);
    if (mayBeRenamed)
        m_api.call(api::SandboxGet{name}, this, [drop](const auto&) { drop(); });
    else
        drop();
}

void State::follow(const std::string& from, const std::string& to)
{
    for (auto& request : m_requests)
        if (request.sandbox == from)
            request.sandbox = to;
    for (auto& grant : m_grants)
        if (grant.sandbox == from)
            grant.sandbox = to;
    emit renamed(wireOf(from), wireOf(to));
    emit requestsChanged();
    emit grantsChanged();
}

void State::subscribe()
{
    m_api.call(api::StateSubscribe{}, this, [this](const Result<api::StateSubscribe::Reply>& reply) {
        if (!reply)
            return;
        m_projects = reply->projects;
        const auto before = std::exchange(m_sandboxes, reply->sandboxes);
        std::erase_if(m_sandboxes, api::isTesting);
        m_requests = reply->requests;
        m_grants = reply->grants;
        m_loaded = true;
        for (const auto& old : before)
            for (const auto& now : reply->sandboxes)
                if (isSameUnderAnotherName(old, now) && !findSandbox(old.name) &&
                    std::ranges::count(before, now.name, &api::Sandbox::name) == 0)
                    emit renamed(wireOf(old.name), wireOf(now.name));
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
        if (sandbox.activity == api::Activity::Working || sandbox.activity == api::Activity::Asks)
            sandbox.activity = api::Activity::Interrupted;
        sandbox.waiting = 0;
    }
    m_requests.clear();
    m_grants.clear();
    emit sandboxesChanged();
    emit requestsChanged();
    emit grantsChanged();
}

} // namespace paddock::ui
