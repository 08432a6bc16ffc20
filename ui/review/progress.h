#pragma once

#include "core/api/types/comments.h"
#include "ui/viewers/diff_document.h"

#include <QHash>
#include <QSet>

namespace paddock::ui {

/// How far the user has got with the review of one sandbox. The daemon knows nothing of it: the window
/// keeps it in a file.
struct Progress {
    struct Marks {
        std::optional<bool> chosen;
        /// If there are any, only these are chosen, whatever hunks come later.
        QSet<QString> hunks;
        /// Versions.
        QString seen;
        QString viewed;
        /// The `newVersion` of the one that was seen, which outlasts an export, an undo and a new
        /// destination.
        QString seenContent;
        /// Those that were exported or discarded from, which an undo brings back.
        QSet<QString> handled;
    };
    /// As earlier windows kept one. It stays in the file until the daemon has taken it.
    struct Comment {
        QString path;
        /// The last of the lines that it is about.
        DiffLine line;
        int firstNumber = 0;
        QString quote;
        QString text;

        api::CommentAdd asAddition() const;
        bool operator==(const Comment& other) const
        {
            return path == other.path && line.oldNumber == other.line.oldNumber &&
                   line.newNumber == other.line.newNumber && text == other.text;
        }
    };

    /// `identity` tells a sandbox from an earlier one of its name. A file that is missing, unreadable
    /// or about another sandbox gives no progress.
    static Progress load(const QString& file, const QString& identity);
    bool save(const QString& file, const QString& identity) const;

    /// By path.
    QHash<QString, Marks> marks;
    QList<Comment> comments;
    QString testCommand;
};

} // namespace paddock::ui
