#include "ui/window/instance.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"

#include <QCryptographicHash>
#include <QDeadlineTimer>
#include <QJsonDocument>
#include <QLocalServer>
#include <QLocalSocket>
#include <QThread>
#include <poll.h>
#include <sys/file.h>

namespace paddock::ui {
namespace {

constexpr qint64 longestHandover = 64 << 10;

/// A window on another display, as over `ssh -X`, would be of no use to whoever asks here.
std::string instancePath(const sys::Places& places)
{
    const auto wayland = qgetenv("WAYLAND_DISPLAY");
    auto display = wayland.isEmpty() ? qgetenv("DISPLAY") : wayland;
    if (display.endsWith(".0"))
        display.chop(2);
    const auto digest = QCryptographicHash::hash(display, QCryptographicHash::Sha256);
    return places.run() + "/window-" + digest.toHex().left(8).toStdString();
}

bool handOver(const std::string& socketPath, const std::string& line, const QDeadlineTimer& deadline)
{
    const auto socket = sys::connectUnix(socketPath);
    return socket && sys::writeAll(socket->get(), line) &&
           sys::waitFor(socket->get(), POLLIN, static_cast<int>(deadline.remainingTime())) &&
           sys::readAll(socket->get(), 16).value_or("") == "taken\n";
}

} // namespace

Result<std::optional<Instance>> Instance::claim(const sys::Places& places, const QJsonObject& message,
                                                int timeoutMs)
{
    const auto line = QJsonDocument(message).toJson(QJsonDocument::Compact).toStdString() + '\n';
    if (std::ssize(line) > longestHandover)
        return fail(Error::Code::Limit, "the folder or the sandbox's name is too long");
    const auto path = instancePath(places);
    ignore(sys::makeFolders(places.run()));
    Instance instance;
    instance.m_lock = sys::openAt(AT_FDCWD, path + ".lock", O_RDWR | O_CREAT, 0600).value_or(sys::UniqueFd());
    // The holder may not listen yet, or be closing.
    for (const QDeadlineTimer deadline(timeoutMs); !deadline.hasExpired(); QThread::msleep(20)) {
        if (::flock(instance.m_lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            instance.m_listener = sys::listenUnix(path + ".sock").value_or(sys::UniqueFd());
            return std::optional(std::move(instance));
        }
        if (handOver(path + ".sock", line, deadline))
            return std::optional<Instance>();
    }
    return fail(Error::Code::State, "a window is open but does not answer; close it, and try again");
}

void Instance::serve(QObject* context, const std::function<void(const QJsonObject&)>& take)
{
    auto* server = new QLocalServer(context);
    if (!m_listener || !server->listen(m_listener.release()))
        return;
    QObject::connect(server, &QLocalServer::newConnection, server, [server, take] {
        auto* later = server->nextPendingConnection();
        later->setReadBufferSize(longestHandover);
        QObject::connect(later, &QLocalSocket::disconnected, later, &QObject::deleteLater);
        QObject::connect(later, &QLocalSocket::readyRead, later, [later, take] {
            if (!later->canReadLine())
                return;
            take(QJsonDocument::fromJson(later->readLine()).object());
            later->write("taken\n");
            later->disconnectFromServer();
        });
    });
}

} // namespace paddock::ui
