#pragma once

#include <QWidget>
#include <memory>

namespace paddock::ui {

class Api;

/// A terminal attached to one session of the daemon. It attaches again after a reconnect, and keeps
/// showing the last screen once the command has ended. Giving it the focus focuses the terminal.
class TerminalPane : public QWidget {
    Q_OBJECT

public:
    explicit TerminalPane(Api& api, QWidget* parent = nullptr);
    ~TerminalPane() override;

    /// An empty id shows nothing. Setting the same id again does nothing.
    void setSession(const QString& id);

    /// The columns (width) and rows (height) that a pane of this size holds.
    static QSize gridFor(QSize pixels);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace paddock::ui
