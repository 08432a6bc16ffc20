#include "tests/support/cli/running.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "tests/support/world/expect.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace paddock::test {

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome)
{
    return stream << "status " << outcome.status << "\nout: " << outcome.out.substr(0, 4000)
                  << "\nerr: " << outcome.err.substr(0, 4000);
}

Running::Running(const std::vector<std::string>& argv, const sys::Environment& environment,
                 const std::string& folder, Streams streams)
    : m_streams(streams)
{
    sys::SpawnOptions options{.argv = argv, .environment = environment, .folder = folder};
    if (streams == Streams::Terminal) {
        m_out = must(sys::openAt(AT_FDCWD, "/dev/ptmx", O_RDWR | O_NOCTTY));
        must(check(::unlockpt(m_out.get()), "unlocking a terminal"));
        const auto inner = must(sys::ownFd(::ioctl(m_out.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC),
                                           "opening a terminal"));
        m_in = must(sys::duplicate(m_out.get()));
        resize(24, 80);
        options.argv.insert(options.argv.begin(), {"/usr/bin/setsid", "--ctty"});
        options.fds = {inner.get(), inner.get(), inner.get()};
        m_child = must(sys::spawn(options));
        return;
    }
    auto in = must(sys::makePipe());
    auto out = must(sys::makePipe());
    auto err = must(sys::makePipe());
    options.fds = {in.read.get(), out.write.get(), err.write.get()};
    m_child = must(sys::spawn(options));
    m_in = std::move(in.write);
    m_out = std::move(out.read);
    m_err = std::move(err.read);
    must(sys::setNonBlocking(m_in.get()));
}

void Running::type(std::string_view bytes)
{
    must(sys::writeAll(m_in.get(), bytes));
}

void Running::closeInput()
{
    m_in.reset();
}

void Running::resize(int rows, int cols)
{
    const winsize size{static_cast<unsigned short>(rows), static_cast<unsigned short>(cols), 0, 0};
    must(check(::ioctl(m_out.get(), TIOCSWINSZ, &size), "resizing a terminal"));
}

bool Running::pump(std::string_view& input)
{
    std::array<pollfd, 3> watched{
        {{m_out.get(), POLLIN, 0}, {m_err.get(), POLLIN, 0}, {input.empty() ? -1 : m_in.get(), POLLOUT, 0}}};
    if (::poll(watched.data(), watched.size(), 60000) <= 0)
        return false;
    const auto drain = [&](sys::UniqueFd& source, std::string& into) {
        std::array<char, 65536> buffer;
        if (const auto count = ::read(source.get(), buffer.data(), buffer.size()); count > 0)
            into.append(buffer.data(), count);
        else
            source.reset();
    };
    if (watched[0].revents != 0)
        drain(m_out, m_outcome.out);
    if (watched[1].revents != 0)
        drain(m_err, m_outcome.err);
    if (watched[2].revents != 0) {
        const auto count = ::write(m_in.get(), input.data(), input.size());
        input.remove_prefix(count >= 0 ? count : errno == EAGAIN ? 0 : input.size());
    }
    return true;
}

void Running::await(std::string_view text)
{
    for (std::string_view none; m_outcome.out.find(text, m_seen) == std::string::npos;)
        if ((!m_out && !m_err) || !pump(none))
            throw std::runtime_error("never saw \"" + text::visible(text) + "\" in: " +
                                     text::visible(m_outcome.out.substr(m_seen)) + "\nerr: " + m_outcome.err);
    m_seen = m_outcome.out.find(text, m_seen) + text.size();
}

Outcome Running::finish(std::string_view input)
{
    while (m_out || m_err) {
        if (input.empty() && m_streams == Streams::Pipes)
            closeInput();
        if (!pump(input))
            throw std::runtime_error("the program hangs after: " + m_outcome.out + "\nerr: " + m_outcome.err);
    }
    m_outcome.status = m_child.wait(60000).value_or(-1);
    return m_outcome;
}

} // namespace paddock::test
