#include "core/supervisor/runner/input_queue.h"

#include <poll.h>
#include <unistd.h>

namespace paddock::runner {
namespace {

constexpr std::size_t mostQueuedInput = 32 << 20;

std::unexpected<Error> inputClosed()
{
    return fail(Error::Code::State, "the command's input is closed");
}

} // namespace

InputQueue::InputQueue(Loop& loop, sys::UniqueFd fd)
    : m_fd(std::move(fd)), m_writable(loop, m_fd.get(), POLLOUT, [this] { flush(); })
{}

InputQueue::~InputQueue()
{
    shut();
}

bool InputQueue::write(std::string bytes, OnWritten done)
{
    if (!m_fd || m_closing) {
        done(inputClosed());
    } else if (m_bytes + bytes.size() > mostQueuedInput) {
        done(fail(Error::Code::Limit,
                  "32 MB of input are already waiting; wait for replies before sending more"));
    } else {
        m_bytes += bytes.size();
        m_items.push_back({std::move(bytes), 0, std::move(done)});
        flush();
        return true;
    }
    return false;
}

void InputQueue::close()
{
    m_closing = true;
    flush();
}

void InputQueue::flush()
{
    while (!m_items.empty()) {
        Item& item = m_items.front();
        const auto count = sys::retry([&] {
            return ::write(m_fd.get(), item.bytes.data() + item.written, item.bytes.size() - item.written);
        });
        if (count < 0 && errno == EAGAIN)
            break;
        if (count < 0)
            return shut();
        m_bytes -= count;
        item.written += count;
        if (item.written == item.bytes.size()) {
            const auto done = std::move(item.done);
            m_items.pop_front();
            done({});
        }
    }
    m_writable.setEnabled(!m_items.empty());
    if (m_closing && m_items.empty())
        shut();
}

void InputQueue::shut()
{
    m_writable = {};
    m_fd.reset();
    m_bytes = 0;
    for (const auto& item : std::exchange(m_items, {}))
        item.done(inputClosed());
}

} // namespace paddock::runner
