#include "ui/activity/record_export.h"

#include "ui/kit/background.h"

#include <QSaveFile>

namespace paddock::ui {

void fetchExport(Api& api, const api::AuditExport& params, QObject* context, const OnPiece& onPiece,
                 const std::function<void(const Result<>&)>& done)
{
    api.call(params, context, [=, &api](const Result<api::AuditExport::Reply>& reply) {
        if (!reply)
            return done(fail(reply.error()));
        api::AuditExport next = params;
        next.after = reply->next.value_or(0);
        next.session = reply->session;
        onPiece(QByteArray::fromStdString(reply->data.data), [=, &api, last = !reply->next] {
            if (last)
                done({});
            else
                fetchExport(api, next, context, onPiece, done);
        });
    });
}

void saveExport(Api& api, const api::AuditExport& params, const QString& path, QObject* context,
                const std::function<void(const Result<>&)>& done)
{
    // One thread at a time uses it. After a failed write, commit() fails too.
    const auto file = std::make_shared<QSaveFile>(path);
    const auto write = [file, context](const QByteArray& piece, std::function<void()> goOn) {
        inBackground(
            context,
            [file, piece] {
                if (!file->isOpen() && file->open(QIODevice::WriteOnly))
                    file->setPermissions(QFile::ReadOwner | QFile::WriteOwner);
                return file->isOpen() && file->write(piece) == piece.size();
            },
            [goOn = std::move(goOn)](bool) { goOn(); });
    };
    fetchExport(api, params, context, write, [=](const Result<>& fetched) {
        if (!fetched)
            return done(fetched);
        inBackground(
            context, [file] { return file->isOpen() && file->commit(); },
            [=](bool saved) {
                done(saved ? Result<>()
                           : fail(Error::Code::System,
                                  ("writing " + path + ": " + file->errorString()).toStdString()));
            });
    });
}

} // namespace paddock::ui
