#include "app/unpack/formats.h"

#include "app/unpack/unpacker.h"
#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <linux/openat2.h>
#include <nlohmann/json.hpp>

namespace paddock::unpack {
namespace {

using Json = nlohmann::json;

#ifdef __aarch64__
constexpr const char* architecture = "arm64";
#else
constexpr const char* architecture = "amd64";
#endif
constexpr std::size_t mostLayers = 128;
constexpr std::string_view layoutBlobs = "blobs/sha256/";

Result<Blob> blobNamed(const std::string& digest, std::string_view prefix)
{
    if (digest.size() != 71 || !digest.starts_with("sha256:") ||
        digest.find_first_not_of("0123456789abcdef", 7) != std::string::npos)
        return fail(Error::Code::Invalid, "it names the part " + text::visible(digest.substr(0, 100)) +
                                              ", which is no SHA-256 digest");
    return Blob{std::string(prefix) + digest.substr(7), digest};
}

Result<std::string> readPart(int folder, const std::string& path)
{
    auto bytes = sys::readAll(TRY(openPart(folder, path)).get(), 4 << 20);
    if (!bytes && bytes.error().code() == Error::Code::Limit)
        return fail(Error::Code::Limit, "its " + text::visible(path) + " is larger than 4 MB");
    return bytes;
}

Result<Json> readJson(int folder, const Blob& blob)
{
    const auto bytes = TRY(readPart(folder, blob.path));
    if (!blob.digest.empty() && "sha256:" + digest::sha256(bytes) != blob.digest)
        return wrongDigest(blob.digest);
    // Copying a value recurses, so what lies deeper than any of these files goes is dropped.
    return Json::parse(bytes, [](int depth, Json::parse_event_t, const Json&) { return depth < 16; });
}

Result<Image> imageOfConfig(const Json& config, const Blob& blob, std::size_t layers)
{
    if (layers > mostLayers)
        return fail(Error::Code::Limit, "it has more than 128 layers");
    if (const auto made = config.value("architecture", architecture); made != architecture)
        return fail(Error::Code::Unsupported,
                    "it is made for " + text::visible(made) + "; use one for " + architecture);
    Image image{.id = blob.digest.substr(7), .digest = blob.digest};
    if (const Json::json_pointer variables("/config/Env");
        config.contains(variables) && !config[variables].is_null())
        image.environment = config[variables].get<std::vector<std::string>>();
    return image;
}

Result<Image> imageOfManifest(int folder, const Json& manifest, std::string_view prefix)
{
    const Blob blob = TRY(blobNamed(manifest.at("config").at("digest"), prefix));
    auto image = TRY(imageOfConfig(TRY(readJson(folder, blob)), blob, manifest.at("layers").size()));
    for (const Json& layer : manifest.at("layers"))
        image.layers.push_back(TRY(blobNamed(layer.at("digest"), prefix)));
    return image;
}

bool fitsThisMachine(const Json& entry)
{
    const Json platform = entry.value("platform", Json::object());
    return platform.value("architecture", architecture) == architecture &&
           platform.value("os", "linux") == "linux";
}

/// The digest of the one entry of an index that is meant.
Result<std::string> chooseEntry(const Json& index, const Wanted& wanted)
{
    std::vector<std::string> digests;
    std::vector<std::string> tags;
    for (const Json& entry : index.at("manifests")) {
        const auto tag =
            entry.value("annotations", Json::object()).value("org.opencontainers.image.ref.name", "");
        const std::string digest = entry.at("digest");
        tags.push_back(text::visible(tag.empty() ? digest : tag + " (" + digest + ")"));
        if (fitsThisMachine(entry) && (wanted.tag.empty() || tag == wanted.tag) &&
            (wanted.digest.empty() || digest == wanted.digest) && (digests.empty() || digests[0] != digest))
            digests.push_back(digest);
    }
    if (digests.size() == 1)
        return digests[0];
    tags.resize(std::min<std::size_t>(tags.size(), 10));
    return fail(Error::Code::Invalid,
                (digests.empty() ? "it has no image with that tag or digest for this machine"
                                 : "it has several images, so add \":TAG\"") +
                    ("; it has: " + text::join(tags, ", ")));
}

Result<Json> chooseSaved(const Json& images, const std::string& tag)
{
    for (const Json& image : images) {
        if (tag.empty() && images.size() == 1)
            return image;
        for (const Json& known : image.value("RepoTags", Json::array()))
            if (known == tag || known.get<std::string>().ends_with('/' + tag))
                return image;
    }
    return fail(Error::Code::Invalid,
                "it does not have exactly one such image; add the \":NAME:TAG\" that it was saved under");
}

} // namespace

Result<sys::UniqueFd> openPart(int folder, const std::string& path)
{
    auto handle = sys::openResolved(folder, path, O_PATH, RESOLVE_BENEATH);
    while (!handle && handle.error().errnum() == EAGAIN)
        handle = sys::openResolved(folder, path, O_PATH, RESOLVE_BENEATH);
    if (!handle || !S_ISREG(TRY(sys::statAt(handle->get())).st_mode))
        return fail(Error::Code::Invalid,
                    "it lacks the file " + text::visible(path) + "; make or fetch the image again");
    return sys::openAt(AT_FDCWD, sys::fdPath(handle->get()), O_RDONLY);
}

Result<Image> readLayout(int folder, const Wanted& wanted)
{
    const auto digest = TRY(chooseEntry(TRY(readJson(folder, {"index.json"})), wanted));
    Json manifest = TRY(readJson(folder, TRY(blobNamed(digest, layoutBlobs))));
    if (manifest.contains("manifests"))
        manifest = TRY(readJson(folder, TRY(blobNamed(TRY(chooseEntry(manifest, {})), layoutBlobs))));
    auto image = TRY(imageOfManifest(folder, manifest, layoutBlobs));
    image.digest = digest;
    return image;
}

Result<Image> readSaved(int folder, const Wanted& wanted)
{
    const Json saved = TRY(chooseSaved(TRY(readJson(folder, {"manifest.json"})), wanted.tag));
    const std::string path = saved.at("Config");
    const std::string name = sys::baseName(path);
    Blob blob = TRY(blobNamed("sha256:" + name.substr(name.starts_with("sha256:") ? 7 : 0, 64), ""));
    blob.path = path;
    if (!wanted.digest.empty() && wanted.digest != blob.digest)
        return fail(Error::Code::Invalid,
                    "its digest is " + blob.digest + ", not the one that it is pinned to");
    const Json config = TRY(readJson(folder, blob));
    auto image = TRY(imageOfConfig(config, blob, saved.at("Layers").size()));
    // Only the configuration is pinned, so each layer is held to what that says of its content.
    const Json& contents = config.at("rootfs").at("diff_ids");
    if (contents.size() != saved.at("Layers").size())
        return fail(Error::Code::Invalid, "its list of layers does not match its configuration");
    for (const Json& layer : saved.at("Layers")) {
        Blob content = TRY(blobNamed(contents.at(image.layers.size()), ""));
        content.path = layer;
        image.layers.push_back(std::move(content));
    }
    image.digestsAreOfContent = true;
    return image;
}

Result<Image> readPulled(int folder)
{
    const Blob blob{"manifest.json", "sha256:" + digest::sha256(TRY(readPart(folder, "manifest.json")))};
    auto image = TRY(imageOfManifest(folder, TRY(readJson(folder, blob)), ""));
    image.digest = blob.digest;
    return image;
}

} // namespace paddock::unpack
