#pragma once

#include "core/base/sys/result.h"

#include <QImage>
#include <QStringList>

class QMimeData;

namespace paddock::ui {

/// A file, or else an image.
struct DroppedFile {
    QString name;
    QString path;
    QImage image;

    /// Blocks.
    Result<std::string> read() const;
};

/// What the user dropped or pasted, when it is not text. A sandbox has neither the display nor the host's
/// files, so it gets copies.
struct DroppedFiles {
    QStringList files;
    QImage image;

    static DroppedFiles in(const QMimeData* data);
    bool isEmpty() const { return files.isEmpty() && image.isNull(); }

    /// Blocks. A folder, or a file that is unreadable or past the limit, is an error that names it.
    Result<std::vector<DroppedFile>> checked() const;
};

} // namespace paddock::ui
