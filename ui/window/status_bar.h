#pragma once

#include "ui/kit/painting.h"

#include <QPushButton>

class QAction;
class QJsonObject;

namespace paddock::ui {

class Api;

/// The bottom edge of the window: what is enforced on this host. A click asks for the details.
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
    /// With the result of host.status.
    void hostChecked(const QJsonObject& host);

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
