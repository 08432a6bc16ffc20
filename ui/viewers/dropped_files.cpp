#include "ui/viewers/dropped_files.h"

#include <QBuffer>
#include <QFileInfo>
#include <QMimeData>
#include <QUrl>

namespace paddock::ui {
namespace {

constexpr qint64 largestDroppedFile = 10 << 20;
constexpr qsizetype mostDroppedFiles = 20;

std::unexpected<Error> refuseDroppedFile(const QString& name, const QString& cause)
{
    return fail(Error::Code::Invalid, (name + ": " + cause).toStdString());
}

std::unexpected<Error> refuseLargeDroppedFile(const QString& name)
{
    return refuseDroppedFile(name,
                             QObject::tr("it is larger than 10 MB; mount its folder in the policy instead"));
}

} // namespace

Result<std::string> DroppedFile::read() const
{
    QByteArray bytes;
    if (image.isNull()) {
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly))
            return refuseDroppedFile(name, file.errorString());
        bytes = file.read(largestDroppedFile + 1);
    } else if (QBuffer png(&bytes); !image.save(&png, "PNG")) {
        return refuseDroppedFile(name, QObject::tr("it cannot be saved as a PNG"));
    }
    if (bytes.size() > largestDroppedFile)
        return refuseLargeDroppedFile(name);
    return bytes.toStdString();
}

DroppedFiles DroppedFiles::in(const QMimeData* data)
{
    DroppedFiles droppedFiles;
    if (!data)
        return droppedFiles;
    for (const QUrl& url : data->urls())
        if (url.isLocalFile())
            droppedFiles.files << url.toLocalFile();
    // Office programs offer a picture beside the text that was copied.
    if (droppedFiles.files.isEmpty() && data->hasImage() && !data->hasFormat("text/plain"))
        droppedFiles.image = data->imageData().value<QImage>();
    return droppedFiles;
}

Result<std::vector<DroppedFile>> DroppedFiles::checked() const
{
    if (files.size() > mostDroppedFiles)
        return fail(Error::Code::Limit,
                    QObject::tr("At most 20 files can be handed in at once").toStdString());
    std::vector<DroppedFile> each;
    for (const QString& path : files) {
        const QFileInfo info(path);
        if (!info.isFile())
            return refuseDroppedFile(info.fileName(), QObject::tr("only files can be handed in"));
        if (!info.isReadable())
            return refuseDroppedFile(info.fileName(), QObject::tr("you have no permission to read it"));
        if (info.size() > largestDroppedFile)
            return refuseLargeDroppedFile(info.fileName());
        each.push_back({info.fileName(), path, {}});
    }
    if (!image.isNull())
        each.push_back({"image.png", {}, image});
    return each;
}

} // namespace paddock::ui
