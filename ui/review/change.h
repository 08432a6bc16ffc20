#pragma once

#include "core/api/types/change.h"

#include <QHash>
#include <QStringList>
#include <functional>
#include <memory>

namespace paddock::ui {

/// What a change to a lock file does.
struct Dependencies {
    QList<api::DependencyChange> changes;
    QString note;
    bool explainAllLines = false;

    bool isEmpty() const { return changes.isEmpty() && note.isEmpty(); }
    bool operator==(const Dependencies&) const = default;
};

/// A change as Qt's models need it. Paths, versions and ids are keys from wireOf(); sentences are safe to
/// show.
struct Change {
    static Change from(const api::Change& change);

    /// "A", "M", "D" or "R".
    QString letter() const;
    /// What the diff does not show: a rename, a mode, a change of type. May be empty.
    QString particulars() const;
    /// A conflict, and then the flags.
    QStringList warnings() const;
    bool isImage() const;
    bool operator==(const Change&) const = default;

    QString path;
    QString oldPath;
    api::ChangeStatus status = api::ChangeStatus::Modified;
    QString version;
    QString newVersion;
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
    Dependencies dependencies;
};

/// Changes sorted by path. A list never changes, so threads share it.
struct ChangeList {
    static std::shared_ptr<const ChangeList> of(std::vector<Change> changes);
    /// The work of making one, for another thread. Compared changes have no version and no flags: they get
    /// `version`, and the flags that their files have in `flagged`.
    static std::function<std::shared_ptr<const ChangeList>()>
    maker(std::vector<api::Change> changes, const QString& version = {},
          std::shared_ptr<const ChangeList> flagged = {});

    const Change* find(const QString& path) const;

    std::vector<Change> changes;
    QHash<QString, int> indexes;
};

} // namespace paddock::ui
