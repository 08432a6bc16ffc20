// Decodes the images that a sandbox wrote, for the window. See docs/internals/workers.md.
#include "core/base/confined/picture.h"
#include "core/base/serving/serve.h"

#include <QBuffer>
#include <QImageReader>
#include <array>
#include <cstring>

namespace {

using paddock::jobs::DecodePicture;

/// The bytes choose only among a few decoders, and not among all that are installed.
constexpr std::array<std::pair<std::string_view, const char*>, 5> formats{
    {{"\x89PNG", "png"}, {"\xff\xd8\xff", "jpeg"}, {"GIF8", "gif"}, {"RIFF", "webp"}, {"BM", "bmp"}}};

QImage readImage(const std::string& bytes, const char* format)
{
    QBuffer buffer;
    buffer.setData(bytes.data(), static_cast<qsizetype>(bytes.size()));
    QImageReader reader(&buffer, format);
    reader.setAutoDetectImageFormat(false);
    const QSize size = reader.size();
    const bool fits = std::uint64_t{1} * size.width() * size.height() <= DecodePicture::mostPixels;
    return size.isValid() && fits ? reader.read() : QImage();
}

/// Not convertToFormat(), which would wait for threads that cannot start here.
std::string pixelsOf(const QImage& image)
{
    std::string pixels(sizeof(QRgb) * image.width() * image.height(), '\0');
    if (image.format() == QImage::Format_ARGB32 || image.format() == QImage::Format_RGB32) {
        std::memcpy(pixels.data(), image.constBits(), pixels.size());
        return pixels;
    }
    char* next = pixels.data();
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x, next += sizeof(QRgb)) {
            const QRgb pixel = image.pixel(x, y);
            std::memcpy(next, &pixel, sizeof pixel);
        }
    }
    return pixels;
}

DecodePicture::Reply decode(const DecodePicture& job)
{
    for (const auto& [signature, format] : formats)
        if (const auto image = job.bytes.starts_with(signature) ? readImage(job.bytes, format) : QImage();
            !image.isNull())
            return DecodePicture::Picture{static_cast<std::uint32_t>(image.width()),
                                          static_cast<std::uint32_t>(image.height()), pixelsOf(image)};
    return std::nullopt;
}

} // namespace

int main()
{
    // Loads each decoder's plugin, while files can still be opened.
    for (const auto& [signature, format] : formats)
        readImage({}, format);
    paddock::confined::serve({paddock::confined::handler(decode)});
}
