#include "ui/kit/painted_widgets.h"

#include <QLayout>
#include <QPainter>

namespace paddock::ui {

Box::Box(theme::Color fill, std::optional<theme::Color> border, QWidget* parent)
    : QWidget(parent), m_fill(fill), m_border(border)
{}

void Box::setColors(theme::Color fill, std::optional<theme::Color> border)
{
    m_fill = fill;
    m_border = border;
    update();
}

void Box::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    if (m_border)
        drawBox(painter, rect(), theme::color(m_fill), theme::color(*m_border), theme::radius + 2);
    else
        painter.fillRect(rect(), theme::color(m_fill));
}

QWidget* makeRule(Qt::Orientation orientation)
{
    auto* rule = new Box(theme::Color::Border);
    if (orientation == Qt::Horizontal)
        rule->setFixedHeight(1);
    else
        rule->setFixedWidth(1);
    return rule;
}

Badge::Badge(QWidget* parent) : QLabel(parent)
{
    setTextFormat(Qt::PlainText);
}

void Badge::set(const QString& text, theme::Color ink, theme::Color fill, Symbol symbol)
{
    m_ink = ink;
    m_fill = fill;
    m_symbol = symbol;
    setText(text);
    setFixedSize(badgeSize(text, symbol));
    update();
}

void Badge::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawBadge(painter, rect(), text(), m_ink, m_fill, m_symbol);
}

Mark::Mark(Symbol symbol, theme::Color ink, QWidget* parent) : QWidget(parent), m_symbol(symbol), m_ink(ink)
{
    setFixedSize(symbolWidth(), symbolWidth() + 2);
}

void Mark::set(Symbol symbol, theme::Color ink)
{
    m_symbol = symbol;
    m_ink = ink;
    update();
}

void Mark::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawSymbol(painter, rect(), m_symbol, theme::color(m_ink));
}

void clearLayout(QLayout& layout)
{
    while (auto* item = layout.takeAt(0)) {
        if (auto* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (auto* inner = item->layout()) {
            clearLayout(*inner);
        }
        delete item;
    }
}

} // namespace paddock::ui
