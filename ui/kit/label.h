#pragma once

#include "ui/kit/theme.h"

#include <QLabel>

namespace paddock::ui {

/// A label that never reads its text as HTML, in a font and colour of the theme.
class Label : public QLabel {
    Q_OBJECT
public:
    explicit Label(const QString& text = {}, theme::Font font = theme::Font::Body,
                   theme::Color ink = theme::Color::Text, QWidget* parent = nullptr);

    void setInk(theme::Color ink);
    /// Lets the label shrink below its text, which is then elided and offered whole in a tooltip.
    void setElide(Qt::TextElideMode mode);

    QSize minimumSizeHint() const override;

protected:
    Qt::TextElideMode elide() const { return m_elide; }
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    theme::Color m_ink;
    Qt::TextElideMode m_elide = Qt::ElideNone;
};

} // namespace paddock::ui
