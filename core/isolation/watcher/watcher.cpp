#include "core/isolation/watcher/watcher.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"
#include "core/isolation/watcher/write_sampler.h"

#include <climits>
#include <cstdio>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

namespace paddock::watch {
namespace {

constexpr std::size_t recordedArgumentBytes = 32 << 10;
constexpr std::size_t checkedArgumentBytes = 2 << 20;

PausedCall::Strings argumentsOf(const PausedCall& call, std::size_t limit)
{
    return call.readStrings(call.arguments[call.number == SYS_execveat ? 2 : 1], limit);
}

/// Empty unless the caller has another root than the sandbox, as a container's programs do.
sys::UniqueFd otherRootOf(const PausedCall& call, int root)
{
    struct statx theirs{};
    struct statx ours{};
    const std::string path = call.procPath("root");
    if (::statx(AT_FDCWD, path.c_str(), 0, STATX_MNT_ID, &theirs) < 0 ||
        ::statx(root, "", AT_EMPTY_PATH, STATX_MNT_ID, &ours) < 0 || theirs.stx_mnt_id == ours.stx_mnt_id)
        return {};
    return sys::openAt(AT_FDCWD, path, O_PATH | O_DIRECTORY).value_or(sys::UniqueFd());
}

// The filter shows attempts, and a search along PATH makes many that fail. An attempt is left out only
// if it surely fails: a link into /proc means something else to the runner than to the sandbox.
bool cannotRun(int root, const std::string& path)
{
    const auto plain = sys::openResolved(root, path, O_PATH, RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
    if (plain) {
        const auto status = sys::statAt(plain->get());
        return status && (!S_ISREG(status->st_mode) || (status->st_mode & 0111) == 0);
    }
    if (plain.error().errnum() != ELOOP)
        return plain.error().errnum() == ENOENT || plain.error().errnum() == ENOTDIR;
    const auto folder = sys::openResolved(root, sys::parentPath(path), O_PATH | O_DIRECTORY, RESOLVE_IN_ROOT);
    struct statfs fileSystem{};
    if (!folder || ::fstatfs(folder->get(), &fileSystem) < 0 || fileSystem.f_type == PROC_SUPER_MAGIC)
        return false;
    const auto entry = sys::statAt(folder->get(), sys::baseName(path));
    return !entry && entry.error().errnum() == ENOENT;
}

} // namespace

Result<std::unique_ptr<Watcher>> Watcher::start(sys::UniqueFd listener, sys::UniqueFd root,
                                                sys::UniqueFd proc, Observer observer)
{
    auto epoll = TRY(sys::ownFd(::epoll_create1(EPOLL_CLOEXEC), "watching programs"));
    auto wake = TRY(sys::ownFd(::eventfd(0, EFD_CLOEXEC), "watching programs"));
    return std::unique_ptr<Watcher>(new Watcher(std::move(listener), std::move(root), std::move(proc),
                                                std::move(epoll), std::move(wake), std::move(observer)));
}

Watcher::Watcher(sys::UniqueFd listener, sys::UniqueFd root, sys::UniqueFd proc, sys::UniqueFd epoll,
                 sys::UniqueFd wake, Observer observer)
    : m_listener(std::move(listener)), m_root(std::move(root)), m_proc(std::move(proc)),
      m_wake(std::move(wake)), m_observer(std::move(observer)), m_processes(m_proc.get(), std::move(epoll)),
      m_writes(std::make_unique<WriteSampler>(m_proc.get(), m_processes)), m_thread([this] {
          ::pthread_setname_np(::pthread_self(), "watcher");
          if (const auto ran = sys::catching([this] { run(); }); !ran && m_observer.failed)
              m_observer.failed(ran.error());
      })
{}

Watcher::~Watcher()
{
    stop();
}

void Watcher::stop()
{
    if (m_stopping.exchange(true))
        return;
    ::eventfd_write(m_wake.get(), 1);
    m_thread.join();
    ignore(sys::catching([this] { reportEnded(); }));
}

void Watcher::run()
{
    // poll, because epoll does not pass on the kernel's hint to stay on the caller's CPU.
    std::array<pollfd, 3> watched{
        {{m_listener.fd(), POLLIN, 0}, {m_processes.endedFd(), POLLIN, 0}, {m_wake.get(), POLLIN, 0}}};
    while (!m_stopping) {
        if (!m_observer.waitForRoom())
            continue;
        const int ready = ::poll(watched.data(), watched.size(), m_writes->patienceMs());
        if (ready == 0)
            m_writes->sample();
        if (ready <= 0)
            continue;
        if (watched[1].revents != 0)
            reportEnded();
        if (watched[2].revents != 0)
            takeAnswers();
        if ((watched[0].revents & POLLIN) == 0) {
            if ((watched[0].revents & POLLHUP) != 0)
                watched[0].fd = -1;
        } else if (const auto call = m_listener.receive()) {
            if (call->number == SYS_execve || call->number == SYS_execveat)
                onExec(*call);
            else
                onRename(*call);
        }
    }
}

void Watcher::reportEnded()
{
    for (auto ended = m_processes.collectEnded(); !ended.empty(); ended = m_processes.collectEnded()) {
        ended.back().writers = m_writes->afterExits(ended);
        for (auto& event : ended)
            m_observer.exit(std::move(event));
    }
}

void Watcher::onExec(const PausedCall& call)
{
    const bool relative = call.number == SYS_execveat;
    const int dir = relative ? static_cast<int>(call.arguments[0]) : AT_FDCWD;
    const std::string named = call.readString(call.arguments[relative ? 1 : 0], PATH_MAX).value_or("");
    ExecEvent event{.path = named.empty() && !relative ? "" : call.absolutePath(dir, named)};

    const auto otherRoot = otherRootOf(call, m_root.get());
    const int root = (otherRoot ? otherRoot : m_root).get();
    // A relative path may start from a folder that has since been removed, which its name does not show.
    struct stat status{};
    const bool misses = named.starts_with('/')
                            ? cannotRun(root, named)
                            : !relative && !named.empty() && cannotRun(root, event.path) &&
                                  ::lstat(call.procPath("cwd/" + named).c_str(), &status) < 0;
    auto identity = misses ? std::nullopt : m_processes.identify(call.thread);
    if (!identity || identity->pid == 1) {
        m_listener.resume(call);
        return;
    }
    const auto execCheck = [&] {
        const std::scoped_lock lock(m_mutex);
        return m_execCheck;
    }();
    if (std::exchange(m_answeredBy, execCheck) != execCheck)
        m_lastAnswers.clear();
    auto arguments = argumentsOf(call, execCheck ? checkedArgumentBytes : recordedArgumentBytes);
    event.folder = call.absolutePath(AT_FDCWD, "");
    event.pid = identity->pid;
    event.parent = identity->parent;
    event.argv = std::move(arguments.items);
    event.truncated = arguments.truncated;
    Starting starting{call, std::move(*identity), std::move(event)};
    if (execCheck)
        checkExec(*execCheck, std::move(starting));
    else
        letRun(std::move(starting));
}

void Watcher::setExecCheck(ExecCheck execCheck)
{
    const std::scoped_lock lock(m_mutex);
    m_execCheck = execCheck ? std::make_shared<const ExecCheck>(std::move(execCheck)) : nullptr;
}

void Watcher::answer(std::uint64_t attempt, ExecDecision decision)
{
    const std::scoped_lock lock(m_mutex);
    m_answers.emplace_back(attempt, std::move(decision));
    ::eventfd_write(m_wake.get(), 1);
}

void Watcher::checkExec(const ExecCheck& execCheck, Starting starting)
{
    const auto known = m_lastAnswers.find(starting.identity.hostPid, starting.event);
    if (known == true)
        return letRun(std::move(starting));
    starting.pidFd = sys::openPidFd(starting.identity.hostPid).value_or(sys::UniqueFd());
    if (known || !starting.pidFd || !m_listener.isWaiting(starting.call))
        return m_listener.refuse(starting.call);

    Attempt attempt{.id = starting.call.id, .event = starting.event, .pidFd = starting.pidFd.get()};
    const auto otherRoot = otherRootOf(starting.call, m_root.get());
    if (const auto file = sys::openResolved((otherRoot ? otherRoot : m_root).get(), attempt.event.path,
                                            O_PATH, RESOLVE_IN_ROOT))
        attempt.realPath = sys::readLinkAt(AT_FDCWD, sys::fdPath(file->get())).value_or("");
    const ExecDecision decision = execCheck(attempt);
    if (decision.action == ExecDecision::Action::Run)
        letRun(std::move(starting));
    else if (decision.action == ExecDecision::Action::Hold)
        m_held.emplace(attempt.id, std::move(starting));
    else
        conclude(std::move(starting), decision);
}

void Watcher::takeAnswers()
{
    eventfd_t count = 0;
    ::eventfd_read(m_wake.get(), &count);
    const auto answers = [&] {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_answers, {});
    }();
    for (const auto& [attempt, decision] : answers) {
        auto held = m_held.extract(attempt);
        if (!held || !m_listener.isWaiting(held.mapped().call))
            continue;
        // Another thread of the process had all the time of the question to rewrite it.
        const bool same =
            argumentsOf(held.mapped().call, checkedArgumentBytes).items == held.mapped().event.argv;
        conclude(std::move(held.mapped()),
                 same ? decision
                      : ExecDecision{ExecDecision::Action::Refuse,
                                     "paddock: the command changed while it waited\n"});
    }
}

void Watcher::conclude(Starting starting, const ExecDecision& decision)
{
    const bool run = decision.action == ExecDecision::Action::Run;
    if (!run)
        tellProcess(starting.pidFd.get(), decision.message);
    m_lastAnswers.add(starting.identity.hostPid, std::move(starting.pidFd), starting.event, run);
    if (run)
        letRun(std::move(starting));
    else
        m_listener.refuse(starting.call);
}

void Watcher::letRun(Starting starting)
{
    m_writes->beforeExec(starting.event.pid);
    const auto began = text::nowMs();
    if (!m_listener.resume(starting.call))
        return;
    ExecEvent& event = starting.event;
    cutArguments(event, recordedArgumentBytes);
    m_processes.add(std::move(starting.identity), event.argv);
    m_observer.exec(std::move(event), began);
}

void Watcher::onRename(const PausedCall& call)
{
    const bool relative = call.number == SYS_renameat || call.number == SYS_renameat2;
    const auto otherRoot = otherRootOf(call, m_root.get());
    const int root = (otherRoot ? otherRoot : m_root).get();
    const auto prepare = [&](int dir, std::uint64_t name) {
        const auto named = call.readString(name, PATH_MAX);
        if (!named || !m_observer.beforeFolderRename)
            return;
        const auto path = call.absolutePath(dir, *named);
        if (sys::openResolved(root, path, O_PATH | O_DIRECTORY | O_NOFOLLOW, RESOLVE_IN_ROOT))
            m_observer.beforeFolderRename(root, path);
    };
    prepare(relative ? static_cast<int>(call.arguments[0]) : AT_FDCWD, call.arguments[relative ? 1 : 0]);
    if (call.number == SYS_renameat2 && (call.arguments[4] & RENAME_EXCHANGE) != 0)
        prepare(static_cast<int>(call.arguments[2]), call.arguments[3]);
    m_listener.resume(call);
}

} // namespace paddock::watch
