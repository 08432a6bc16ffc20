#include "ui/activity/poll.h"

#include "ui/kit/wording.h"

namespace paddock::ui {

Poll::Poll(Api& api, std::chrono::milliseconds interval, QObject* parent) : QObject(parent), m_api(api)
{
    m_clock.setInterval(interval);
    connect(&m_clock, &QTimer::timeout, this, &Poll::ask);
}

void Poll::restart(std::string params, Send send)
{
    if (isActive() && params == m_params)
        return;
    stop();
    m_params = std::move(params);
    m_send = std::move(send);
    m_clock.start();
    ask();
}

void Poll::stop()
{
    m_clock.stop();
    m_call.reset();
    m_sinceAnswer.invalidate();
}

void Poll::ask()
{
    if (m_call)
        return;
    m_call = std::make_unique<QObject>();
    m_send(m_call.get());
}

qint64 Poll::restartElapsed()
{
    const auto elapsed = m_sinceAnswer.isValid() ? std::max<qint64>(m_sinceAnswer.elapsed(), 1) : 0;
    m_sinceAnswer.start();
    return elapsed;
}

void Poll::report(const Error& error)
{
    emit failed(sentence(error));
}

} // namespace paddock::ui
