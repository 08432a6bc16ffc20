#pragma once

#include "core/files/remotes/remotes.h"

#include <chrono>
#include <optional>
#include <string_view>

namespace paddock::remotes {

/// The user's git on a bare repository of Paddock's, with the settings and the folder that it would have
/// in the user's own. There that remote is "origin".
///
/// Git has no terminal to prompt on. It is killed with all that it started on a cancellation, and when the
/// daemon dies. An error is one of a few fixed sentences, since git's own may quote a password.
class OutsideGit {
public:
    static Result<OutsideGit> forRemote(const Remote& remote, const sys::Environment& environment);

    struct Call {
        std::string repository;
        std::vector<std::string> arguments;
        std::string input;
        /// For a call that reaches the remote: how long it may say nothing. The others can reach nothing.
        std::optional<std::chrono::seconds> patience;
    };
    /// Appends its standard output to the file.
    Result<> writeTo(int file, const Call& call) const;
    Result<std::string> read(const Call& call) const;

    /// The folder that the user's worktrees share. Empty for a submodule that is not checked out.
    const std::string& usersRepository() const { return m_usersRepository; }

private:
    Result<> carrySettings(const Remote& remote);

    std::string m_program;
    std::string m_folder;
    std::string m_usersRepository;
    sys::Environment m_local;
    sys::Environment m_reaching;
};

} // namespace paddock::remotes
