#pragma once

#include "ui/kit/theme.h"

#include <QRect>

class QPainter;

/// The shapes that delegates and the style share. Each leaves the painter as it found it.
namespace paddock::ui {

/// Drawn rather than typed, so that they look the same whatever fonts are installed.
enum class Symbol { None, Dot, Ring, Diamond, Square, Tick, Cross, Dash, Warning, Down, Right };

QColor mixed(const QColor& from, const QColor& to, float share);

/// Draws the symbol at the size of text, in the middle of `area`.
void drawSymbol(QPainter& painter, const QRect& area, Symbol symbol, const QColor& ink);
/// The width that a symbol takes in front of text, gap included.
int symbolWidth();
void drawBox(QPainter& painter, const QRect& area, const QColor& fill, const QColor& border,
             qreal radius = theme::radius);
/// One line of plain text, centred vertically and elided to fit.
void drawText(QPainter& painter, const QRect& area, const QString& text, theme::Font font, theme::Color ink,
              Qt::Alignment alignment = Qt::AlignLeft, Qt::TextElideMode elide = Qt::ElideRight);

/// A pill with a count or a word.
QSize badgeSize(const QString& text, Symbol symbol = Symbol::None);
void drawBadge(QPainter& painter, const QRect& area, const QString& text, theme::Color ink, theme::Color fill,
               Symbol symbol = Symbol::None);

} // namespace paddock::ui
