#pragma once

#include "core/api/types/change.h"

#include <QString>
#include <optional>
#include <vector>

namespace paddock::ui {

class Syntax;

struct DiffLine {
    enum Kind : quint8 { Context, Removed, Added };
    enum Ending : quint8 { Newline, CrLf, Missing };

    /// A string of the API, without the line's ending.
    QString text;
    Kind kind = Context;
    Ending ending = Newline;
    /// Whether the ending is part of what changed, and so has to be shown.
    bool showsEnding = false;
    /// For the side that lacks the line, the number of the line that follows there.
    int oldNumber = 0;
    int newNumber = 0;
    int hunk = -1;    ///< -1 between hunks.
    int partner = -1; ///< The line that this one became or came from.
    int syntaxState = 0;
    int columns = 0;

    int number() const { return kind == Removed ? oldNumber : newNumber; }
};

struct DiffHunk {
    QString id;
    QString title;
    int first = 0;
    int end = 0;
};

/// The diff of one file as a plain value. Making one takes time in proportion to the file, so do it off
/// the GUI thread.
struct DiffDocument {
    /// `hunks` are the API's, with their lines. With the `content` of the new side, the document also
    /// holds the unchanged lines between them.
    static DiffDocument make(const QString& path, const std::vector<api::Hunk>& hunks,
                             const std::optional<QString>& content);

    /// The line that is most like one of an earlier version of this diff, or -1 if there are no lines.
    int locate(const DiffLine& earlier) const;

    std::vector<DiffLine> lines;
    std::vector<DiffHunk> hunks;
    const Syntax* syntax = nullptr;
    /// Excerpts of two rival texts rather than a change: what is between the hunks is unknown.
    bool twoSided = false;
};

} // namespace paddock::ui
