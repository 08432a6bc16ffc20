#pragma once

#include "ui/kit/label.h"

#include <QHash>
#include <QTextLayout>
#include <tuple>

namespace paddock::ui {

/// Wrapped plain text whose parts may differ in font. Unlike QLabel it breaks a word that is too long,
/// so the end of a host name can never be pushed out of sight. With setElide() it keeps to one line, by
/// shortening its first part.
class Paragraph : public Label {
    Q_OBJECT
public:
    struct Part {
        QString text;
        theme::Font font;
    };

    explicit Paragraph(const QString& text = {}, theme::Font font = theme::Font::Body,
                       theme::Color ink = theme::Color::Text, QWidget* parent = nullptr);

    /// Shows `pattern` with %1 to %9 replaced by `parts`. A "%1" inside a part stays as it is.
    void compose(const QString& pattern, const QList<Part>& parts);

    int heightForWidth(int width) const override;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void shorten(QTextLayout& layout, int width) const;
    /// Returns the height.
    int layOut(QTextLayout& layout, int width) const;

    QString m_composed;
    QList<QTextLayout::FormatRange> m_formats;
    /// By width. A change to any label makes the window's layouts ask each paragraph again, many times.
    mutable QHash<int, int> m_heights;
    mutable std::tuple<QString, QFont, Qt::TextElideMode> m_measured;
};

} // namespace paddock::ui
