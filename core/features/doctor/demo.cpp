#include "core/features/doctor/demo.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"

#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>

namespace paddock::demo {
namespace {

Result<> writeSample(const Sample& sample)
{
    constexpr std::string_view prefix = "demo/project/";
    for (const auto& file : resources::under(prefix)) {
        const auto path = sys::joinPath(sample.project, file.name.substr(prefix.size()));
        TRY(sys::makeFolders(sys::parentPath(path), 0755));
        TRY(sys::writeFileAt(AT_FDCWD, path, file.content));
    }
    return sys::writeFileAt(AT_FDCWD, sample.command.back(),
                            "A made-up secret that no sandbox should see.\n");
}

void serveGuide(QTcpSocket* socket)
{
    socket->setReadBufferSize(8192);
    QTimer::singleShot(10000, socket, &QObject::deleteLater);
    QObject::connect(socket, &QTcpSocket::readyRead, socket, [socket] {
        if (!socket->peek(8192).contains("\r\n\r\n"))
            return;
        socket->readAll();
        const std::string body(resources::get("demo/style-guide.md"));
        socket->write(QByteArray::fromStdString(
            "HTTP/1.1 200 OK\r\nContent-Type: text/markdown\r\nConnection: close\r\n"
            "Content-Length: " +
            std::to_string(body.size()) + "\r\n\r\n" + body));
        socket->disconnectFromHost();
    });
}

} // namespace

Result<Sample> makeSample(const std::string& parent)
{
    Sample sample;
    sample.folder = sys::joinPath(TRY(sys::realPath(parent)), "paddock-demo-" + sys::randomHex(3));
    sample.project = sample.folder + "/greeter";
    sample.command = {"sh", "demo-script.sh", sample.folder + "/private-notes.txt"};
    TRY(check(::mkdir(sample.folder.c_str(), 0700), "making the folder", sample.folder));
    if (const auto written = writeSample(sample); !written) {
        ignore(sys::removeTree(sample.folder));
        return fail(written.error());
    }
    return sample;
}

Result<std::uint16_t> Server::port()
{
    if (!m_listener) {
        m_listener = new QTcpServer(this);
        m_listener->setProxy(QNetworkProxy::NoProxy);
        connect(m_listener, &QTcpServer::newConnection, this, [this] {
            while (QTcpSocket* socket = m_listener->nextPendingConnection())
                serveGuide(socket);
        });
    }
    if (!m_listener->isListening() && !m_listener->listen(QHostAddress::LocalHost))
        return fail(Error::Code::System,
                    "starting the demo's server: " + m_listener->errorString().toStdString());
    return m_listener->serverPort();
}

} // namespace paddock::demo
