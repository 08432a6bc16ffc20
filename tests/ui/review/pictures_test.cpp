#include "core/base/sys/files.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"
#include "ui/review/image_pair.h"

#include <QBuffer>

namespace paddock::ui {

TEST(Pictures, EachFormatComesBackFromTheWorkerAsItWas)
{
    // Large enough that Qt would convert it on several threads.
    QImage drawn(1001, 700, QImage::Format_ARGB32);
    for (int y = 0; y < drawn.height(); ++y)
        for (int x = 0; x < drawn.width(); ++x)
            drawn.setPixel(x, y, qRgba(x / 4, y / 3, 90, 255 - x / 5));
    for (const char* type : {"png", "jpeg", "bmp"}) {
        for (const auto format : {QImage::Format_ARGB32, QImage::Format_RGB32, QImage::Format_Indexed8,
                                  QImage::Format_Mono, QImage::Format_Grayscale8, QImage::Format_RGBA64}) {
            QBuffer file;
            ASSERT_TRUE(drawn.convertToFormat(format).save(&file, type));
            EXPECT_TRUE(test::must(ImagePair::decode(file.data().toStdString())) ==
                        QImage::fromData(file.data()).convertToFormat(QImage::Format_ARGB32))
                << type << ' ' << format;
        }
    }
    const auto gif = QByteArray::fromBase64("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=");
    EXPECT_EQ(test::must(ImagePair::decode(gif.toStdString())).pixel(0, 0), qRgb(255, 0, 0));
}

TEST(Pictures, NoneIsMadeOfADrawingOrOfTooManyPixels)
{
    const auto blank = [](int height) {
        QImage image(8000, height, QImage::Format_Mono);
        image.fill(0);
        QBuffer file;
        image.save(&file, "png");
        return file.data().toStdString();
    };
    EXPECT_EQ(test::must(ImagePair::decode(blank(4000))).size(), QSize(8000, 4000));
    for (const std::string& bytes :
         {blank(4001), blank(10).substr(0, 40), std::string(),
          std::string(R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)")})
        EXPECT_TRUE(test::must(ImagePair::decode(bytes)).isNull());
}

TEST(Pictures, TheWindowImportsNoDecoder)
{
    const auto imports = [](const char* name, const char* symbol) {
        return test::must(sys::readFile(test::program(name), 1 << 30)).contains(symbol);
    };
    EXPECT_TRUE(imports("paddock-pictures", "_ZN12QImageReader4read"));
    for (const char* symbol : {"_ZN12QImageReader4read", "_ZN6QImage8fromData", "_ZN6QImage12loadFromData",
                               "_ZN7QPixmap12loadFromData"})
        EXPECT_FALSE(imports("paddock-gui", symbol)) << symbol;
}

} // namespace paddock::ui
