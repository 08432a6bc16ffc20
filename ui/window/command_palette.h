#pragma once

#include "ui/kit/painted_widgets.h"
#include "ui/window/command.h"

#include <QPointer>

class QLineEdit;
class QListView;

namespace paddock::ui {

class CommandModel;
class Label;

/// A search field with commands below it. It floats over the top of its parent and never beyond, and
/// closes when the keyboard goes elsewhere.
class CommandPalette : public Box {
    Q_OBJECT
public:
    explicit CommandPalette(QWidget* parent);

    void offer(QList<Command> commands);
    /// Gives the keyboard back to whatever had it.
    void dismiss();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void mousePressEvent(QMouseEvent* /*event*/) override {}

private:
    void filter();
    void place();
    void run(const QModelIndex& index);
    bool takeKey(const QKeyEvent& key);

    QList<Command> m_commands;
    QPointer<QWidget> m_before;
    CommandModel* m_model;
    QLineEdit* m_query;
    QListView* m_list;
    Label* m_nothing;
};

} // namespace paddock::ui
