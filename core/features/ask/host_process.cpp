#include "core/features/ask/host_process.h"

#include "core/base/sys/sockets.h"

#include <csignal>
#include <unistd.h>

namespace paddock::ask {

HostProcess::Parent::~Parent()
{
    // It must get to kill the command before sys::Child kills it.
    constexpr int longestKillMs = 5000;
    lifeline.reset();
    child.wait(longestKillMs);
}

Result<HostProcess::Spawned> HostProcess::spawn(sys::SpawnOptions options)
{
    std::array<sys::Pipe, 2> pipes;
    for (auto& pipe : pipes) {
        pipe = TRY(sys::makePipe());
        TRY(sys::setNonBlocking(pipe.read.get()));
    }
    auto sockets = TRY(sys::makeSocketPair());
    options.argv.insert(options.argv.begin(), TRY(sys::siblingProgram("paddock-host-command")));
    options.fds = {-1, pipes[0].write.get(), pipes[1].write.get(), sockets.second.get()};
    options.newSession = true;
    auto parent = std::make_unique<Parent>();
    parent->child = TRY(sys::spawn(options));
    parent->lifeline = std::move(sockets.first);
    sockets.second.reset();

    int error = ECHILD;
    sys::retry([&] { return ::recv(parent->lifeline.get(), &error, sizeof error, MSG_WAITALL); });
    if (error != 0)
        return fail(Error::system(error, "starting", options.argv.at(1)));
    return Spawned{std::move(parent), {std::move(pipes[0].read), std::move(pipes[1].read)}};
}

HostProcess* HostProcess::follow(QObject* parent, Spawned spawned, Bounds bounds,
                                 std::function<void(Ended)> done)
{
    auto* process = new HostProcess(parent);
    process->m_parent = std::move(spawned.parent);
    process->m_mostBytes = bounds.bytes;
    process->m_done = std::move(done);
    for (std::size_t at = 0; at < spawned.pipes.size(); ++at) {
        Reader& reader = process->m_readers.at(at);
        reader.pipe = std::move(spawned.pipes.at(at));
        reader.watch = {reader.pipe.get(), loop::FdWatch::Ready::ToRead,
                        [process, &reader] { process->read(reader); }, process};
        reader.watch.setEnabled(true);
    }
    process->m_ended = {process->m_parent->child.pidFd(), loop::FdWatch::Ready::ToRead,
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
    m_parent->lifeline.reset();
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
    m_ended = {};
    m_deadline.stop();
    for (Reader& reader : m_readers) {
        while (!reader.stream.truncated && read(reader)) {
        }
        reader.watch = {};
    }
    deleteLater();
    m_done({m_parent->child.wait().value_or(128 + SIGKILL), m_timedOut, std::move(m_readers[0].stream),
            std::move(m_readers[1].stream)});
}

} // namespace paddock::ask
