#pragma once

#include "ui/turns/entry.h"

#include <QAbstractButton>

namespace paddock::ui {

/// An entry that is not open: a card of three lines for a turn, else one line. It is only painted, since
/// there may be hundreds.
class EntryRow : public QAbstractButton {
public:
    EntryRow();

    void setEntry(const Entry& entry);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Entry m_entry;
};

/// The height of an entry's first line, and its painting. The open card has the same.
int entryHeadHeight();
void drawEntryHead(QPainter& painter, QRect area, const Entry& entry);

} // namespace paddock::ui
