#include "core/isolation/watcher/exec_check.h"

#include "core/base/sys/files.h"

#include <linux/magic.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace paddock::watch {
namespace {

std::vector<std::string> withPlainName(const ExecEvent& event)
{
    std::vector<std::string> command = event.argv;
    command.resize(std::max<std::size_t>(1, command.size()));
    command.front() = sys::baseName(event.path);
    return command;
}

} // namespace

void cutArguments(ExecEvent& event, std::size_t limit)
{
    for (std::size_t at = 0; at < event.argv.size(); ++at) {
        if (event.argv[at].size() > limit) {
            event.argv[at].resize(limit);
            event.argv.resize(at + 1);
            event.truncated = true;
        }
        limit -= std::min(limit, event.argv[at].size() + sizeof(char*));
    }
}

// The process chose this descriptor, so only a kind that holds plain data is written to, and only if the
// process could write to it too.
void tellProcess(int pidFd, const std::string& line)
{
    const sys::UniqueFd stream(static_cast<int>(::syscall(SYS_pidfd_getfd, pidFd, STDERR_FILENO, 0)));
    struct statfs fileSystem{};
    const auto status = stream ? sys::statAt(stream.get()) : fail(Error::Code::NotFound, {});
    if (!status || (::fcntl(stream.get(), F_GETFL) & O_ACCMODE) == O_RDONLY ||
        ::fstatfs(stream.get(), &fileSystem) < 0)
        return;
    const auto put = [&](int fd) { sys::retry([&] { return ::write(fd, line.data(), line.size()); }); };
    if (S_ISSOCK(status->st_mode)) {
        ::send(stream.get(), line.data(), line.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    } else if (S_ISFIFO(status->st_mode) || fileSystem.f_type == DEVPTS_SUPER_MAGIC) {
        // Opened again, since making it non-blocking would do so for the process too.
        if (const auto own =
                sys::openAt(AT_FDCWD, sys::fdPath(stream.get()), O_WRONLY | O_NONBLOCK | O_NOCTTY))
            put(own->get());
    } else if (S_ISREG(status->st_mode) && fileSystem.f_type != PROC_SUPER_MAGIC) {
        put(stream.get());
    }
}

std::optional<bool> LastAnswers::find(pid_t hostPid, const ExecEvent& event) const
{
    const auto found = m_answers.find(hostPid);
    if (found == m_answers.end() || sys::waitFor(found->second.pidFd.get(), POLLIN, 0) ||
        found->second.command != withPlainName(event))
        return std::nullopt;
    return found->second.run;
}

void LastAnswers::add(pid_t hostPid, sys::UniqueFd pidFd, const ExecEvent& event, bool run)
{
    std::erase_if(m_answers,
                  [](const auto& entry) { return sys::waitFor(entry.second.pidFd.get(), POLLIN, 0); });
    m_answers.insert_or_assign(hostPid, Answer{std::move(pidFd), withPlainName(event), run});
}

} // namespace paddock::watch
