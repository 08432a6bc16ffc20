#pragma once

#include "ui/review/change.h"

#include <QCoreApplication>
#include <QSet>

namespace paddock::ui {

/// Changes as rows: flagged files first, then a tree of folders, then what the project ignores. The rows are
/// flat, with a depth, so that thousands of them can be replaced at once while an agent works. Any thread may
/// make one.
struct Outline {
    Q_DECLARE_TR_FUNCTIONS(Outline)
public:
    struct Row {
        enum Kind { Section, Folder, File, Note };
        Kind kind;
        /// A file's path; for the others, something that no path can be.
        QString key;
        QString label;
        int depth = 0;
        /// Of the files that the row stands for.
        QStringList paths;
        /// A second line.
        QString warning;
    };
    struct Source {
        std::shared_ptr<const ChangeList> list;
        QStringList notes;
        QString filter;
        QSet<QString> folded; ///< The keys of folders.
    };
    /// The key of the section whose label is left to the model.
    static constexpr const char* changesKey = "/changes";

    static std::shared_ptr<const Outline> of(const Source& source);
    bool hasShapeOf(const Outline& other) const;

    std::vector<Row> rows;
    QHash<QString, int> rowByKey;
    /// The files that pass the filter, also those in folded folders.
    QStringList order;
    int unignored = 0; ///< Whatever the filter.

private:
    void addFile(const Source& source, const QString& path, qsizetype prefix, int depth);
    void addTree(const Source& source, const QStringList& paths, qsizetype prefix, int depth, bool visible);
};

} // namespace paddock::ui
