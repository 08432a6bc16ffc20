#include "ui/terminal/gifts.h"

#include <QBuffer>
#include <QFileInfo>
#include <QMimeData>
#include <QUrl>

namespace paddock::ui {
namespace {

constexpr qint64 largestGift = 10 << 20;
constexpr qsizetype mostGifts = 20;

std::unexpected<Error> refuseGift(const QString& name, const QString& cause)
{
    return fail(Error::Code::Invalid, (name + ": " + cause).toStdString());
}

} // namespace

Gifts Gifts::in(const QMimeData* data)
{
    Gifts gifts;
    if (!data)
        return gifts;
    for (const QUrl& url : data->urls())
        if (url.isLocalFile())
            gifts.files << url.toLocalFile();
    // Office programs offer a picture beside the text that was copied.
    if (gifts.files.isEmpty() && data->hasImage() && !data->hasFormat("text/plain"))
        gifts.image = data->imageData().value<QImage>();
    return gifts;
}

Result<std::vector<Gifts::File>> Gifts::read() const
{
    if (files.size() > mostGifts)
        return fail(Error::Code::Limit,
                    QObject::tr("At most 20 files can be handed in at once").toStdString());
    const QString tooLarge = QObject::tr("it is larger than 10 MB; mount its folder in the policy instead");
    std::vector<File> read;
    for (const QString& path : files) {
        const QFileInfo info(path);
        QFile file(path);
        if (!info.isFile())
            return refuseGift(info.fileName(), QObject::tr("only files can be handed in"));
        if (!file.open(QIODevice::ReadOnly))
            return refuseGift(info.fileName(), file.errorString());
        const QByteArray bytes = file.read(largestGift + 1);
        if (bytes.size() > largestGift)
            return refuseGift(info.fileName(), tooLarge);
        read.push_back({info.fileName(), QString::fromLatin1(bytes.toBase64())});
    }
    if (!image.isNull()) {
        QBuffer png;
        if (!image.save(&png, "PNG") || png.size() > largestGift)
            return refuseGift(QObject::tr("The image"), tooLarge);
        read.push_back({"image.png", QString::fromLatin1(png.data().toBase64())});
    }
    return read;
}

} // namespace paddock::ui
