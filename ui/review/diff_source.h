#pragma once

#include "core/api/types/compare.h"
#include "core/base/sys/result.h"
#include "ui/review/change.h"

#include <QImage>
#include <functional>
#include <memory>

class QObject;

namespace paddock::ui {

class Api;
struct DiffDocument;

/// One change, read and ready to show.
struct FileDiff {
    Change asked; ///< What the list said when the reading began.
    Change change;
    std::shared_ptr<const DiffDocument> document; ///< Null after an error.
    QImage before;
    QImage after;
    QString error;
    /// The version of the file's unexported change that ends in this content, or empty.
    QString unexportedVersion;
};

/// Where changes are read from: a review, or the comparison of two points.
struct DiffSource {
    using Done = std::function<void(const FileDiff&)>;

    /// `done` runs later on the GUI thread, unless `context` has gone.
    void read(const Change& asked, bool withPictures, QObject* context, Done done) const;
    /// Only the change and its hunks.
    void readHunks(const QString& path, QObject* context,
                   std::function<void(Result<api::Change>)> done) const;

    Api* client = nullptr;
    api::Points points; ///< Of a review, only the sandbox counts.
    bool isReview = false;
    std::string work;
    /// For a comparison, the review's changes, if FileDiff::unexportedVersion is wanted.
    std::shared_ptr<const ChangeList> unexported;
};

} // namespace paddock::ui
