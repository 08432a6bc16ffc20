#include "core/files/remotes/outside_git.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"
#include "core/files/git/users_settings.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

namespace paddock::remotes {
namespace {

constexpr std::size_t mostComplaintBytes = 64 << 10;
constexpr std::size_t mostOutputBytes = 256 << 20;
constexpr int settingsTimeoutMs = 30'000;
constexpr int longestKillMs = 5000;

struct Failure {
    std::string_view said;
    const char* meaning;
};
constexpr const char* needsLogin = "the remote wants a login that git cannot give without a prompt";
constexpr const char* noRepository = "there is no such repository, or the user may not read it";
constexpr const char* noObject = "the remote does not serve that object";
constexpr const char* unreachable = "the host cannot be reached";
constexpr std::array knownFailures{
    Failure{"host key verification failed", "ssh does not know the host's key, or that key has changed"},
    Failure{"permission denied (", "the remote takes no key that ssh can use without a prompt"},
    Failure{"terminal prompts disabled", needsLogin},
    Failure{"authentication failed", "the remote refused the login"},
    Failure{"returned error: 401", needsLogin},
    Failure{"returned error: 403", "the remote refused access"},
    Failure{"returned error: 5", "the server has an error"},
    Failure{"certificate", "the server's certificate is not trusted"},
    Failure{"could not resolve", "the host's name is not known"},
    Failure{"connection refused", unreachable},
    Failure{"failed to connect", unreachable},
    Failure{"unreachable", unreachable},
    Failure{"timed out", unreachable},
    Failure{"not our ref", noObject},
    Failure{"unadvertised object", noObject},
    Failure{"no commits selected", "no commit lies within that depth"},
    Failure{"does not support", "the server does not support that option"},
    Failure{"' not allowed", "git's settings do not allow that kind of address"},
    Failure{"no space left", "the disk is full"},
    Failure{"does not appear to be a git repository", noRepository},
    Failure{"' not found", noRepository},
    Failure{"repository not found", noRepository},
};

Error failureOf(const std::string& complaints, int status)
{
    const std::string said = text::lowerAscii(complaints);
    for (const auto& known : knownFailures)
        if (said.contains(known.said))
            return {Error::Code::System, known.meaning};
    return {Error::Code::System, "git ended with the status " + std::to_string(status)};
}

/// What describes the user's repository, or would have git do more than fetch, stays behind.
bool isCarried(std::string_view name)
{
    const auto startsWith = [name](std::string_view start) { return name.starts_with(start); };
    const auto always = {"core.sshcommand", "core.askpass", "core.gitproxy", "fetch.fsck"};
    const auto never = {"core.",      "extensions.", "include.", "includeif.", "remote.",      "remotes.",
                        "submodule.", "branch.",     "fetch.",   "gc.",        "maintenance.", "hook."};
    return std::ranges::any_of(always, startsWith) || std::ranges::none_of(never, startsWith);
}

Result<sys::UniqueFd> memoryFile(std::string_view bytes)
{
    auto file = TRY(sys::ownFd(::memfd_create("git", MFD_CLOEXEC), "running git"));
    TRY(sys::writeAll(file.get(), bytes));
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

/// Collects the end of what it writes to `errors`, and returns its status.
Result<int> awaitGit(sys::Child& child, int errors, std::optional<std::chrono::seconds> patience,
                     std::string& complaints)
{
    std::array<pollfd, 2> watched{{{errors, POLLIN, 0}, {child.pidFd(), POLLIN, 0}}};
    std::array<char, 16 << 10> buffer{};
    for (auto heard = std::chrono::steady_clock::now();;) {
        TRY(sys::checkCancelled());
        TRY(check(sys::retry([&] { return ::poll(watched.data(), watched.size(), sys::cancellationPollMs); }),
                  "waiting for git"));
        if (watched[0].revents != 0) {
            const auto count = sys::retry([&] { return ::read(errors, buffer.data(), buffer.size()); });
            if (count <= 0)
                watched[0].fd = -1;
            complaints.append(buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0);
            complaints.erase(0, complaints.size() - std::min(complaints.size(), mostComplaintBytes));
            heard = std::chrono::steady_clock::now();
        } else if (watched[1].revents != 0) {
            return child.wait().value_or(128 + SIGKILL);
        } else if (patience && std::chrono::steady_clock::now() - heard > *patience) {
            return fail(Error::Code::Limit, "the remote does not answer");
        }
    }
}

} // namespace

Result<OutsideGit> OutsideGit::forRemote(const Remote& remote, const sys::Environment& environment)
{
    OutsideGit git;
    git.m_folder = remote.checkout;
    auto& variables = git.m_reaching = environment;
    const auto usual = git::settingsVariables(environment, remote.project);
    variables["PATH"] = usual.at("PATH");
    const auto program = sys::findProgram("git", variables["PATH"]);
    if (!program)
        return fail(Error::Code::Unsupported, "git is not installed");
    git.m_program = *program;
    // The caller may be a hook, whose variables would send git to another repository.
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE",
                             "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX",
                             "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_CONFIG"})
        variables.erase(name);
    variables["GIT_TERMINAL_PROMPT"] = "0";
    variables["LANGUAGE"] = "C";
    if (remote.isCheckedOut)
        git.m_usersRepository = TRY(git::UsersSettings::in(remote.checkout, usual))->commonFolder;
    else
        variables["GIT_PROTOCOL_FROM_USER"] = "0"; // As git itself treats an address from .gitmodules.
    git.m_local = {{"PATH", variables["PATH"]},
                   {"GIT_CONFIG_GLOBAL", "/dev/null"},
                   {"GIT_CONFIG_NOSYSTEM", "1"},
                   {"GIT_ALLOW_PROTOCOL", "none"}};
    TRY(git.carrySettings(remote));
    return git;
}

// As variables, so that no password is written to disk, and so that what an `includeIf` adds for the user's
// repository counts too.
Result<> OutsideGit::carrySettings(const Remote& remote)
{
    const auto listed = TRY(sys::capture(
        {{m_program, "config", "--list", "--show-scope", "-z"}, m_reaching, m_folder}, settingsTimeoutMs));
    if (listed.status != 0)
        return fail(Error::Code::System, "git cannot read its settings");
    std::size_t count = 0;
    const auto carry = [&](const std::string& name, const std::string& value) {
        m_reaching["GIT_CONFIG_KEY_" + std::to_string(count)] = name;
        m_reaching["GIT_CONFIG_VALUE_" + std::to_string(count)] = value;
        m_reaching["GIT_CONFIG_COUNT"] = std::to_string(++count);
    };
    const auto parts = text::split(listed.output, '\0');
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
        const auto newline = parts[at + 1].find('\n');
        const auto name = parts[at + 1].substr(0, newline);
        const auto value = newline == std::string::npos ? "true" : parts[at + 1].substr(newline + 1);
        // A header with the parent's token is not for a submodule's server.
        if (!remote.isCheckedOut && (parts[at] == "local" || parts[at] == "worktree"))
            continue;
        if (isCarried(name))
            carry(name, value);
        for (const std::string key : {".proxy", ".proxyauthmethod", ".uploadpack", ".serveroption", ".vcs"})
            if (name == "remote." + remote.name + key)
                carry("remote.origin" + key, value);
    }
    carry("remote.origin.url", remote.url);
    carry("core.hooksPath", "/dev/null");
    m_reaching.erase("GIT_CONFIG_PARAMETERS");
    // The git that serves a local remote gets none of these, and must still find `safe.directory`.
    if (remote.localPath.empty()) {
        m_reaching["GIT_CONFIG_GLOBAL"] = "/dev/null";
        m_reaching["GIT_CONFIG_NOSYSTEM"] = "1";
    }
    return {};
}

Result<> OutsideGit::writeTo(int file, const Call& call) const
{
    TRY(sys::checkCancelled());
    const auto input = TRY(memoryFile(call.input));
    auto errors = TRY(sys::makePipe());
    auto lifeline = TRY(sys::makeSocketPair());
    sys::SpawnOptions options{
        .argv = {TRY(sys::siblingProgram("paddock-host-command")), m_program, "--git-dir=" + call.repository},
        .environment = call.patience ? m_reaching : m_local,
        .folder = m_folder,
        .fds = {input.get(), file, errors.write.get(), lifeline.second.get()},
        .newSession = true};
    options.argv.insert(options.argv.end(), call.arguments.begin(), call.arguments.end());
    auto child = TRY(sys::spawn(options));
    errors.write.reset();
    lifeline.second.reset();

    std::string complaints;
    const auto status = awaitGit(child, errors.read.get(), call.patience, complaints);
    if (!status) {
        lifeline.first.reset();
        child.wait(longestKillMs);
        return fail(status.error());
    }
    if (*status != 0)
        return fail(failureOf(complaints, *status));
    return {};
}

Result<std::string> OutsideGit::read(const Call& call) const
{
    const auto output = TRY(memoryFile({}));
    TRY(writeTo(output.get(), call));
    ::lseek(output.get(), 0, SEEK_SET);
    return sys::readAll(output.get(), mostOutputBytes);
}

} // namespace paddock::remotes
