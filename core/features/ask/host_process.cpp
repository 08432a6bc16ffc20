#include "core/features/ask/host_process.h"

#include "core/base/sys/files.h"

#include <csignal>
#include <filesystem>
#include <set>
#include <sstream>
#include <unistd.h>

namespace paddock::ask {
namespace {

struct Kinship {
    pid_t pid = 0;
    pid_t parent = 0;
    pid_t session = 0;
};

std::vector<Kinship> readKinships()
{
    std::vector<Kinship> all;
    std::error_code failed;
    for (std::filesystem::directory_iterator entry("/proc", failed), end; !failed && entry != end;
         entry.increment(failed)) {
        Kinship process{std::atoi(entry->path().filename().c_str())};
        if (process.pid <= 0)
            continue;
        // The name, in brackets, may hold anything.
        const std::string line = sys::readFile(entry->path() / "stat").value_or("");
        std::istringstream fields(line.substr(line.rfind(')') + 1));
        char state = 0;
        pid_t group = 0;
        if (fields >> state >> process.parent >> group >> process.session)
            all.push_back(process);
    }
    return all;
}

/// Kills the session that `leader` began, and all that descend from it. They are stopped first, so that
/// none forks or loses its parent meanwhile.
void killFamily(pid_t leader)
{
    constexpr int mostRounds = 20;
    std::set<pid_t> family{leader};
    ::kill(-leader, SIGSTOP);
    std::size_t known = 0;
    for (int round = 0; round < mostRounds && known != family.size(); ++round) {
        known = family.size();
        for (const auto& [pid, parent, session] : readKinships())
            if ((family.contains(parent) || family.contains(session)) && family.insert(pid).second)
                ::kill(pid, SIGSTOP);
    }
    ::kill(-leader, SIGKILL);
    for (const pid_t pid : family)
        ::kill(pid, SIGKILL);
}

} // namespace

Result<HostProcess::Spawned> HostProcess::spawn(sys::SpawnOptions options)
{
    std::array<sys::Pipe, 2> pipes;
    for (auto& pipe : pipes) {
        pipe = TRY(sys::makePipe());
        TRY(sys::setNonBlocking(pipe.read.get()));
    }
    options.fds = {-1, pipes[0].write.get(), pipes[1].write.get()};
    options.newSession = true;
    auto child = TRY(sys::spawn(options));
    return Spawned{std::move(child), {std::move(pipes[0].read), std::move(pipes[1].read)}};
}

HostProcess* HostProcess::follow(QObject* parent, Spawned spawned, Bounds bounds,
                                 std::function<void(Ended)> done)
{
    auto* process = new HostProcess(parent);
    process->m_child = std::move(spawned.child);
    process->m_mostBytes = bounds.bytes;
    process->m_done = std::move(done);
    for (std::size_t at = 0; at < spawned.pipes.size(); ++at) {
        Reader& reader = process->m_readers.at(at);
        reader.pipe = std::move(spawned.pipes.at(at));
        reader.watch = {reader.pipe.get(), loop::FdWatch::Ready::ToRead,
                        [process, &reader] { process->read(reader); }, process};
        reader.watch.setEnabled(true);
    }
    process->m_ended = {process->m_child.pidFd(), loop::FdWatch::Ready::ToRead,
                        [process] { process->finish(); }, process};
    process->m_ended.setEnabled(true);
    connect(&process->m_deadline, &QTimer::timeout, process, [process] {
        process->m_timedOut = true;
        process->kill();
    });
    process->m_deadline.start(bounds.time);
    return process;
}

void HostProcess::kill() const
{
    // Until the child is reaped, no other session can have its number.
    if (m_ended.isEnabled())
        killFamily(m_child.pid());
}

bool HostProcess::read(Reader& reader) const
{
    std::array<char, 64 << 10> buffer{};
    const auto count = sys::retry([&] { return ::read(reader.pipe.get(), buffer.data(), buffer.size()); });
    if (count == 0)
        reader.watch.setEnabled(false);
    if (count <= 0)
        return false;
    const auto kept = std::min(static_cast<std::size_t>(count), m_mostBytes - reader.stream.bytes.size());
    reader.stream.bytes.append(buffer.data(), kept);
    reader.stream.truncated = reader.stream.truncated || kept < static_cast<std::size_t>(count);
    return true;
}

void HostProcess::finish()
{
    kill();
    m_ended = {};
    m_deadline.stop();
    for (Reader& reader : m_readers) {
        while (!reader.stream.truncated && read(reader)) {
        }
        reader.watch = {};
    }
    deleteLater();
    m_done({m_child.wait().value_or(128 + SIGKILL), m_timedOut, std::move(m_readers[0].stream),
            std::move(m_readers[1].stream)});
}

} // namespace paddock::ask
