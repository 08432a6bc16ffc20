#include "ui/client/api.h"

#include "core/api/client/launcher.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/bytes.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"

#include <QJsonDocument>
#include <QNetworkProxy>
#include <QTimer>
#include <QWebSocket>

namespace paddock::ui {
namespace {

constexpr int retryMs = 1000;
constexpr qsizetype longestParsedAtOnce = 1 << 20;

Result<QJsonObject> findDaemon(const sys::Places& places, bool mayStart)
{
    // A daemon that died leaves its file behind, and by now the port may be another user's. The
    // Unix socket is ours alone, so an answer there shows that the file is current.
    TRY(mayStart ? client::connectOrStartDaemon(places) : sys::connectUnix(places.apiSocket()));
    const auto content = TRY(sys::readFile(places.webSocketFile()));
    auto address = QJsonDocument::fromJson(QByteArray::fromStdString(content)).object();
    if (!address.value("url").isString() || !address.value("token").isString())
        return fail(Error::Code::Protocol, places.webSocketFile() + " is damaged; run `paddock daemon stop`");
    return address;
}

QJsonObject parsed(const QString& text)
{
    return QJsonDocument::fromJson(text.toUtf8()).object();
}

Api::Reply replyIn(const QJsonObject& message)
{
    if (!message.contains("error"))
        return message["result"];
    const auto error = message["error"];
    return fail(codeFromName(error["data"]["type"].toString().toStdString()), bytesOf(error["message"]));
}

Api::Reply noConnection()
{
    return fail(Error::Code::State, Api::tr("Paddock's daemon is not running").toStdString());
}

} // namespace

Api::Api(sys::Places places, QObject* parent)
    : QObject(parent), m_places(std::move(places)), m_retry(new QTimer(this))
{
    m_retry->setSingleShot(true);
    m_retry->setInterval(retryMs);
    connect(m_retry, &QTimer::timeout, this, &Api::locate);
}

Api::~Api()
{
    if (m_socket)
        m_socket->disconnect(this);
}

void Api::start()
{
    if (m_connected)
        return;
    m_startWanted = true;
    locate();
}

void Api::locate()
{
    if (m_locating || m_socket)
        return;
    m_locating = true;
    const bool mayStart = std::exchange(m_startWanted, false);
    if (mayStart)
        m_lossReported = false;
    inBackground(
        this, [places = m_places, mayStart] { return findDaemon(places, mayStart); },
        [this](const Result<QJsonObject>& address) {
            m_locating = false;
            if (address)
                open(*address);
            else
                lose(sentence(address.error()));
        });
}

void Api::open(const QJsonObject& address)
{
    m_socket = new QWebSocket(QString(), QWebSocketProtocol::VersionLatest, this);
    m_socket->setProxy(QNetworkProxy::NoProxy);
    connect(m_socket, &QWebSocket::textMessageReceived, this, [this](const QString& text) {
        m_unread << text;
        readOn();
    });
    connect(m_socket, &QWebSocket::connected, this, [this] {
        m_connected = true;
        m_startWanted = false;
        m_lossReported = false;
        emit connected();
    });
    connect(m_socket, &QWebSocket::stateChanged, this, [this](QAbstractSocket::SocketState state) {
        if (state == QAbstractSocket::UnconnectedState)
            lose(m_connected ? tr("Paddock's daemon has stopped.")
                             : tr("Paddock's daemon cannot be reached: %1.").arg(m_socket->errorString()));
    });
    QNetworkRequest request(QUrl(address["url"].toString()));
    request.setRawHeader("Authorization", "Bearer " + address["token"].toString().toUtf8());
    m_socket->open(request);
}

void Api::lose(const QString& reason)
{
    if (auto* socket = std::exchange(m_socket, nullptr)) {
        socket->disconnect(this);
        socket->deleteLater();
    }
    m_connected = false;
    m_parsing = false;
    m_unread.clear();
    for (const auto& [id, pending] : std::exchange(m_pending, {}))
        if (pending.context)
            pending.callback(noConnection());
    m_retry->start(m_startWanted ? 0 : retryMs);
    if (!std::exchange(m_lossReported, true))
        emit disconnected(reason);
}

void Api::call(const QString& method, const QJsonObject& params, QObject* context, Callback callback)
{
    if (const bool cancelled = m_cancelledEarly.removeOne(context); cancelled || !m_connected) {
        const Reply refusal =
            cancelled ? fail(Error::Code::Cancelled, "the call was cancelled") : noConnection();
        QTimer::singleShot(0, context, [callback = std::move(callback), refusal] { callback(refusal); });
        return;
    }
    m_pending[++m_lastId] = {context, std::move(callback)};
    const QJsonObject message{{"jsonrpc", "2.0"}, {"id", m_lastId}, {"method", method}, {"params", params}};
    m_socket->sendTextMessage(QString::fromUtf8(QJsonDocument(message).toJson(QJsonDocument::Compact)));
}

void Api::call(const QString& method, const QJsonObject& params)
{
    call(method, params, this, [](const Reply&) {});
}

void Api::cancel(QObject* context, const std::function<void()>& tooLate)
{
    const auto pending =
        std::ranges::find_if(m_pending, [&](const auto& entry) { return entry.second.context == context; });
    if (pending == m_pending.end()) {
        m_cancelledEarly.removeAll(nullptr);
        m_cancelledEarly << context;
        return;
    }
    call("rpc.cancel", {{"id", pending->first}}, this, [this, id = pending->first, tooLate](const Reply&) {
        if (const auto still = m_pending.find(id); still != m_pending.end() && still->second.context)
            tooLate();
    });
}

void Api::readOn()
{
    while (!m_parsing && !m_unread.isEmpty()) {
        const QString text = m_unread.takeFirst();
        if (text.size() <= longestParsedAtOnce) {
            handle(parsed(text));
            continue;
        }
        m_parsing = true;
        inBackground(
            m_socket, [text] { return parsed(text); },
            [this, socket = m_socket](const QJsonObject& message) {
                // A lost socket is deleted only later.
                if (socket != m_socket)
                    return;
                m_parsing = false;
                handle(message);
                readOn();
            });
    }
}

void Api::handle(const QJsonObject& message)
{
    if (message.contains("method")) {
        emit notification(message["method"].toString(), message["params"].toObject());
        return;
    }
    const auto pending = m_pending.extract(message["id"].toInteger());
    m_errorData = message["error"]["data"].toObject();
    if (pending && pending.mapped().context)
        pending.mapped().callback(replyIn(message));
    m_errorData = {};
}

} // namespace paddock::ui
