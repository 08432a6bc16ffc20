#include "core/api/server/web_socket_server.h"

#include "core/api/types/protocol.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>
#include <QWebSocket>
#include <QWebSocketServer>
#include <netinet/in.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::rpc {
namespace {

constexpr qint64 largestHandshake = 16 << 10;
constexpr int handshakeMs = 5000;
constexpr qsizetype mostHandshakes = 256;

class WebSocketPeer : public Peer {
public:
    WebSocketPeer(QWebSocket* socket, QObject* parent) : Peer(parent), m_socket(socket)
    {
        socket->setParent(this);
        socket->setMaxAllowedIncomingMessageSize(api::largestRequest);
        connect(socket, &QWebSocket::textMessageReceived, this,
                [this](const QString& message) { emit received(message.toStdString()); });
        connect(socket, &QWebSocket::disconnected, this, &QObject::deleteLater);
        connect(socket, &QWebSocket::bytesWritten, this, [this] {
            if (!isCongested())
                emit drained();
        });
    }

protected:
    void transmit(std::string message) override
    {
        // Only a client that keeps asking and never reads gets this far behind.
        if (unsentBytes() > 512U << 20)
            m_socket->abort();
        else
            m_socket->sendTextMessage(QString::fromStdString(message));
    }

    std::size_t unsentBytes() const override { return m_socket->bytesToWrite(); }

private:
    QWebSocket* m_socket;
};

bool sameSecret(std::string_view given, std::string_view token)
{
    unsigned difference = given.size() == token.size() ? 0 : 1;
    for (std::size_t at = 0; at < token.size(); ++at)
        difference |= static_cast<unsigned char>(token[at] ^ (at < given.size() ? given[at] : 0));
    return difference == 0;
}

/// The HTTP status that refuses a handshake, or "".
std::string_view refusalOf(std::string_view head, std::string_view token)
{
    bool authorised = false;
    for (const auto& line : text::split(head, '\n')) {
        const auto colon = line.find(':');
        const std::string name = text::lowerAscii(text::trim(line.substr(0, colon)));
        const auto value =
            colon == std::string::npos ? "" : text::trim(std::string_view(line).substr(colon + 1));
        if (name == "origin" || name == "sec-websocket-origin")
            return "403 Forbidden";
        if (name == "authorization" && text::lowerAscii(value.substr(0, 7)) == "bearer ")
            authorised = sameSecret(text::trim(value.substr(7)), token);
    }
    return authorised ? "" : "401 Unauthorized";
}

} // namespace

WebSocketServer::WebSocketServer(const Router& router)
    : m_router(router), m_listener(new QTcpServer(this)),
      m_upgrader(new QWebSocketServer({}, QWebSocketServer::NonSecureMode, this)), m_token(sys::randomHex(32))
{
    m_listener->setProxy(QNetworkProxy::NoProxy);
    connect(m_upgrader, &QWebSocketServer::newConnection, this, &WebSocketServer::accept);
    connect(m_listener, &QTcpServer::newConnection, this, [this] {
        while (QTcpSocket* socket = m_listener->nextPendingConnection())
            authenticate(socket);
    });
}

WebSocketServer::~WebSocketServer()
{
    if (!m_file.empty())
        ::unlink(m_file.c_str());
}

Result<std::uint16_t> WebSocketServer::reserve()
{
    constexpr const char* operation = "listening on loopback";
    m_reserved = TRY(sys::ownFd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), operation));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    TRY(check(::bind(m_reserved.get(), reinterpret_cast<sockaddr*>(&address), size), operation));
    TRY(check(::getsockname(m_reserved.get(), reinterpret_cast<sockaddr*>(&address), &size), operation));
    return ntohs(address.sin_port);
}

Result<> WebSocketServer::listen(const std::string& file)
{
    TRY(check(::listen(m_reserved.get(), SOMAXCONN), "listening on loopback"));
    if (!m_listener->setSocketDescriptor(m_reserved.get()))
        return fail(Error::Code::System, "listening on loopback: " + m_listener->errorString().toStdString());
    m_reserved.release();
    const std::uint16_t port = m_listener->serverPort();
    const Json address{{"version", 1}, {"url", "ws://127.0.0.1:" + std::to_string(port)}, {"token", m_token}};
    TRY(sys::replaceFile(file, address.dump() + '\n', 0600, sys::Durability::Unsynced));
    m_file = file;
    return {};
}

void WebSocketServer::authenticate(QTcpSocket* socket)
{
    // Owns the socket until the upgrade. Among too many, the oldest makes way.
    m_handshakes.removeAll(nullptr);
    if (m_handshakes.size() >= mostHandshakes)
        delete m_handshakes.takeFirst();
    auto* deadline = new QTimer(m_listener);
    m_handshakes << deadline;
    socket->setParent(deadline);
    socket->setReadBufferSize(largestHandshake);
    socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    connect(deadline, &QTimer::timeout, deadline, &QObject::deleteLater);
    connect(socket, &QTcpSocket::disconnected, deadline, &QObject::deleteLater);
    deadline->start(handshakeMs);

    connect(socket, &QTcpSocket::readyRead, deadline, [this, socket, deadline] {
        const std::string bytes = socket->peek(largestHandshake).toStdString();
        const auto end = bytes.find("\r\n\r\n");
        if (end == std::string::npos && std::ssize(bytes) < largestHandshake)
            return;
        disconnect(socket, &QTcpSocket::readyRead, deadline, nullptr);
        const auto refusal = end == std::string::npos
                                 ? "431 Request Header Fields Too Large"
                                 : refusalOf(std::string_view(bytes).substr(0, end), m_token);
        if (!refusal.empty()) {
            socket->write(QByteArray::fromStdString("HTTP/1.1 " + std::string(refusal) +
                                                    "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"));
            return socket->disconnectFromHost();
        }
        socket->setReadBufferSize(0);
        socket->setParent(m_upgrader);
        deadline->deleteLater();
        m_upgrader->handleConnection(socket);
    });
}

void WebSocketServer::accept()
{
    while (QWebSocket* socket = m_upgrader->nextPendingConnection())
        m_router.serve(*new WebSocketPeer(socket, this));
}

} // namespace paddock::rpc
