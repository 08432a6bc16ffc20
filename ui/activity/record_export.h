#pragma once

#include "core/api/types/record.h"
#include "ui/client/api.h"

namespace paddock::ui {

/// Gets a piece of an export, and calls `goOn` once it wants the next.
using OnPiece = std::function<void(const QByteArray& piece, std::function<void()> goOn)>;

/// Calls `audit.export` piece by piece, and then `done`. It ends silently if `context` is destroyed.
void fetchExport(Api& api, const api::AuditExport& params, QObject* context, const OnPiece& onPiece,
                 const std::function<void(const Result<>&)>& done);

/// Writes an export to a file, which is replaced only once all of it is there.
void saveExport(Api& api, const api::AuditExport& params, const QString& path, QObject* context,
                const std::function<void(const Result<>&)>& done);

} // namespace paddock::ui
