#pragma once

#include "core/api/types/change.h"

#include <QString>
#include <optional>
#include <vector>

namespace paddock::ui {

class Syntax;

struct DiffLine {
    /// A Heading stands for the start of a file, in a document of several.
    enum Kind : quint8 { Context, Removed, Added, Heading };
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
    int file = 0;

    int number() const { return kind == Removed ? oldNumber : newNumber; }
};

struct DiffHunk {
    QString id;
    QString title;
    int first = 0;
    int end = 0;
};

struct DiffFile {
    QString path;
    /// These two are safe to show.
    QString title;
    QString note;
    int added = 0;
    int removed = 0;
    /// Whether its lines are left out until the user asks for them.
    bool folded = false;
    const Syntax* syntax = nullptr;
    QString warning; ///< Safe to show.
    bool hasPictures = false;
    bool isLockFile = false;
    int heading = 0; ///< The index of that line.
};

/// The diff of one file, or of several on one page, as a plain value. Making one takes time in proportion to
/// the file, so do it off the GUI thread.
struct DiffDocument {
    /// `hunks` are the API's, with their lines. With the `content` of the new side, the document also
    /// holds the unchanged lines between them.
    static DiffDocument make(const QString& path, const std::vector<api::Hunk>& hunks,
                             const std::optional<QString>& content);

    /// Adds a heading, and beneath it the lines of `diff` if there is one.
    void append(DiffFile file, const DiffDocument* diff);

    const QString& pathOf(const DiffLine& line) const { return files.empty() ? path : files[line.file].path; }
    /// The indexes of a file's first line, which may be its heading, and of the one after its last.
    std::pair<int, int> linesOf(const QString& file) const;
    const Syntax* syntaxOf(const DiffLine& line) const
    {
        return files.empty() ? syntax : files[line.file].syntax;
    }
    /// The line that is most like one of an earlier version of this diff, or -1 if there are no lines.
    int locate(const DiffLine& earlier, const QString& earlierPath) const;

    std::vector<DiffLine> lines;
    std::vector<DiffHunk> hunks;
    std::vector<DiffFile> files; ///< Only those of append().
    QString path;                ///< Only that of make().
    const Syntax* syntax = nullptr;
    /// Excerpts of two rival texts rather than a change: what is between the hunks is unknown.
    bool twoSided = false;
};

} // namespace paddock::ui
