#pragma once

#include "ui/turns/entry_card.h"
#include "ui/turns/snapshot_dialogs.h"
#include "ui/turns/steering.h"

#include <QSplitter>
#include <QTimer>
#include <memory>
#include <vector>

namespace paddock::ui {

class EntryDiff;
class EntryList;
class Notice;
class PromptBox;

/// The Turns tab: a sandbox's turns and snapshots above the box for the next prompt, and beside them the diff
/// of the one that is open. It asks the daemon for nothing while it is hidden.
class TurnsView : public QSplitter {
    Q_OBJECT
public:
    TurnsView(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    /// Again whenever it changes. The first call for a sandbox must come before it is marked as seen.
    void setSandbox(const api::Sandbox& sandbox);

signals:
    void sandboxWanted(const QString& name);
    /// `to` is null while the turn lasts, and `title` is a sentence.
    void commandsWanted(paddock::api::Time from, paddock::api::Time to, const QString& title);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOut();
    void connectParts();
    void reload();
    void finishLoad(const QString& error, qint64 tookMs);
    void present();
    void introduce();
    void showDesk();
    void act(EntryCard::Action action);

    Api& m_api;
    const State& m_state;
    SnapshotDialogs m_dialogs;
    Steering* m_steering;
    api::Sandbox m_sandbox;
    std::shared_ptr<Steering::Desk> m_desk;
    std::vector<api::Turn> m_turns;
    std::vector<api::Snapshot> m_snapshots;
    /// The key of the entry that the user chose. Without one, the last turn is open, whichever that is.
    QString m_chosen;
    /// The user was not looking between these two.
    api::Time m_seen;
    api::Time m_returned;
    std::unique_ptr<QObject> m_loading; ///< Lives while a load is on its way.
    QString m_loadError;
    bool m_isLoaded = false;
    bool m_isStale = false;
    QTimer m_again;

    EntryList* m_list;
    Notice* m_notice;
    QPushButton* m_undo;
    QPushButton* m_dismiss;
    PromptBox* m_prompt;
    EntryDiff* m_diff;
};

} // namespace paddock::ui
