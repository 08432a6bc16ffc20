#pragma once

#include "ui/kit/painting.h"

#include <QLabel>
#include <optional>

/// Small widgets that are only painted.
namespace paddock::ui {

/// A background in a colour of the theme: a rounded box if it has a border, else a plain area.
class Box : public QWidget {
public:
    explicit Box(theme::Color fill, std::optional<theme::Color> border = {}, QWidget* parent = nullptr);
    void setColors(theme::Color fill, std::optional<theme::Color> border);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    theme::Color m_fill;
    std::optional<theme::Color> m_border;
};

/// A line, one pixel thick.
QWidget* makeRule(Qt::Orientation orientation);

/// A pill with a count or a word.
class Badge : public QLabel {
public:
    explicit Badge(QWidget* parent = nullptr);
    void set(const QString& text, theme::Color ink, theme::Color fill, Symbol symbol = Symbol::None);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    theme::Color m_ink = theme::Color::Text;
    theme::Color m_fill = theme::Color::Selection;
    Symbol m_symbol = Symbol::None;
};

/// A symbol to put beside text.
class Mark : public QWidget {
public:
    explicit Mark(Symbol symbol = Symbol::None, theme::Color ink = theme::Color::Muted,
                  QWidget* parent = nullptr);
    void set(Symbol symbol, theme::Color ink);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Symbol m_symbol;
    theme::Color m_ink;
};

/// Removes everything from a layout. The widgets are deleted later, so one of them may be the caller.
void clearLayout(QLayout& layout);

} // namespace paddock::ui
