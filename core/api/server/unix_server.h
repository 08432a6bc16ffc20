#pragma once

#include "core/api/server/router.h"
#include "core/base/loop/fd_watch.h"
#include "core/base/sys/fd.h"

namespace paddock::rpc {

/// Serves the daemon's own user on a Unix socket, one message a line.
class UnixServer : public QObject {
public:
    explicit UnixServer(const Router& router) : m_router(router) {}
    ~UnixServer() override { close(); }

    Result<> listen(const std::string& path);
    /// Takes no more clients, and removes the socket's file.
    void close();
    /// The same, but the file stays, as after a crash. It tells clients that the daemon is wanted back.
    void abandon();

private:
    void accept();

    const Router& m_router;
    std::string m_path;
    sys::UniqueFd m_socket;
    loop::FdWatch m_readable;
};

/// A pidfd of the client. Empty if it is not on the Unix socket, or cannot be seen from here.
sys::UniqueFd processOf(const Peer& peer);

} // namespace paddock::rpc
