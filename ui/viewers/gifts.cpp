#include "ui/viewers/gifts.h"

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

std::unexpected<Error> refuseLargeGift(const QString& name)
{
    return refuseGift(name, QObject::tr("it is larger than 10 MB; mount its folder in the policy instead"));
}

} // namespace

Result<QString> Gift::readAsBase64() const
{
    QByteArray bytes;
    if (image.isNull()) {
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly))
            return refuseGift(name, file.errorString());
        bytes = file.read(largestGift + 1);
    } else if (QBuffer png(&bytes); !image.save(&png, "PNG")) {
        return refuseGift(name, QObject::tr("it cannot be saved as a PNG"));
    }
    if (bytes.size() > largestGift)
        return refuseLargeGift(name);
    return QString::fromLatin1(bytes.toBase64());
}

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

Result<std::vector<Gift>> Gifts::checked() const
{
    if (files.size() > mostGifts)
        return fail(Error::Code::Limit,
                    QObject::tr("At most 20 files can be handed in at once").toStdString());
    std::vector<Gift> each;
    for (const QString& path : files) {
        const QFileInfo info(path);
        if (!info.isFile())
            return refuseGift(info.fileName(), QObject::tr("only files can be handed in"));
        if (!info.isReadable())
            return refuseGift(info.fileName(), QObject::tr("you have no permission to read it"));
        if (info.size() > largestGift)
            return refuseLargeGift(info.fileName());
        each.push_back({info.fileName(), path, {}});
    }
    if (!image.isNull())
        each.push_back({"image.png", {}, image});
    return each;
}

} // namespace paddock::ui
