#pragma once

#include "core/api/types/sandbox.h"
#include "ui/client/api.h"

namespace paddock::ui {

/// The window's copy of what the daemon knows, kept current by state.subscribe. The objects are those of
/// the API. While the daemon is lost, what ran is shown as interrupted and nothing waits.
class State : public QObject {
    Q_OBJECT
public:
    using List = QList<QJsonObject>;

    explicit State(Api& api, QObject* parent = nullptr);

    bool isLoaded() const { return m_loaded; }
    const std::vector<api::Project>& allProjects() const { return m_allProjects; }
    /// Oldest first.
    const std::vector<api::Sandbox>& allSandboxes() const { return m_allSandboxes; }
    const std::vector<api::Request>& allRequests() const { return m_allRequests; }
    const std::vector<api::Grant>& allGrants() const { return m_allGrants; }

    /// Null if there is no such thing. The pointer holds until the next change.
    const api::Sandbox* findSandbox(const std::string& name) const;
    const api::Project* findProject(const std::string& path) const;
    std::vector<api::Sandbox> sandboxesIn(const std::string& projectPath) const;
    /// The standing decisions that apply to a sandbox: its own and its project's.
    std::vector<api::Grant> grantsOf(const api::Sandbox& sandbox) const;
    /// Whether it wants the user, who has not looked since.
    bool isCalling(const std::string& name) const;
    /// Takes in a sandbox or project from a reply, which may be here before its notification.
    void learn(const api::Sandbox& sandbox);
    void learn(const api::Project& project);

    const List& projects() const { return m_projects; }
    /// Oldest first.
    const List& sandboxes() const { return m_sandboxes; }
    const List& requests() const { return m_requests; }
    const List& grants() const { return m_grants; }

    /// These are empty if there is no such thing.
    QJsonObject sandbox(const QString& name) const;
    QJsonObject project(const QString& path) const;
    List sandboxesOf(const QString& projectPath) const;
    /// The standing decisions that apply to a sandbox: its own and its project's.
    List grantsFor(const QJsonObject& sandbox) const;

    /// Takes in a sandbox or project from a reply, which may be here before its notification.
    void learnSandbox(const QJsonObject& sandbox);
    void learnProject(const QJsonObject& project);
    /// Gives these sandboxes the field `calling`: they want the user, who has not looked since.
    void setCalling(const QStringList& names);

signals:
    /// After each connection, following the signals below.
    void loaded();
    void projectsChanged();
    void sandboxesChanged();
    void requestsChanged();
    void grantsChanged();

private:
    void subscribe();
    void interrupt();
    void take(const QString& method, const QJsonObject& params);

    Api& m_api;
    std::vector<api::Project> m_allProjects;
    std::vector<api::Sandbox> m_allSandboxes;
    std::vector<api::Request> m_allRequests;
    std::vector<api::Grant> m_allGrants;
    List m_projects;
    List m_sandboxes;
    List m_requests;
    List m_grants;
    QStringList m_calling;
    bool m_loaded = false;
};

} // namespace paddock::ui
