#pragma once

#include "tests/support/ui/raw_json.h"
#include "tests/support/world/temp_folder.h"
#include "ui/client/api.h"

namespace paddock::test {

/// A real daemon under a temporary PADDOCK_HOME, with a connected client and a folder for a project.
/// Failures throw. The destructor stops the daemon.
class LiveDaemon {
public:
    LiveDaemon();
    ~LiveDaemon();

    const sys::Places& places() const { return m_places; }
    ui::Api& api() { return m_api; }
    const TempFolder& project() const { return m_project; }

    /// These run the event loop until the reply is there.
    Result<QJsonValue> tryCall(const QString& method, const QJsonObject& params = {});
    QJsonValue call(const QString& method, const QJsonObject& params = {});
    /// Returns at once, and drops the reply.
    void post(const QString& method, const QJsonObject& params = {});

    /// The `context` of a caller in the project.
    QJsonObject context() const;
    /// Starts `sh -c script` on an 80 by 24 terminal in a new sandbox, and returns the sandbox.
    /// `extra` adds or replaces parameters of sandbox.create.
    QJsonObject run(const QString& name, const QString& script, const QJsonObject& extra = {});
    QJsonObject sandbox(const QString& name);
    /// Waits until the sandbox has stopped, and returns it.
    QJsonObject finished(const QString& name);

private:
    TempFolder m_home;
    TempFolder m_project;
    sys::Places m_places;
    ui::Api m_api;
};

} // namespace paddock::test
