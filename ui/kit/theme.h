#pragma once

#include <QColor>
#include <QFont>
#include <functional>

class QObject;
class QPushButton;

/// The one look of the window, in light and dark. Ask for a colour when painting rather than keeping it:
/// every widget is repainted when the desktop changes its scheme.
namespace paddock::ui::theme {

enum class Color {
    Surface, ///< The main area, cards and fields.
    Panel,   ///< The sidebar, the requests, the status bar and hunk headers.
    Border,
    Selection, ///< Behind the current row, and neutral badges.
    Text,
    Muted,
    Accent, ///< The primary button, the current tab, ticks and focus.
    OnAccent,
    Good,
    Bad,
    BadFill,
    Waiting, ///< Amber means "waiting for you" and nothing else.
    WaitingFill,
    WaitingBorder,
    AddedLine,
    AddedWord,
    RemovedLine,
    RemovedWord,
};

enum class Font {
    Body,
    Strong,
    Small,
    Caption, ///< Section headings, in capitals.
    Title,
    Mono, ///< Only for commands, paths and code.
};

/// Sets the application's style, palette and font, and follows the desktop's scheme from then on.
/// PADDOCK_THEME=light or dark overrides the desktop.
void install();
bool isDark();
void setDark(bool dark);
/// Calls `changed` after each change of scheme, while `context` lives.
void onChange(QObject* context, std::function<void()> changed);

QColor color(Color name);
QFont font(Font name);

/// All spacing is in steps of 4 px.
constexpr int space(int steps)
{
    return 4 * steps;
}
constexpr int radius = 6;

/// Fills the button with the accent. A view has one such button.
void makePrimary(QPushButton* button);
/// Takes back any of these.
void makePlain(QPushButton* button);
/// Draws the button as underlined text, for a minor action.
void makeLink(QPushButton* button);
/// Draws the button as a row of a list, with no frame.
void makeEntry(QPushButton* button, bool current = false);
/// Colours the button as one that destroys something.
void makeDestructive(QPushButton* button);

} // namespace paddock::ui::theme
