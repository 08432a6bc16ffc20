#pragma once

#include <QDialog>

namespace paddock::ui {

/// Lists the shortcut of every action in a window, hidden tabs included. It deletes itself when closed.
class ShortcutsDialog : public QDialog {
    Q_OBJECT
public:
    explicit ShortcutsDialog(QWidget* window);
};

} // namespace paddock::ui
