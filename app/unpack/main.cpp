// Unpacks an image for the daemon: paddock-unpack layout|archive|pulled SOURCE TAG DIGEST FOLDER.
// The root goes into FOLDER/root. Standard output gets one JSON object: the image, or {error, message}.

#include "app/unpack/formats.h"
#include "app/unpack/unpacker.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <clocale>
#include <iostream>
#include <nlohmann/json.hpp>

namespace paddock::unpack {
namespace {

Result<sys::UniqueFd> newFolder(const std::string& path)
{
    TRY(sys::makeFolders(path, 0755));
    return sys::openFolder(path);
}

Result<sys::UniqueFd> openSaved(const std::string& file, const std::string& parts)
{
    const auto handle = TRY(sys::openAt(AT_FDCWD, file, O_PATH));
    if (!S_ISREG(TRY(sys::statAt(handle.get())).st_mode))
        return fail(Error::Code::Invalid, "it is not a file; for a layout folder write \"oci:\"");
    const auto archive = TRY(sys::openAt(AT_FDCWD, sys::fdPath(handle.get()), O_RDONLY));
    TRY(Unpacker(TRY(newFolder(parts))).apply(archive.get(), ""));
    return sys::openFolder(parts);
}

Result<Image> unpackImage(const std::string& form, const std::string& source, const Wanted& wanted,
                          const std::string& folder)
{
    const auto parts =
        TRY(form == "archive" ? openSaved(source, folder + "/parts") : sys::openFolder(source));
    auto image = TRY(form == "archive"  ? readSaved(parts.get(), wanted)
                     : form == "layout" ? readLayout(parts.get(), wanted)
                                        : readPulled(parts.get()));
    Unpacker unpacker(TRY(newFolder(folder + "/root")));
    for (const Blob& layer : image.layers)
        TRY(unpacker.apply(TRY(openPart(parts.get(), layer.path)).get(), layer.digest,
                           image.digestsAreOfContent));
    TRY(sys::removeTree(folder + "/parts"));
    return image;
}

nlohmann::json outcomeOf(const std::vector<std::string>& arguments)
{
    try {
        const auto image = unpackImage(arguments.at(0), arguments.at(1), {arguments.at(2), arguments.at(3)},
                                       arguments.at(4));
        if (!image)
            return {{"error", codeName(image.error().code())},
                    {"message", text::toWire(image.error().message())}};
        return {{"id", image->id}, {"digest", image->digest}, {"environment", image->environment}};
    } catch (const nlohmann::json::exception& error) {
        return {{"error", "invalid"},
                {"message", "its index, manifest or configuration is damaged (" +
                                text::visible(std::string(error.what()).substr(0, 200)) + ")"}};
    }
}

} // namespace
} // namespace paddock::unpack

int main(int argc, char** argv)
{
    if (argc != 6) {
        std::cerr << "paddock-unpack is started by paddockd\n";
        return 2;
    }
    // libarchive converts names to the locale's encoding.
    (void)std::setlocale(LC_CTYPE, "C.UTF-8");
    ::umask(0);
    try {
        std::cout << paddock::unpack::outcomeOf({argv + 1, argv + argc}) << '\n';
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
