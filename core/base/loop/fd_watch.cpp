#include "core/base/loop/fd_watch.h"

#include "core/base/loop/boundary.h"

#include <QPointer>
#include <QSocketNotifier>

namespace paddock::loop {

FdWatch::FdWatch(int fd, Ready ready, std::function<void()> callback, QObject* owner)
    : m_notifier(new QSocketNotifier(ready == Ready::ToRead ? QSocketNotifier::Read : QSocketNotifier::Write))
{
    m_notifier->setSocket(fd);
    QObject::connect(m_notifier, &QSocketNotifier::activated, m_notifier,
                     [owner = QPointer(owner), callback = std::move(callback)] { runFor(owner, callback); });
}

FdWatch& FdWatch::operator=(FdWatch&& other) noexcept
{
    std::swap(m_notifier, other.m_notifier);
    return *this;
}

FdWatch::~FdWatch()
{
    setEnabled(false);
    if (m_notifier)
        m_notifier->deleteLater();
}

void FdWatch::setEnabled(bool enabled)
{
    if (m_notifier)
        m_notifier->setEnabled(enabled);
}

bool FdWatch::isEnabled() const
{
    return m_notifier && m_notifier->isEnabled();
}

} // namespace paddock::loop
