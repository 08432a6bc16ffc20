#pragma once

#include "core/api/types/change.h"

#include <QStringList>

namespace paddock::ui {

/// A change as Qt's models need it. Paths, versions and ids are keys from wireOf(); sentences are safe to
/// show.
struct Change {
    static Change from(const api::Change& change);

    /// "A", "M", "D" or "R".
    QString letter() const;
    /// What the diff does not show: a rename, a mode, a change of type. May be empty.
    QString particulars() const;
    bool isImage() const;
    bool operator==(const Change&) const = default;

    QString path;
    QString oldPath;
    api::ChangeStatus status = api::ChangeStatus::Modified;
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
