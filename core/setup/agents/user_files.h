#pragma once

#include "core/base/sys/caller.h"
#include "core/setup/agents/key_finder.h"
#include "core/setup/agents/routing.h"

#include <nlohmann/json.hpp>

/// What a profile takes from the user's own set-up of an agent. It reads the machine's files, and blocks.
namespace paddock::agents {

struct Owner {
    sys::Caller caller;
    std::string project;
    /// Paddock's own folders, from which nothing is taken.
    Words closed;
    /// What the sandbox has in place of each key that it has, by variable.
    std::map<std::string, std::string> keys;
    Routing routing;
};

/// Something of the user's that the sandbox does not get. Neither part ever holds a key.
struct LeftOut {
    std::string what;
    std::string why;
    bool isLogin = false;
};

/// Paths are absolute. A target is where the sandbox sees it.
struct UserFiles {
    struct File {
        std::string target;
        std::string source;
        std::string stamp; ///< Changes when the source does.
        bool executable = false;
    };
    struct Settings {
        Json offered = Json::object(); ///< The sandbox may change these,
        Json forced = Json::object();  ///< but not these, past its next start.
    };

    std::vector<File> files; ///< Not yet searched for keys; see contentOf().
    std::map<std::string, Settings> settings;
    std::map<std::string, std::string> ownFiles;
    Words carried; ///< The user's files and folders that contribute, as they are shown.
    std::vector<LeftOut> leftOut;
};

UserFiles gather(const Profile& profile, const Owner& owner);
/// The error's message says why the file stays out.
Result<std::string> contentOf(const UserFiles::File& file, const KeyFinder& keys);
/// For one of a profile's [files]: fills in "{var:NAME}" and "{var:NAME:-default}", escaped as in JSON.
std::string withVariables(std::string content, const sys::Environment& variables);
/// With "~" for the home.
std::string shortPath(const std::string& path, const sys::Caller& caller);

} // namespace paddock::agents
