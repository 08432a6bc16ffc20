#include "core/policy/model/image_name.h"

#include "core/policy/model/key_readers.h"
#include "core/policy/model/paths.h"

#include <algorithm>

namespace paddock::policy {
namespace {

Result<ImageName> nameOnDisk(ImageName name, std::string_view rest)
{
    if (const auto colon = rest.find(':'); colon != std::string_view::npos) {
        name.tag = rest.substr(colon + 1);
        rest = rest.substr(0, colon);
    }
    name.place = TRY(normalPath(rest));
    return name;
}

bool fitsInImageName(unsigned char letter)
{
    return std::isalnum(letter) != 0 || std::string_view("._-/:").contains(static_cast<char>(letter));
}

} // namespace

bool isHexOfLength(std::string_view text, std::size_t length)
{
    return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string ImageName::text() const
{
    const char* prefix = kind == Kind::Layout    ? "oci:"
                         : kind == Kind::Archive ? "docker-archive:"
                                                 : "docker://";
    return prefix + place + (tag.empty() ? "" : ":" + tag) + (digest.empty() ? "" : "@" + digest);
}

Result<ImageName> parseImageName(std::string_view written)
{
    ImageName name;
    std::string_view rest = written;
    if (const auto at = rest.rfind("@sha256:"); at != std::string_view::npos) {
        name.digest = rest.substr(at + 1);
        rest = rest.substr(0, at);
        if (!isHexOfLength(name.digest.substr(7), 64))
            return refuse("a digest is \"sha256:\" and 64 lower-case hexadecimal digits");
    }
    for (const auto& [prefix, kind] : {std::pair{std::string_view("oci:"), ImageName::Kind::Layout},
                                       {"docker-archive:", ImageName::Kind::Archive}}) {
        name.kind = kind;
        if (rest.starts_with(prefix))
            return nameOnDisk(name, rest.substr(prefix.size()));
    }
    name.kind = ImageName::Kind::Registry;
    if (rest.starts_with("docker://"))
        rest.remove_prefix(9);
    if (const auto colon = rest.rfind(':');
        colon != std::string_view::npos && !rest.substr(colon).contains('/')) {
        name.tag = rest.substr(colon + 1);
        rest = rest.substr(0, colon);
    }
    name.place = rest;
    if (rest.empty() || std::isalnum(static_cast<unsigned char>(rest[0])) == 0 || rest.contains(":/") ||
        rest.contains(":.") || !std::ranges::all_of(name.place + name.tag, fitsInImageName))
        return refuse(inQuotes(written) + " names no image; write \"oci:./folder\", "
                                          "\"docker-archive:./file.tar\" or \"docker://host/name:tag\"");
    return name;
}

} // namespace paddock::policy
