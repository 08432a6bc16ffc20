#include "ui/client/caller.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "ui/kit/background.h"

#include <pwd.h>
#include <unistd.h>

namespace paddock::ui {
namespace {

constexpr int shellTimeoutMs = 5000;

std::string loginShell(const sys::Environment& own)
{
    if (auto shell = sys::valueOf(own, "SHELL"); shell.starts_with('/'))
        return shell;
    std::array<char, 4096> buffer{};
    passwd entry{};
    passwd* found = nullptr;
    ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
    return found && *found->pw_shell ? found->pw_shell : "/bin/sh";
}

/// umask() can only be read by setting it, which would race with other threads.
unsigned currentUmask()
{
    const auto status = sys::readFile("/proc/self/status").value_or("");
    const auto field = status.find("Umask:");
    return field == std::string::npos ? 022
                                      : static_cast<unsigned>(std::strtol(&status[field + 6], nullptr, 8));
}

} // namespace

sys::Environment loginEnvironment(const sys::Environment& own, int timeoutMs)
{
    // Interactive, because nvm and its like live in .bashrc. Marks set the answer apart from greetings.
    const auto mark = sys::randomHex(8);
    const auto home = sys::valueOf(own, "HOME");
    sys::SpawnOptions options{
        .environment = own, .folder = sys::isFolder(home) ? home : "/", .newSession = true};
    options.argv = {loginShell(own), "-l", "-i", "-c",
                    "printf %s " + mark + "; /usr/bin/env -0; printf %s " + mark};
    const auto captured = sys::capture(options, timeoutMs);
    if (!captured)
        return own;
    const std::string_view output = captured->output;
    const auto begin = output.find(mark);
    const auto end = output.rfind(mark);
    if (begin == end)
        return own;

    sys::Environment environment;
    for (const auto& entry : text::split(output.substr(begin + mark.size(), end - begin - mark.size()), '\0'))
        if (const auto equals = entry.find('='); equals != std::string::npos && equals > 0)
            environment[entry.substr(0, equals)] = entry.substr(equals + 1);
    if (!environment.contains("PATH"))
        return own;

    // Debian's /etc/profile resets PATH, which would lose what the terminal that started us had added.
    const auto kept = text::split(environment["PATH"], ':');
    auto folders = text::split(sys::valueOf(own, "PATH"), ':');
    std::erase_if(folders, [&](const auto& folder) { return std::ranges::find(kept, folder) != kept.end(); });
    folders.insert(folders.end(), kept.begin(), kept.end());
    environment["PATH"] = text::join(folders, ":");
    environment.try_emplace("SHELL", options.argv[0]);
    return environment;
}

Caller::Caller(QObject* parent) : QObject(parent), m_umask(currentUmask())
{
    inBackground(
        this, [own = sys::currentEnvironment()] { return loginEnvironment(own, shellTimeoutMs); },
        [this](const sys::Environment& environment) {
            auto variables = environment;
            // These describe the window's own terminal, not the one that it may have been started from.
            variables["TERM"] = "xterm-256color";
            variables["COLORTERM"] = "truecolor";
            m_environment = std::move(variables);
            emit ready();
        });
}

void Caller::withContext(const std::string& folder, QObject* owner,
                         std::function<void(const api::Context&)> use)
{
    auto deliver = [this, folder, use = std::move(use)] { use({folder, *m_environment, m_umask}); };
    if (m_environment)
        deliver();
    else
        connect(this, &Caller::ready, owner, std::move(deliver), Qt::SingleShotConnection);
}

} // namespace paddock::ui
