#include "core/isolation/limits/tracer.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <linux/nsfs.h>
#include <optional>
#include <set>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::limits {
namespace {

/// Highest first, since that is where a process that keeps forking and exiting is.
std::vector<int> numbersIn(int parent, const std::string& path)
{
    std::vector<int> numbers;
    if (const auto folder = sys::openAt(parent, path, O_RDONLY | O_DIRECTORY))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (const int number = std::atoi(entry.name.c_str()); number > 0)
                numbers.push_back(number);
    std::ranges::sort(numbers, std::greater());
    return numbers;
}

/// 'X' if the thread has gone.
char stateOfThread(int process, int thread)
{
    const auto stat = sys::readFileAt(process, "task/" + std::to_string(thread) + "/stat").value_or("");
    const auto nameEnd = stat.rfind(") ");
    return nameEnd == std::string::npos ? 'X' : stat[nameEnd + 2];
}

/// Goes over the machine's processes, since ptrace takes their numbers outside the sandbox.
class ProcessSeizer {
public:
    explicit ProcessSeizer(ino_t pidNamespace) : m_namespace(pidNamespace) {}
    ProcessSeizer(const ProcessSeizer&) = delete;

    ~ProcessSeizer()
    {
        for (const auto& process : m_signalled)
            ::syscall(SYS_pidfd_send_signal, process.get(), SIGCONT, nullptr, 0);
    }

    Result<> run(const std::atomic<bool>& giveUp)
    {
        using namespace std::chrono_literals;
        const auto began = std::chrono::steady_clock::now();
        for (int quiet = 0; quiet < 2 && !giveUp;) {
            const auto waited = std::chrono::steady_clock::now() - began;
            if (waited > 30s)
                return fail(Error::Code::State, "its processes could not all be halted; stop it instead");
            m_found = m_running = m_inKernel = false;
            for (const int pid : numbersIn(AT_FDCWD, "/proc"))
                if (!m_others.contains(pid))
                    visit(pid);
            // A thread that waits in the kernel, as for a vfork, halts before it runs its program again.
            quiet = m_found || m_running || (m_inKernel && waited < 500ms) ? 0 : quiet + 1;
            if (quiet == 0 && !m_found)
                ::usleep(500);
        }
        return {};
    }

private:
    bool isInside(sys::UniqueFd pidNamespace) const
    {
        for (; pidNamespace; pidNamespace.reset(::ioctl(pidNamespace.get(), NS_GET_PARENT)))
            if (const auto status = sys::statAt(pidNamespace.get()); status && status->st_ino == m_namespace)
                return true;
        return false;
    }

    void visit(int pid)
    {
        const auto process = sys::openFolder("/proc/" + std::to_string(pid));
        auto pidNamespace = process ? sys::openAt(process->get(), "ns/pid", O_RDONLY) : fail(process.error());
        if (!pidNamespace && (!process || stateOfThread(process->get(), pid) == 'X')) {
            // It may have been the sandbox's, and have left a child.
            m_found = true;
        } else if (!pidNamespace || !isInside(std::move(*pidNamespace))) {
            m_others.insert(pid);
        } else {
            const auto threads = numbersIn(process->get(), "task");
            m_found = m_found || threads.empty();
            for (const int thread : threads)
                halt(process->get(), pid, thread);
        }
    }

    void halt(int process, int pid, int thread)
    {
        const bool isNew = !m_held.contains(thread);
        m_found = m_found || isNew;
        if (isNew && ::ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) {
            ::ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
            m_held.insert(thread);
            return;
        }
        const char state = stateOfThread(process, thread);
        if (state == 'X')
            return;
        m_held.insert(thread);
        if (state == 't' || state == 'T' || state == 'Z')
            return;
        (state == 'R' ? m_running : m_inKernel) = true;
        if (isNew)
            m_unseized.insert(thread);
        // A debugger inside has it. Any signal halts it until that debugger, which is held too, goes on.
        if (m_unseized.contains(thread) && ::tgkill(pid, thread, SIGSTOP) == 0 && isNew)
            m_signalled.push_back(sys::duplicate(process).value_or(sys::UniqueFd()));
    }

    ino_t m_namespace;
    std::set<int> m_others;
    std::set<int> m_held;
    std::set<int> m_unseized;
    std::vector<sys::UniqueFd> m_signalled;
    // What the last pass saw.
    bool m_found = false;
    bool m_running = false;
    bool m_inKernel = false;
};

} // namespace

Result<std::unique_ptr<Tracer>> Tracer::hold(int proc, const std::atomic<bool>& giveUp)
{
    const auto pidNamespace = TRY(sys::statAt(TRY(sys::openAt(proc, "1/ns/pid", O_RDONLY)).get())).st_ino;
    std::unique_ptr<Tracer> tracer(new Tracer);
    std::promise<Result<>> held;
    auto outcome = held.get_future();
    tracer->m_thread = std::thread(
        [pidNamespace, &giveUp, held = std::move(held), released = tracer->m_release.get_future()]() mutable {
            std::optional<ProcessSeizer> seizer;
            held.set_value(sys::catching([&] { return seizer.emplace(pidNamespace).run(giveUp); }));
            released.wait();
        });
    TRY(outcome.get());
    return tracer;
}

Tracer::~Tracer()
{
    m_release.set_value();
    if (m_thread.joinable())
        m_thread.join();
}

} // namespace paddock::limits
