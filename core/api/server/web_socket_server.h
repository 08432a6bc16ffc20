#pragma once

#include "core/api/server/router.h"
#include "core/base/sys/fd.h"

class QTcpServer;
class QTcpSocket;
class QWebSocketServer;

namespace paddock::rpc {

/// Serves whoever holds its token, on loopback. Any user's program and any web page can reach that port,
/// so the token and the Origin are checked before the upgrade.
class WebSocketServer : public QObject {
public:
    explicit WebSocketServer(const Router& router);
    ~WebSocketServer() override;

    /// Takes a port, to which nothing can connect yet.
    Result<std::uint16_t> reserve();
    /// Opens it, and writes the address and the token to `file`, for the user alone.
    Result<> listen(const std::string& file);

private:
    void authenticate(QTcpSocket* socket);
    void accept();

    const Router& m_router;
    sys::UniqueFd m_reserved;
    QTcpServer* m_listener;
    QWebSocketServer* m_upgrader;
    QList<QPointer<QObject>> m_handshakes; ///< Oldest first.
    std::string m_token;
    std::string m_file;
};

} // namespace paddock::rpc
