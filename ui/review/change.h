#pragma once

#include <QJsonObject>
#include <QStringList>

namespace paddock::ui {

/// A change of the API (docs/api-review.md). Paths are as the API has them; sentences are safe to show.
struct Change {
    static Change from(const QJsonObject& object);

    /// "A", "M", "D" or "R".
    QString letter() const;
    /// What the diff does not show: a rename, a mode, a change of type. May be empty.
    QString particulars() const;
    bool isImage() const;
    bool operator==(const Change&) const = default;

    QString path;
    QString oldPath;
    QString status;
    QString version;
    QString oldMode;
    QString newMode;
    qint64 oldSize = 0;
    qint64 newSize = 0;
    int added = 0;
    int removed = 0;
    QString summary;
    QStringList flags;
    bool ignored = false;
    qint64 files = 1;
    bool selected = false;
    bool conflict = false;
    QStringList hunks;
};

} // namespace paddock::ui
