#pragma once

#include "ui/kit/painted_widgets.h"
#include "ui/turns/entry.h"

#include <QMap>

class QPushButton;
class QVBoxLayout;

namespace paddock::ui {

class Label;
class Paragraph;

/// The entry that is open. For a turn: the prompt, what the agent says and what Paddock saw. It asks, through
/// a signal, for whatever its buttons do.
class EntryCard : public Box {
    Q_OBJECT
public:
    enum class Action { Rewind, TryAnotherWay, Restore, Fork, Delete, Open, ShowCommands };

    explicit EntryCard(QWidget* parent = nullptr);

    const Entry& entry() const { return m_entry; }
    /// `hasAgent` says whether there is a conversation at all.
    void setEntry(const Entry& entry, bool hasAgent);
    /// Locks what would change the sandbox.
    void setBusy(bool busy);

signals:
    void wanted(paddock::ui::EntryCard::Action action);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QWidget* makeTurnPart();
    QPushButton* addButton(Action action, const QString& text);
    void showWords();
    void showSightings();
    void offerActions();

    Entry m_entry;
    bool m_hasAgent = false;
    bool m_busy = false;
    bool m_showsAll = false;
    Label* m_head;
    Paragraph* m_prompt;
    QWidget* m_says;
    Paragraph* m_reply;
    QPushButton* m_more;
    QVBoxLayout* m_sightings;
    QWidget* m_turnPart = nullptr;
    Paragraph* m_caution;
    QMap<Action, QPushButton*> m_buttons;
};

} // namespace paddock::ui
