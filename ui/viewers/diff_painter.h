#pragma once

#include "ui/viewers/diff_layout.h"

#include <QCoreApplication>
#include <QRect>
#include <functional>
#include <optional>

class QPainter;

namespace paddock::ui {

/// What the header of a hunk offers.
struct HunkControls {
    bool choice = false;
    bool comment = false;
    bool discard = false;
    bool headsAll = false; ///< See DiffOptions::headsAllHunks.

    bool operator==(const HunkControls&) const = default;
};

/// How far the user has got with a file.
struct FileMarks {
    Qt::CheckState choice = Qt::Unchecked;
    QSet<QString> chosenHunks;
    bool viewed = false;
};
/// By path. Nothing for a file that cannot be ticked.
using MarkSource = std::function<std::optional<FileMarks>(const QString& path)>;

/// Draws "+27 −5" at the right of `area`, and returns the width that it took, gap included.
int drawLineCounts(QPainter& painter, const QRect& area, qint64 added, qint64 removed);

/// Draws the rows of a diff, and knows where their controls are. It borrows all that it is given.
struct DiffPainter {
    Q_DECLARE_TR_FUNCTIONS(DiffPainter)
public:
    enum class Part { None, Choice, Viewed, Comment, Discard, UnfoldDown, UnfoldUp, UnfoldAll, UnfoldFile };
    struct Control {
        Part part;
        QRect area;
        QString text;
    };
    /// How many lines one step unfolds.
    static constexpr int unfoldStep = 20;

    /// `area` is where the row is in the view.
    std::vector<Control> controls(const DiffRow& row, const QRect& area) const;
    void paint(QPainter& painter, const DiffRow& row, const QRect& area, Part hovered) const;
    /// The row as a screen reader should say it.
    QString describe(const DiffRow& row) const;

    const DiffDocument& document;
    const DiffLayout& layout;
    const DiffOptions& options;
    HunkControls offered;
    const MarkSource& marks;
    const QString& searched;

private:
    void paintHeader(QPainter& painter, const DiffRow& row, const QRect& area) const;
    void paintHeading(QPainter& painter, const DiffRow& row, const QRect& area) const;
    void paintSide(QPainter& painter, int index, const QRect& area, bool oldSide) const;
    void paintCode(QPainter& painter, const DiffLine& line, const QRect& area) const;
    std::optional<FileMarks> marksOf(const DiffRow& row) const;
    bool isChosen(const DiffRow& row) const;
    const DiffHunk& hunkOf(const DiffRow& row) const;
    const DiffFile& fileOf(const DiffRow& row) const;
};

} // namespace paddock::ui
