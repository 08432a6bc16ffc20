#pragma once

#include "core/api/types/daemon.h"
#include "ui/kit/painting.h"

#include <QPushButton>

class QAction;

namespace paddock::ui {

class Api;

/// The bottom edge of the window: what is enforced on this machine. A click asks for the details.
class StatusBar : public QPushButton {
    Q_OBJECT
public:
    explicit StatusBar(Api& api, QWidget* parent = nullptr);

    /// Puts a link to the command palette at the right.
    void offerCommands(QAction* action);
    void check();

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

signals:
    void machineChecked(const paddock::api::MachineStatus& machine);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void say(Symbol symbol, theme::Color ink, const QString& words);

    Api& m_api;
    Symbol m_symbol = Symbol::None;
    theme::Color m_ink = theme::Color::Muted;
    QString m_words;
};

} // namespace paddock::ui
