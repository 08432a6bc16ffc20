#include "ui/activity/poll.h"

#include "ui/client/api.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

Poll::Poll(Api& api, QString method, std::chrono::milliseconds interval, QObject* parent)
    : QObject(parent), m_api(api), m_method(std::move(method))
{
    m_clock.setInterval(interval);
    connect(&m_clock, &QTimer::timeout, this, &Poll::ask);
}

void Poll::start(const QJsonObject& params)
{
    if (isActive() && params == m_params)
        return;
    stop();
    m_params = params;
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
    m_api.call(m_method, m_params, m_call.get(), [this](const Api::Reply& reply) {
        m_call.release()->deleteLater();
        if (!reply) {
            emit failed(sentence(reply.error()));
            return;
        }
        const auto elapsed = m_sinceAnswer.isValid() ? std::max<qint64>(m_sinceAnswer.elapsed(), 1) : 0;
        m_sinceAnswer.start();
        emit answered(*reply, elapsed);
    });
}

} // namespace paddock::ui
