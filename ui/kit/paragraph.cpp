#include "ui/kit/paragraph.h"

#include <QPainter>
#include <QtMath>

namespace paddock::ui {

Paragraph::Paragraph(const QString& text, theme::Font font, theme::Color ink, QWidget* parent)
    : Label(text, font, ink, parent)
{
    setWordWrap(true);
}

void Paragraph::compose(const QString& pattern, const QList<Part>& parts)
{
    m_composed.clear();
    m_formats.clear();
    m_heights.clear();
    for (qsizetype at = 0; at < pattern.size(); ++at) {
        const int number = pattern[at] == '%' && at + 1 < pattern.size() ? pattern[at + 1].digitValue() : 0;
        if (number < 1 || number > parts.size()) {
            m_composed += pattern[at];
            continue;
        }
        const auto& part = parts[number - 1];
        QTextCharFormat format;
        format.setFont(theme::font(part.font));
        m_formats.append({static_cast<int>(m_composed.size()), static_cast<int>(part.text.size()), format});
        m_composed += part.text;
        ++at;
    }
    setText(m_composed);
}

void Paragraph::shorten(QTextLayout& layout, int width) const
{
    auto option = layout.textOption();
    option.setWrapMode(QTextOption::NoWrap);
    layout.setTextOption(option);
    layout.beginLayout();
    auto line = layout.createLine();
    line.setLineWidth(width);
    const int excess = qCeil(line.naturalTextWidth()) - width;
    layout.endLayout();
    auto formats = layout.formats();
    if (excess <= 0 || formats.isEmpty())
        return;

    const auto first = formats.first();
    const QFontMetrics metrics(first.format.font());
    const auto whole = layout.text().mid(first.start, first.length);
    const int room = std::max(metrics.horizontalAdvance(whole) - excess - 2, 10 * metrics.averageCharWidth());
    const auto brief = metrics.elidedText(whole, elide(), room);
    for (auto& format : formats)
        (format.start == first.start ? format.length : format.start) -=
            first.length - static_cast<int>(brief.size());
    layout.setText(layout.text().replace(first.start, first.length, brief));
    layout.setFormats(formats);

    // If that is not enough, the end goes too.
    layout.beginLayout();
    line = layout.createLine();
    line.setLineWidth(width);
    const bool fits = line.naturalTextWidth() <= width;
    layout.endLayout();
    if (!fits)
        layout.setText(layout.text().left(line.xToCursor(width - 2 * fontMetrics().height())) + u'…');
}

int Paragraph::layOut(QTextLayout& layout, int width) const
{
    QTextOption option(alignment() & Qt::AlignHorizontal_Mask);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setTextDirection(layoutDirection());
    layout.setText(text().replace('\n', QChar::LineSeparator));
    layout.setFont(font());
    layout.setTextOption(option);
    if (text() == m_composed)
        layout.setFormats(m_formats);
    if (elide() != Qt::ElideNone)
        shorten(layout, width);

    const int step = fontMetrics().height() + 3;
    int height = 0;
    layout.beginLayout();
    for (auto line = layout.createLine(); line.isValid(); line = layout.createLine(), height += step) {
        line.setLineWidth(width);
        line.setPosition({0, height + 1 + fontMetrics().ascent() - line.ascent()});
    }
    layout.endLayout();
    return height;
}

int Paragraph::heightForWidth(int width) const
{
    constexpr qsizetype mostKept = 16;
    const auto subject = std::tuple(text(), font(), elide());
    if (subject != m_measured || m_heights.size() > mostKept)
        m_heights.clear();
    m_measured = subject;
    if (!m_heights.contains(width)) {
        QTextLayout layout;
        m_heights[width] = layOut(layout, width);
    }
    return m_heights[width];
}

QSize Paragraph::sizeHint() const
{
    const int wide = 60 * fontMetrics().averageCharWidth();
    return {wide, heightForWidth(wide)};
}

QSize Paragraph::minimumSizeHint() const
{
    return {theme::space(10), fontMetrics().height()};
}

void Paragraph::paintEvent(QPaintEvent*)
{
    QTextLayout layout;
    const int used = layOut(layout, width());
    QPainter painter(this);
    layout.draw(&painter, QPoint(0, alignment() & Qt::AlignVCenter ? std::max(0, height() - used) / 2 : 0));
}

} // namespace paddock::ui
