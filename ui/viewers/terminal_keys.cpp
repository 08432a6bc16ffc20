#include "ui/viewers/terminal_keys.h"

#include "core/base/terminal/input.h"

namespace paddock::ui {
namespace {

using terminal::Key;

constexpr std::array<std::pair<int, Key>, 16> namedKeys{{{Qt::Key_Up, Key::Up},
                                                         {Qt::Key_Down, Key::Down},
                                                         {Qt::Key_Right, Key::Right},
                                                         {Qt::Key_Left, Key::Left},
                                                         {Qt::Key_Home, Key::Home},
                                                         {Qt::Key_End, Key::End},
                                                         {Qt::Key_Insert, Key::Insert},
                                                         {Qt::Key_Delete, Key::Delete},
                                                         {Qt::Key_PageUp, Key::PageUp},
                                                         {Qt::Key_PageDown, Key::PageDown},
                                                         {Qt::Key_Return, Key::Enter},
                                                         {Qt::Key_Enter, Key::Enter},
                                                         {Qt::Key_Tab, Key::Tab},
                                                         {Qt::Key_Backtab, Key::Tab},
                                                         {Qt::Key_Backspace, Key::Backspace},
                                                         {Qt::Key_Escape, Key::Escape}}};

} // namespace

int terminalModifiers(Qt::KeyboardModifiers modifiers)
{
    return (modifiers.testFlag(Qt::ShiftModifier) ? terminal::Shift : 0) |
           (modifiers.testFlag(Qt::AltModifier) ? terminal::Alt : 0) |
           (modifiers.testFlag(Qt::ControlModifier) ? terminal::Ctrl : 0);
}

std::string bytesForKey(const QKeyEvent& event, const terminal::Modes& modes)
{
    const int key = event.key();
    const int modifiers = terminalModifiers(event.modifiers());
    for (const auto& [code, named] : namedKeys)
        if (code == key)
            return terminal::encodeKey(named, modifiers, modes);
    if (key >= Qt::Key_F1 && key <= Qt::Key_F12)
        return terminal::encodeFunctionKey(key - Qt::Key_F1 + 1, modifiers);
    if ((modifiers & terminal::Ctrl) != 0 && key >= Qt::Key_Space && key <= Qt::Key_AsciiTilde)
        return terminal::encodeCharacter(key, modifiers);
    std::string bytes;
    for (const char32_t character : event.text().toUcs4())
        bytes += terminal::encodeCharacter(character, modifiers & terminal::Alt);
    return bytes;
}

bool isWindowKey(const QKeyEvent& event)
{
    const int key = event.key();
    const int modifiers = terminalModifiers(event.modifiers());
    const bool digit = key >= Qt::Key_1 && key <= Qt::Key_9;
    if (modifiers == (terminal::Ctrl | terminal::Shift) && key >= Qt::Key_A && key <= Qt::Key_Z)
        return true;
    if ((modifiers & terminal::Ctrl) != 0)
        return digit || key == Qt::Key_Tab || key == Qt::Key_Backtab || key == Qt::Key_PageUp ||
               key == Qt::Key_PageDown || key == Qt::Key_Comma;
    return key == Qt::Key_F6 || (modifiers == terminal::Alt && digit);
}

} // namespace paddock::ui
