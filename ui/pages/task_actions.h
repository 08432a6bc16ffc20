#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>
#include <functional>

class QPushButton;

namespace paddock::ui {

class Api;
class Launcher;
class Notice;

/// Resumes, stops and removes several sandboxes at once, and says how that went. One that fails does not
/// keep the others from their turn.
class TaskActions : public QWidget {
    Q_OBJECT
public:
    using Sandboxes = std::vector<api::Sandbox>;

    TaskActions(Api& api, Launcher& launcher, QWidget* parent = nullptr);

    static bool canResume(const api::Sandbox& sandbox);

    /// Each passes over those that it does not apply to.
    void resume(Sandboxes sandboxes);
    void stop(Sandboxes sandboxes);
    /// It asks first if the removal of one could not be undone.
    void remove(const Sandboxes& sandboxes);
    bool isBusy() const { return m_busy; }

signals:
    void busyChanged();

private:
    using Done = std::function<void(const Result<>&)>;
    using Step = std::function<void(const api::Sandbox&, const Done&)>;

    /// Takes one after the other, so that a project's policy is asked about once.
    void forEach(Sandboxes sandboxes, const Step& step, const std::function<void()>& then = {});
    void begin();
    void end();
    void confirmRemoval(const Sandboxes& sandboxes, const QStringList& forGood);
    void removeNow(const Sandboxes& sandboxes);
    void undo();
    void noteFailure(const api::Sandbox& sandbox, const Error& error);

    Api& m_api;
    Launcher& m_launcher;
    Notice* m_outcome;
    QPushButton* m_undo;
    Notice* m_failure;
    QStringList m_failures;
    Sandboxes m_removed; ///< Those that Undo brings back.
    bool m_busy = false;
};

} // namespace paddock::ui
