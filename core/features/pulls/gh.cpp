#include "core/features/pulls/gh.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/urls.h"
#include "core/base/text/words.h"
#include "core/files/git/users_settings.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace paddock::pulls {
namespace {

constexpr int ghTimeoutMs = 2 * 60 * 1000;
constexpr std::size_t mostGhOutput = 256 << 20;
constexpr int ghWantsLogin = 4;

Result<sys::UniqueFd> memoryFile(std::string_view bytes)
{
    auto file = TRY(sys::ownFd(::memfd_create("gh", MFD_CLOEXEC), "running gh"));
    TRY(sys::writeAll(file.get(), bytes));
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

} // namespace

Result<Gh> Gh::in(const std::string& project, const sys::Environment& environment)
{
    // An export may have put a program of that name into the project, and this one runs unasked.
    auto folders = text::split(sys::valueOf(environment, "PATH"), ':');
    std::ranges::stable_partition(folders, [&](const std::string& folder) {
        return folder.starts_with('/') && !sys::isWithin(folder, project);
    });
    const auto path = text::join(folders, ":");
    const auto program = sys::findProgram("gh", path);
    if (!program)
        return fail(Error::Code::Unsupported, "GitHub's `gh` is not installed");

    Gh gh;
    gh.m_program = *program;
    gh.m_project = project;
    gh.m_environment = environment;
    gh.m_environment["PATH"] = path;
    for (const char* name : {"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_REPO", "GIT_DIR",
                             "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"})
        gh.m_environment.erase(name);
    for (const char* name : {"GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER", "NO_COLOR"})
        gh.m_environment[name] = "1";
    gh.m_environment["GIT_OPTIONAL_LOCKS"] = "0";
    return gh;
}

Result<> Gh::checkServes(const std::string& host) const
{
    if (host == "github.com" || host == text::lowerAscii(sys::valueOf(m_environment, "GH_HOST")))
        return {};
    // It contacts only a host that it has a login for.
    const auto known = run({"auth", "status", "--hostname", host});
    if (known)
        return {};
    if (known.error().code() == Error::Code::Cancelled)
        return fail(known.error());
    return fail(Error::Code::Unsupported, host + " is not a GitHub that `gh` is logged in to");
}

Result<std::string> Gh::run(const std::vector<std::string>& arguments, std::string_view input) const
{
    const auto given = TRY(memoryFile(input));
    const auto complaints = TRY(memoryFile({}));
    sys::SpawnOptions options{
        {m_program}, m_environment, m_project, {given.get(), -1, complaints.get()}, true};
    options.argv.insert(options.argv.end(), arguments.begin(), arguments.end());
    auto captured = TRY(sys::capture(std::move(options), ghTimeoutMs, mostGhOutput));
    if (captured.status == 0)
        return std::move(captured.output);

    ::lseek(complaints.get(), 0, SEEK_SET);
    const auto said = sys::readAll(complaints.get(), 1 << 20).value_or("");
    if (captured.status == ghWantsLogin || said.contains("gh auth login") || said.contains("HTTP 401"))
        return fail(Error::Code::Unsupported, "`gh` is not logged in; run `gh auth login`");
    auto lines = text::split(said, '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("Warning: "); });
    lines.resize(std::min<std::size_t>(lines.size(), 3));
    return fail(Error::Code::System,
                "gh failed: " +
                    text::visible(text::withoutUrlCredentials(text::join(lines, " ")).substr(0, 1000)));
}

sys::Environment storableVariables(const sys::Environment& environment, const std::string& project)
{
    auto kept = git::settingsVariables(environment, project);
    for (const char* name :
         {"GH_CONFIG_DIR", "GH_HOST", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
          "DBUS_SESSION_BUS_ADDRESS", "SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR", "NO_PROXY", "no_proxy"})
        if (const auto found = environment.find(name); found != environment.end())
            kept.insert(*found);
    for (const char* name : {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"})
        if (const auto proxy = sys::valueOf(environment, name); !proxy.empty())
            kept[name] = text::withoutUrlCredentials(proxy.contains("://") ? proxy : "http://" + proxy);
    return kept;
}

} // namespace paddock::pulls
