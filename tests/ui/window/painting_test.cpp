#include "ui/kit/painting.h"
#include "ui/kit/paragraph.h"

#include <QPainter>
#include <gtest/gtest.h>

namespace paddock::test {
namespace {

using ui::theme::Color;
using ui::theme::Font;

QImage painted(qreal scale, const std::function<void(QPainter&)>& paint)
{
    QImage image(QSize(220, 40) * scale, QImage::Format_RGB32);
    image.setDevicePixelRatio(scale);
    image.fill(ui::theme::color(Color::Panel));
    QPainter painter(&image);
    paint(painter);
    painter.end();
    return image;
}

QImage ours(const QRect& area, const QString& text, Font font, Qt::Alignment alignment, qreal scale = 1)
{
    return painted(scale, [&](QPainter& painter) {
        ui::drawText(painter, area, text, font, Color::Text, alignment, Qt::ElideMiddle);
    });
}

QImage qts(const QRect& area, const QString& text, Font font, Qt::Alignment alignment, qreal scale)
{
    return painted(scale, [&](QPainter& painter) {
        painter.setFont(ui::theme::font(font));
        painter.setPen(ui::theme::color(Color::Text));
        painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter),
                         painter.fontMetrics().elidedText(text, Qt::ElideMiddle, area.width()));
    });
}

} // namespace

TEST(Painting, AKeptLineLooksAsQtWouldDrawIt)
{
    const QStringList texts{"", "exit 0", "a &b <i>c</i>",
                            "cc -O2 -c src/parser/expression.c -o expression.o", "שלום 12"};
    for (const auto& text : texts)
        for (const auto font : {Font::Body, Font::Mono, Font::Caption})
            for (const auto alignment : {Qt::AlignLeft, Qt::AlignRight, Qt::AlignCenter})
                for (const QRect area : {QRect(5, 4, 200, 27), QRect(5, 4, 61, 30)})
                    for (const qreal scale : {1.0, 1.5, 2.0})
                        ASSERT_TRUE(ours(area, text, font, alignment, scale) ==
                                    qts(area, text, font, alignment, scale))
                            << text.toStdString() << ", font " << static_cast<int>(font) << ", alignment "
                            << alignment << ", " << area.width() << " wide at " << scale;
}

TEST(Painting, TextStaysOneLineHoweverLong)
{
    const QRect area(5, 4, 200, 27);
    const auto drawn = [&](const QString& text) { return ours(area, text, Font::Mono, Qt::AlignLeft); };
    EXPECT_TRUE(drawn("a\nb\tc\u2028d") == drawn("a b c d"));
    EXPECT_FALSE(drawn("a b c") == drawn("a b c d"));
    EXPECT_TRUE(drawn(QString(60'000, 'x')) == drawn(QString(100, 'x')));
}

TEST(Painting, AParagraphIsMeasuredAgainWhenItChanges)
{
    const auto words = QString("some words ").repeated(20);
    ui::Paragraph paragraph("short");
    const int oneLine = paragraph.heightForWidth(200);
    paragraph.setText(words);
    const int wrapped = paragraph.heightForWidth(200);
    EXPECT_GT(wrapped, oneLine);
    EXPECT_LT(paragraph.heightForWidth(400), wrapped);
    paragraph.compose("%1", {{words, Font::Title}});
    EXPECT_GT(paragraph.heightForWidth(200), wrapped);
    paragraph.setElide(Qt::ElideMiddle);
    EXPECT_EQ(paragraph.heightForWidth(200), oneLine);
    paragraph.setFont(ui::theme::font(Font::Title));
    EXPECT_GT(paragraph.heightForWidth(200), oneLine);
}

} // namespace paddock::test
