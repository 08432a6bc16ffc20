#pragma once

#include "core/api/types/sandbox.h"
#include "ui/client/api.h"

#include <set>

namespace paddock::ui {

/// The window's copy of what the daemon knows, kept current by state.subscribe. The objects are those of
/// the API. While the daemon is lost it stays as it was, unless no sandbox has survived.
class State : public QObject {
    Q_OBJECT
public:
    explicit State(Api& api, QObject* parent = nullptr);

    bool isLoaded() const { return m_loaded; }
    const std::vector<api::Project>& allProjects() const { return m_projects; }
    /// Oldest first.
    const std::vector<api::Sandbox>& allSandboxes() const { return m_sandboxes; }
    const std::vector<api::Request>& allRequests() const { return m_requests; }
    const std::vector<api::Grant>& allGrants() const { return m_grants; }

    /// Null if there is no such thing. The pointer holds until the next change.
    const api::Sandbox* findSandbox(const std::string& name) const;
    const api::Project* findProject(const std::string& path) const;
    std::vector<api::Sandbox> sandboxesIn(const std::string& projectPath) const;
    /// The standing decisions that apply to a sandbox: its own and its project's.
    std::vector<api::Grant> grantsOf(const api::Sandbox& sandbox) const;
    /// Whether it is one of several attempts at a task.
    bool hasRivals(const api::Sandbox& sandbox) const;
    /// Whether it rang the bell, and the user has not looked since.
    bool isCalling(const std::string& name) const;
    /// Takes in a sandbox or project from a reply, which may be here before its notification.
    void learn(const api::Sandbox& sandbox);
    void learn(const api::Project& project);

    /// For isCalling().
    void setCalling(std::set<std::string> names);

signals:
    /// After each connection, following the signals below.
    void loaded();
    /// Before sandboxesChanged(). The sandbox is already found under its new name.
    void renamed(const QString& from, const QString& to);
    void projectsChanged();
    void sandboxesChanged();
    void requestsChanged();
    void grantsChanged();

private:
    void subscribe();
    void interrupt();
    void takeChange(const api::Sandbox& sandbox);
    void takeRemoval(const std::string& name, bool mayBeRenamed);
    void follow(const std::string& from, const std::string& to);

    Api& m_api;
    std::vector<api::Project> m_projects;
    std::vector<api::Sandbox> m_sandboxes;
    std::vector<api::Request> m_requests;
    std::vector<api::Grant> m_grants;
    std::set<std::string> m_calling;
    /// Names that were removed, but whose sandbox may be about to arrive under another.
    std::set<std::string> m_leaving;
    bool m_loaded = false;
};

} // namespace paddock::ui
