#pragma once

#include "core/api/types/snapshots.h"
#include "core/api/types/turns.h"

#include <QObject>
#include <map>
#include <memory>
#include <string>

namespace paddock::ui {

class Api;
class Launcher;
class State;

/// Sends prompts, rewinds and forks, and keeps each sandbox's unsent prompt and last outcome. So the user can
/// go to another sandbox meanwhile.
class Steering : public QObject {
    Q_OBJECT
public:
    struct Desk {
        QString draft;
        /// While a call is under way, `message` says which.
        bool busy = false;
        bool failed = false;
        QString message;
        /// The snapshot that takes back the last rewind or restore.
        std::string backup;
        /// The prompt that a rewind put into the draft.
        QString offered;
    };

    /// Dialogs open above `owner`.
    Steering(Api& api, const State& state, Launcher& launcher, QWidget& owner);

    /// It is the same object for as long as the sandbox exists, whatever it is called.
    std::shared_ptr<Desk> deskOf(const std::string& sandbox);

    /// Each does nothing while that sandbox's desk is busy.
    void send(const api::Sandbox& sandbox);
    /// Asks first if that would cut the agent's work short.
    void rewind(const api::Sandbox& sandbox, const api::Turn& turn);
    void undo(const api::Sandbox& sandbox);
    void fork(const api::Sandbox& sandbox, const api::Turn& turn);

    void reportRestore(const std::string& sandbox, const api::SnapshotRestore::Reply& restored);
    /// An empty message dismisses the last.
    void report(const std::string& sandbox, const QString& message);

signals:
    /// Some desk has.
    void changed();
    /// That sandbox's draft has a prompt to edit.
    void offered(const QString& sandbox);
    /// State knows the fork by now.
    void forked(const QString& source, const QString& fork);

private:
    /// Makes the desk busy, and returns it with the context for its call. Both are null if it was busy.
    std::pair<std::shared_ptr<Desk>, QObject*> begin(const std::string& sandbox, const QString& progress);
    void settle(Desk& desk, const QString& message, bool failed = false, const std::string& backup = {});
    void rewindNow(const api::Sandbox& sandbox, int number);
    void announceFork();

    Api& m_api;
    const State& m_state;
    Launcher& m_launcher;
    QWidget& m_owner;
    std::map<std::string, std::shared_ptr<Desk>> m_desks;
    std::pair<std::string, std::string> m_awaited; ///< A source and its fork.
};

} // namespace paddock::ui
