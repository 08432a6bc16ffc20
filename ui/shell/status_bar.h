#pragma once

#include "ui/common/pieces.h"

namespace paddock::ui {

class Api;
class Label;

/// The bottom edge of the window: what is enforced on this host.
class StatusBar : public Box {
    Q_OBJECT
public:
    explicit StatusBar(Api& api, QWidget* parent = nullptr);

signals:
    /// No sandbox can start here. `summary` has the cause and the fix.
    void hostFailed(const QString& summary);

private:
    void check();
    void say(Symbol symbol, theme::Color ink, const QString& text);

    Api& m_api;
    Mark* m_mark;
    Label* m_text;
};

} // namespace paddock::ui
