#pragma once

#include "ui/kit/scroll_column.h"
#include "ui/turns/entry.h"

#include <QStringList>
#include <vector>

namespace paddock::ui {

class EntryCard;
class EntryRow;
class Paragraph;

/// The entries in a column, with one of them open. The arrow keys go to the next.
class EntryList : public ScrollColumn {
    Q_OBJECT
public:
    struct Content {
        std::vector<Entry> entries;
        QString open;
        /// The key of the entry that has "since you last looked" above it.
        QString firstUnseen;
        bool hasAgent = false;
    };

    explicit EntryList(QWidget* parent = nullptr);

    void setContent(const Content& content);
    /// Shown above the entries, unless it is empty.
    void setIntroduction(const QString& title, const QString& detail = {});
    EntryCard& card() const { return *m_card; }

    bool hasHeightForWidth() const override { return false; }
    QSize minimumSizeHint() const override;

signals:
    void chosen(const QString& key);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void place(QWidget* widget, int before);
    void revealCard();

    QStringList m_keys;
    std::vector<EntryRow*> m_entryRows; ///< One for each key.
    QWidget* m_introduction;
    Paragraph* m_title;
    Paragraph* m_detail;
    QWidget* m_unseen;
    EntryCard* m_card;
    /// Until the user scrolls, the card stays in view as the column changes.
    bool m_holdsCard = true;
};

} // namespace paddock::ui
