#pragma once

#include "core/setup/agents/home_files.h"
#include "core/setup/homes/own_home.h"

#include <functional>
#include <set>

namespace paddock::homes {

/// One running sandbox's copies of the logins, and their exchange with the project's, which are in `logins/`
/// of its KeptHome. An empty file there says that the user has signed out. Not thread-safe.
///
/// Agents replace a login's file by rename, which a link or a mount would not survive, so each has a copy.
/// `logins.json` beside its home says what both sides were at the last exchange, and so which has changed.
/// A call fails only if a worker does, and then leaves that file as it is on both sides.
class LoginCopies {
public:
    enum class Moment {
        Start, ///< No command runs yet, so whatever is in a login's way can be moved.
        Running,
    };

    LoginCopies(const OwnHome& home, agents::HomeFiles files);

    const std::string& store() const { return m_store; }
    /// Stores what the sandbox has changed, and adds those files, which are not yet synced, to `written`.
    Result<> collect(Moment moment, std::set<std::string>& written);
    /// Gives it what others have stored.
    Result<> deliver(Moment moment);
    /// Takes its files as they are now for unchanged, after Paddock has put its own settings into them.
    Result<> rebase();

    /// For each login, the nearest folder on its way that exists.
    std::vector<sys::UniqueFd> folders() const;
    /// Whether an entry of this name in one of those may be a login, or lead to one.
    bool concerns(const std::string& name) const { return m_names.contains(name); }
    bool hasFolderOfLogins() const;

private:
    struct File {
        const Login* login;
        std::string path;
        std::string id; ///< Its path in the store.
    };
    struct Found {
        enum class State { Readable, NoFolder, Unusable };
        State state = State::Unusable;
        std::string login;
        std::int64_t time = 0;
        std::string stamp; ///< Empty if nothing is there.
    };
    struct Seen {
        std::string own;
        std::string stored;
        bool operator==(const Seen&) const = default;
    };

    std::vector<File> files() const;
    Result<> forEachFile(const std::function<Result<>(const File&)>& step);
    std::string stampNow(const File& file) const;
    Result<Found> look(const File& file);
    Result<> collect(const File& file, Moment moment, std::set<std::string>& written);
    Result<> deliver(const File& file, Moment moment);
    void note(const File& file, const Seen& now);
    void saveLedger();

    OwnHome m_home;
    agents::HomeFiles m_files;
    std::string m_store;
    std::set<std::string> m_names;
    std::map<std::string, Seen> m_seen; ///< Digests, by id.
    /// Those that came from another store, before the project began or ceased to share.
    std::map<std::string, Seen> m_foreign;
    std::map<std::string, Found> m_looked; ///< Saves parsing a large file again.
    bool m_ledgerChanged = false;
};

} // namespace paddock::homes
