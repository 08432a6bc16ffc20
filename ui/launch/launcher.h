#pragma once

#include "core/api/types/attempts.h"
#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"
#include "ui/client/api.h"
#include "ui/client/terminal_options.h"

#include <QWidget>

namespace paddock::ui {

class Caller;
class State;

/// Makes the calls that need the user's environment: opening a project and starting something in it.
class Launcher : public QObject {
    Q_OBJECT
public:
    /// `grid` tells the columns and rows that a new terminal will have.
    Launcher(Api& api, State& state, std::function<QSize()> grid, QObject* parent = nullptr);

    using OnStarted = std::function<void(const Result<api::Started>&)>;

    /// Makes the call with the `context` of `folder`. `done` takes a `const Result<M::Reply>&`.
    template <typename M, typename Then>
    void call(const std::string& folder, M params, QObject* owner, Then done)
    {
        withContext(folder, owner,
                    [this, params = std::move(params), owner,
                     done = std::move(done)](const api::Context& context) mutable {
                        if constexpr (requires { params.file.context; })
                            params.file.context = context;
                        else
                            params.context = context;
                        m_api.call(params, owner, done);
                    });
    }
    /// Likewise for a method that starts a main command, which gets a terminal. Emits started().
    /// If the project's policy is not trusted it asks the user; a no ends in Code::Cancelled.
    template <typename M>
    void start(const std::string& folder, M params, QWidget* owner, const OnStarted& done)
    {
        params.session.terminal = terminalOptions(m_grid());
        call(folder, params, owner,
             afterStart(folder, owner, done, [=, this] { start(folder, params, owner, done); }));
    }

    /// Starts a stopped sandbox again, without started(), so that the window stays where it is.
    void resume(const api::Sandbox& sandbox, QWidget* owner, const OnStarted& done);
    /// The same for attempts at a task. Emits attemptsStarted().
    void startAttempts(const std::string& folder, api::AttemptStart params, QWidget* owner,
                       const std::function<void(const Result<>&)>& done);

    /// Shows what the project's policy grants, and says whether the user then trusted it.
    void askForTrust(const QString& folder, QWidget* owner, const std::function<void(bool)>& answered);
    /// What a terminal would be like that started now.
    api::TerminalOptions terminal() const { return terminalOptions(m_grid()); }

signals:
    void started(const QString& sandbox);
    void attemptsStarted(const QString& attemptOf);

private:
    void withContext(const std::string& folder, QObject* owner, std::function<void(const api::Context&)> use);
    /// `again` makes the same call once the policy is trusted.
    OnStarted afterStart(const std::string& folder, QWidget* owner, const OnStarted& done,
                         const std::function<void()>& again, bool show = true);

    Api& m_api;
    State& m_state;
    Caller* m_caller;
    std::function<QSize()> m_grid;
};

} // namespace paddock::ui
