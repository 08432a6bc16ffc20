#include "core/asking/host_process.h"

#include <csignal>
#include <unistd.h>

namespace paddock::asking {

Result<HostProcess*> HostProcess::start(QObject& parent, sys::SpawnOptions options, Bounds bounds,
                                        std::function<void(Ended)> done)
{
    std::array<sys::Pipe, 2> pipes;
    for (auto& pipe : pipes) {
        pipe = TRY(sys::makePipe());
        TRY(sys::setNonBlocking(pipe.read.get()));
    }
    options.fds = {-1, pipes[0].write.get(), pipes[1].write.get()};
    options.newSession = true;
    auto child = TRY(sys::spawn(options));

    auto* process = new HostProcess(&parent);
    process->m_child = std::move(child);
    process->m_mostBytes = bounds.bytes;
    process->m_done = std::move(done);
    for (std::size_t at = 0; at < pipes.size(); ++at) {
        Reader& reader = process->m_readers.at(at);
        reader.pipe = std::move(pipes.at(at).read);
        reader.watch = {reader.pipe.get(), loop::FdWatch::Ready::ToRead,
                        [process, &reader] { process->read(reader); }};
        reader.watch.setEnabled(true);
    }
    process->m_ended = {process->m_child.pidFd(), loop::FdWatch::Ready::ToRead,
                        [process] { process->finish(); }};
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
    // Until the child is reaped, no other group can have its number.
    if (m_ended.isEnabled())
        ::kill(-m_child.pid(), SIGKILL);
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

} // namespace paddock::asking
