#pragma once

#include "core/base/terminal/parser.h"

#include <optional>

/// Sequences that ask something of the user's desktop. None reaches a terminal: a client may put them to
/// the user.
namespace paddock::terminal {

/// The words of a notification (OSC 9 or 777). They are empty for the bell.
std::optional<std::string> callIn(const Token& token);

/// What OSC 52 would put on the clipboard, without control characters other than tabs and line feeds.
/// Nothing for a request to read or clear it.
std::optional<std::string> clipboardTextIn(const Token& token);

} // namespace paddock::terminal
