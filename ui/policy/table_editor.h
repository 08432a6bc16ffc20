#pragma once

#include "ui/policy/form.h"

#include <QVariant>
#include <QWidget>

class QPushButton;
class QVBoxLayout;

namespace paddock::ui {

class Paragraph;

/// A card for each table of a list, or for each name of a table, and a button that adds one.
class TableEditor : public QWidget {
    Q_OBJECT
public:
    TableEditor(FormField field, const QVariant& value);

signals:
    void edited(const QVariant& value);

private:
    /// Gives the keyboard to the card at `focused`, if there is one.
    void showCards(qsizetype focused = -1);
    QWidget* makeCard(qsizetype at);
    QLayout* makeCardHeader(qsizetype at, const QString& name);
    void report();

    FormField m_field;
    QList<QVariantMap> m_records;
    qsizetype m_shown;
    QVBoxLayout* m_cards;
    Paragraph* m_twice;
    QPushButton* m_more;
    QPushButton* m_add;
};

/// Makes Tab follow the layouts beneath `root`, whenever their widgets were made.
void orderTabsByLayout(QWidget& root);

} // namespace paddock::ui
