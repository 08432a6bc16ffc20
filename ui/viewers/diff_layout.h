#pragma once

#include "ui/viewers/diff_document.h"

#include <QSet>

namespace paddock::ui {

struct DiffRow {
    enum Kind { Header, Line, Gap, Inset, File };

    Kind kind;
    /// Of a Line, the line on each side, or -1; in the unified view there is only `left`.
    /// Of a Gap, the first line that it folds and the one after its last. They are equal if the document
    /// lacks those lines. Of the others, the line that they belong to.
    int left = -1;
    int right = -1;
    int folded = 0;
    int top = 0;
    int height = 0;
    int inset = -1; ///< An index of DiffOptions::insets.

    /// The line that stands for the row.
    int line() const { return kind == Line && right >= 0 ? right : left; }
    bool shows(int index) const { return kind == Line && (left == index || right == index); }
};

/// Room for a widget beneath a line.
struct DiffInset {
    int line = 0;
    int height = 0;
    QString spoken;

    bool operator==(const DiffInset&) const = default;
};

/// What the user has done to the view of a document.
struct DiffOptions {
    bool sideBySide = false;
    /// The paths and old numbers of the lines between hunks that have been unfolded.
    QSet<std::pair<QString, int>> unfolded;
    /// Whether hunks have headers also under the headings of files.
    bool headsAllHunks = false;
    std::vector<DiffInset> insets; ///< Sorted by line.
};

/// Where everything of a document is at one width. Long lines wrap, so nothing can hide past the edge.
struct DiffLayout {
    DiffLayout() = default;
    DiffLayout(const DiffDocument& document, const DiffOptions& options, int width);

    int height() const { return rows.empty() ? 0 : rows.back().top + rows.back().height; }
    /// The nearest row; there has to be one.
    int rowAt(int y) const;
    /// The row that shows or folds a line.
    int rowOf(int line) const;

    std::vector<DiffRow> rows;
    bool sideBySide = false;
    int width = 0;
    qreal advance = 1;
    int lineHeight = 1;
    int headingHeight = 0; ///< 0 in a document of one file.
    /// Of one column of line numbers.
    int numberWidth = 0;
    /// From the left edge of a side.
    int textLeft = 0;
    int columns = 1;

private:
    void add(DiffRow row, int height);
    void addInsets(const DiffOptions& options, int line);
    void addLines(const DiffDocument& document, const DiffOptions& options, int left, int right);
    int addSideBySide(const DiffDocument& document, const DiffOptions& options, int first);
};

} // namespace paddock::ui
