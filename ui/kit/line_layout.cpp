#include "ui/kit/line_layout.h"

#include <QCache>
#include <QCoreApplication>
#include <QPainter>
#include <memory>

namespace paddock::ui {
namespace {

/// In characters: the lines of a few full screens.
constexpr qsizetype keptLineCost = 50'000;
constexpr qsizetype costOfAnyLine = 40;

struct LineKey {
    QString text;
    theme::Font font;
    int width;
    Qt::TextElideMode elide;
    Qt::LayoutDirection direction;
    int dpi;

    bool operator==(const LineKey&) const = default;
};

std::size_t qHash(const LineKey& key, std::size_t seed)
{
    return qHashMulti(seed, key.text, key.width);
}

QCache<LineKey, QTextLayout>& keptLines()
{
    static QCache<LineKey, QTextLayout> lines(keptLineCost);
    // A layout holds on to its fonts, which must go before the application does.
    [[maybe_unused]] static const bool cleared = (qAddPostRoutine([] { lines.clear(); }), true);
    return lines;
}

std::unique_ptr<QTextLayout> layOutLine(const QString& text, const QFont& font, Qt::LayoutDirection direction)
{
    auto layout = std::make_unique<QTextLayout>(text, font);
    QTextOption option(Qt::AlignLeft | Qt::AlignAbsolute);
    option.setWrapMode(QTextOption::NoWrap);
    option.setTextDirection(direction);
    layout->setTextOption(option);
    layout->setCacheEnabled(true);
    layout->beginLayout();
    layout->createLine();
    layout->endLayout();
    return layout;
}

} // namespace

QTextLine laidOutLine(const QPainter& painter, const QString& text, theme::Font font, int width,
                      Qt::TextElideMode elide)
{
    const LineKey key{text, font, width, elide, painter.layoutDirection(), painter.device()->logicalDpiY()};
    if (const auto* kept = keptLines().object(key))
        return kept->lineAt(0);

    auto flat = text;
    for (auto& character : flat)
        if (QStringView(u"\t\n\r\u2028").contains(character))
            character = u' ';
    const QFont onDevice(theme::font(font), painter.device());
    auto layout = layOutLine(flat, onDevice, key.direction);
    if (layout->lineAt(0).horizontalAdvance() > width)
        layout = layOutLine(QFontMetrics(onDevice).elidedText(flat, elide, width), onDevice, key.direction);
    const auto line = layout->lineAt(0);
    keptLines().insert(key, layout.release(), std::min(costOfAnyLine + text.size(), keptLineCost));
    return line;
}

} // namespace paddock::ui
