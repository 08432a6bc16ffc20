#include "core/supervisor/backend/receipts.h"

namespace paddock::backend {

Receipt Receipts::issue(std::uint64_t report, std::size_t bytes)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_heldBytes += bytes;
    }
    return {this, [self = shared_from_this(), report, bytes](void*) {
                ignore(sys::catching([&] { self->release(report, bytes); }));
            }};
}

void Receipts::release(std::uint64_t report, std::size_t bytes)
{
    const std::scoped_lock lock(m_mutex);
    m_heldBytes -= bytes;
    if (m_closed)
        return;
    m_released.push_back(report);
    if (m_released.size() == 1)
        m_workers.toMain([self = shared_from_this()] {
            if (self->m_onReleased)
                self->m_onReleased();
        });
}

std::size_t Receipts::heldBytes() const
{
    const std::scoped_lock lock(m_mutex);
    return m_heldBytes;
}

std::vector<std::uint64_t> Receipts::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_released, {});
}

void Receipts::close()
{
    m_onReleased = nullptr;
    const std::scoped_lock lock(m_mutex);
    m_closed = true;
}

} // namespace paddock::backend
