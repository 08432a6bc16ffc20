#include "core/setup/homes/own_home.h"

#include "core/base/sys/files.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/files/tree/layer_copy.h"
#include "core/isolation/rootfs/cache_layers.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::homes {
namespace {

constexpr int ownHomeVersion = 1;
constexpr const char* ownHomeFile = "/home.json";

Json ownHomeJson(const OwnHome& home)
{
    const auto& layout = home.layout;
    Json stored{{"version", ownHomeVersion}, {"project_key", home.projectKey},
                {"home", layout.home},       {"named_home", layout.namedHome},
                {"kept", layout.kept},       {"set_up", layout.setUp},
                {"caches", layout.caches},   {"stand_ins", layout.standIns},
                {"parts", Json::array()},    {"logins", Json::array()}};
    for (const auto& part : layout.parts)
        stored["parts"].push_back({{"target", part.target}, {"name", part.name}, {"host", part.machine}});
    for (const auto& login : home.logins)
        stored["logins"].push_back({{"path", login.path}, {"keys", login.keys}, {"folder", login.isFolder}});
    return stored;
}

OwnHome ownHomeFrom(const Json& stored)
{
    OwnHome home;
    auto& layout = home.layout;
    stored.at("project_key").get_to(home.projectKey);
    stored.at("home").get_to(layout.home);
    stored.at("named_home").get_to(layout.namedHome);
    stored.at("kept").get_to(layout.kept);
    stored.at("set_up").get_to(layout.setUp);
    stored.at("caches").get_to(layout.caches);
    stored.at("stand_ins").get_to(layout.standIns);
    for (const Json& part : stored.at("parts"))
        layout.parts.push_back({part.at("target"), part.at("name"), part.at("host")});
    for (const Json& login : stored.at("logins"))
        home.logins.push_back({login.at("path"), login.at("keys"), login.at("folder")});
    return home;
}

} // namespace

Result<std::optional<OwnHome>> OwnHome::load(const std::string& folder)
{
    const std::string path = folder + ownHomeFile;
    if (!sys::exists(path))
        return std::optional<OwnHome>();
    const Json stored = text::decodeJson(TRY(sys::readFile(path))).value_or(Json());
    try {
        if (stored.at("version") != ownHomeVersion)
            return fail(Error::Code::Unsupported, path + " is from a later Paddock; use that one");
        OwnHome home = ownHomeFrom(stored);
        home.layout.own = folder;
        return std::optional(std::move(home));
    } catch (const Json::exception&) {
        return fail(Error::Code::State, path + " is damaged; start the sandbox to have it written again");
    }
}

Result<> OwnHome::save(const std::optional<OwnHome>& earlier)
{
    if (earlier) {
        for (const auto& part : earlier->layout.parts)
            if (std::ranges::count(layout.parts, part.name, &rootfs::HomePart::name) == 0)
                layout.parts.push_back(part);
        layout.caches.insert(earlier->layout.caches.begin(), earlier->layout.caches.end());
        layout.standIns.insert(earlier->layout.standIns.begin(), earlier->layout.standIns.end());
    }
    const Json stored = ownHomeJson(*this);
    if (earlier && ownHomeJson(*earlier) == stored)
        return {};
    return sys::replaceFile(layout.own + ownHomeFile, text::encodeJson(stored), 0600,
                            sys::Durability::Unsynced);
}

std::string OwnHome::shown(const std::string& path) const
{
    return sys::isWithin(path, layout.home) ? '~' + path.substr(layout.home.size()) : path;
}

std::string OwnHome::resolve(const std::string& typed) const
{
    const bool fromHome = typed == "~" || typed.starts_with("~/");
    std::string path = typed.starts_with('/') ? "/" : layout.home;
    for (const auto& name : text::split(fromHome ? typed.substr(1) : typed, '/'))
        if (name != ".")
            path = name == ".." ? sys::parentPath(path) : sys::joinPath(path, name);
    return sys::isWithin(path, layout.namedHome) ? layout.home + path.substr(layout.namedHome.size()) : path;
}

Result<> copyHome(const std::string& from, const std::string& to, tree::LockedFiles* locked)
{
    auto home = TRY(OwnHome::load(from));
    if (!home)
        return {};
    const auto copyFile = [&](const std::string& name) -> Result<> {
        if (!sys::exists(sys::joinPath(from, name)))
            return {};
        return sys::writeFileAt(AT_FDCWD, sys::joinPath(to, name),
                                TRY(sys::readFile(sys::joinPath(from, name))), 0600);
    };
    const auto copyFolder = [&](const std::string& name) -> Result<> {
        if (!sys::exists(sys::joinPath(from, name)))
            return {};
        TRY(sys::makeFolders(sys::parentPath(sys::joinPath(to, name))));
        TRY(tree::copyLayer(sys::joinPath(from, name), sys::joinPath(to, name), locked));
        return {};
    };
    // Before the files: a login that arrives meanwhile then looks like a change, and not like an old one.
    TRY(copyFile("logins.json"));
    TRY(copyFolder("offered"));
    const rootfs::HomeLayout source = home->layout;
    home->layout.own = to;
    for (const auto& part : source.parts) {
        TRY(copyFolder(part.name));
        if (!part.machine.empty())
            TRY(copyFile(sys::parentPath(part.name) + "/outline"));
        else if (sys::exists(source.workOf(part)))
            TRY(sys::makeFolders(home->layout.workOf(part)));
    }
    if (sys::exists(sys::joinPath(to, rootfs::cachesFolder)))
        TRY(copyFile(sys::joinPath(rootfs::cachesFolder, "stamp")));
    return home->save(std::nullopt);
}

} // namespace paddock::homes
