#pragma once

#include "ui/client/api.h"

#include <QSize>

namespace paddock::ui {

class Caller;
class State;

/// Makes the calls that need the user's environment: opening a project and starting something in it.
class Launcher : public QObject {
    Q_OBJECT
public:
    /// `grid` tells the columns and rows that a new terminal will have.
    Launcher(Api& api, State& state, std::function<QSize()> grid, QObject* parent = nullptr);

    /// Calls `method` with the `context` of `folder` added to `params`.
    void call(const QString& method, const QString& folder, const QJsonObject& params, QObject* owner,
              const Api::Callback& done);
    /// Likewise for a method that starts a main command, which gets a terminal. Emits started().
    /// If the project's policy is not trusted it asks the user; a no ends in Code::Cancelled.
    void start(const QString& method, const QString& folder, QJsonObject params, QWidget* owner,
               const Api::Callback& done);
    /// Shows what the project's policy grants, and says whether the user then trusted it.
    void askForTrust(const QString& folder, QWidget* owner, const std::function<void(bool)>& answered);

signals:
    void started(const QString& sandbox);

private:
    Api& m_api;
    State& m_state;
    Caller* m_caller;
    std::function<QSize()> m_grid;
};

} // namespace paddock::ui
