#pragma once

#include "ui/viewers/diff_document.h"

#include <functional>

/// How a line of a file is laid out on a grid of columns. Nothing in a line can hide or reorder any of it.
namespace paddock::ui {

struct Glyph {
    enum Kind {
        Text,
        Tab,
        Spelled, ///< A character that would be invisible, or a byte that is no character.
        Ending,
    };
    Kind kind;
    QStringView text; ///< What to draw; valid during the call.
    int offset;       ///< In the line's text.
    int column;
    int width;
};

/// Calls `visit` for each character and, if it is shown, the ending, until it returns false.
void forEachGlyph(const DiffLine& line, const std::function<bool(const Glyph&)>& visit);
int columnsOf(const DiffLine& line);

/// For each UTF-16 unit of `text`, whether it is part of a word that `other` lacks there.
std::vector<bool> changedWords(QStringView text, QStringView other);

} // namespace paddock::ui
