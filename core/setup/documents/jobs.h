#pragma once

#include "core/base/confined/worker.h"

/// What paddock-worker does with agents' settings and logins. core/setup/parsers has the other side.
/// A file's `path` gives its format.
namespace paddock::jobs {

/// Brings the user's settings into a sandbox's file. The other three texts are JSON.
struct SyncSettings {
    static constexpr std::string_view name = "sync-settings";
    std::string path;
    std::optional<std::string> content;
    std::string offeredBefore, offered, forced;
    struct Reply {
        bool wasReadable = false;
        std::optional<std::string> content; ///< Empty if it can stay as it is.
    };
    bool admits(const Reply& /*reply*/) const { return true; }
};

/// The first setting that an agents::ProjectRule refuses.
struct FindRefused {
    static constexpr std::string_view name = "find-refused";
    std::string path, content;
    std::vector<std::string> refuse, allow;
    static constexpr std::size_t longestSetting = 100;
    struct Reply {
        std::string setting;    ///< Empty if there is none.
        bool hasEscape = false; ///< One that could spell any setting.
    };
    bool admits(const Reply& reply) const { return reply.setting.size() <= longestSetting; }
};

/// Which part of a JSON, TOML or environment file is a login: see homes::Login.
struct LoginPart {
    std::string path;
    std::vector<std::string> keys;
};

/// The login goes to other sandboxes, so it is proved to hold no sentence.
struct TakeLogin {
    static constexpr std::string_view name = "take-login";
    LoginPart part;
    std::string content;
    struct Reply {
        std::optional<std::string> login; ///< "" if there is none, and nothing if the file cannot be read.
        bool isAll = false;               ///< The file holds nothing else.
    };
    bool admits(const Reply& reply) const
    {
        return std::ranges::all_of(reply.login.value_or(""),
                                   [](char byte) { return byte == '\n' || (byte > ' ' && byte <= '~'); });
    }
};

/// The content with another login in place of its own. Empty if nothing is left.
struct PutLogin {
    static constexpr std::string_view name = "put-login";
    LoginPart part;
    std::string content, login;
    using Reply = std::string;
    bool admits(const Reply& /*reply*/) const { return true; }
};

/// A login with that of the file `content` put over it.
struct OverlayLogin {
    static constexpr std::string_view name = "overlay-login";
    LoginPart part;
    std::string login, content;
    using Reply = std::string;
    bool admits(const Reply& /*reply*/) const { return true; }
};

struct IsJsonObject {
    static constexpr std::string_view name = "is-json-object";
    std::string content;
    using Reply = bool;
    bool admits(Reply /*reply*/) const { return true; }
};

} // namespace paddock::jobs
