#include "ui/client/api.h"

#include "core/api/client/launcher.h"
#include "core/api/client/succession.h"
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/bytes.h"
#include "ui/kit/background.h"
#include "ui/kit/wording.h"

#include <QNetworkProxy>
#include <QTimer>
#include <QWebSocket>
#include <nlohmann/json.hpp>

namespace paddock::ui {
namespace {

constexpr int retryMs = 1000;
/// Of daemons that are started for surviving sandboxes, within a minute.
constexpr int mostRevivals = 3;
constexpr int revivalMemoryMs = 60'000;
constexpr qsizetype longestParsedAtOnce = 1 << 20;

/// If that would lose anything, the window uses the old daemon, and says so.
Result<> startOrUpgrade(const sys::Places& places)
{
    client::Connection daemon(TRY(client::connectOrStartDaemon(places)));
    if (const auto status = daemon.call(api::DaemonStatus{}))
        TRY(client::finishUpgrade(places, daemon, *status));
    return {};
}

Result<api::WebSocketAddress> findDaemon(const sys::Places& places, bool mayStart)
{
    // A daemon that died leaves its file behind, and by now the port may be another user's. The
    // Unix socket is ours alone, so an answer there shows that the file is current.
    if (mayStart)
        TRY(startOrUpgrade(places));
    else
        TRY(sys::connectUnix(places.apiSocket()));
    const auto content = TRY(sys::readFile(places.webSocketFile()));
    auto address = api::decode<api::WebSocketAddress>(text::decodeJson(content).value_or(Json()));
    if (!address || address->url.empty() || address->token.empty())
        return fail(Error::Code::Protocol,
                    places.webSocketFile() + " is damaged; run `paddock daemon restart`");
    return address;
}

std::unexpected<Error> noConnection()
{
    return fail(Error::Code::State, Api::tr("Paddock's daemon is not running").toStdString());
}

} // namespace

/// A notification if it has a name, or else a reply.
struct Api::Message {
    api::Notification notification;
    qint64 id = 0;
    Decoded reply;
    api::Any errorData;
};

Api::Message Api::parse(const QString& text, const std::function<Decoder(qint64 id)>& decoderFor)
{
    Message message;
    auto json = text::decodeJson(text.toStdString());
    if (!json || !json->is_object())
        return message;
    if (Json& method = (*json)["method"]; method.is_string()) {
        message.notification = {method, api::Any(std::move((*json)["params"]))};
        return message;
    }
    message.id = (*json)["id"].is_number() ? (*json)["id"].get<qint64>() : 0;
    if (Json& error = (*json)["error"]; error.is_object()) {
        message.reply = fail(codeFromName(error["data"].value("type", "")), error.value("message", ""));
        message.errorData = api::Any(std::move(error["data"]));
    } else if (const Decoder decoder = decoderFor(message.id)) {
        message.reply = decoder((*json)["result"]);
    }
    return message;
}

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
        [this](const Result<api::WebSocketAddress>& address) {
            m_locating = false;
            if (address)
                open(*address);
            else
                lose(sentence(address.error()));
        });
}

void Api::open(const api::WebSocketAddress& address)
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
    QNetworkRequest request(QUrl(QString::fromStdString(address.url)));
    request.setRawHeader("Authorization", "Bearer " + QByteArray::fromStdString(address.token));
    m_socket->open(request);
}

void Api::lose(const QString& reason)
{
    if (auto* socket = std::exchange(m_socket, nullptr)) {
        socket->disconnect(this);
        socket->deleteLater();
    }
    m_hasSurvivors = client::countSurvivors(m_places) > 0;
    if (m_connected && m_hasSurvivors && m_revivesSandboxes && m_revivals < mostRevivals) {
        ++m_revivals;
        QTimer::singleShot(revivalMemoryMs, this, [this] { --m_revivals; });
        m_startWanted = true;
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

void Api::send(const char* method, const void* params, const api::Type& type, Pending pending)
{
    if (const bool cancelled = m_cancelledEarly.removeOne(pending.context); cancelled || !m_connected) {
        const Decoded refusal =
            cancelled ? fail(Error::Code::Cancelled, "the call was cancelled") : noConnection();
        QTimer::singleShot(0, pending.context.data(),
                           [callback = std::move(pending.callback), refusal] { callback(refusal); });
        return;
    }
    m_pending[++m_lastId] = std::move(pending);
    Json message{{"jsonrpc", "2.0"}, {"id", m_lastId}, {"method", method}};
    message["params"] = api::encode(params, type, api::Flow::ToDaemon);
    m_socket->sendTextMessage(QString::fromStdString(text::encodeJson(std::move(message))));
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
    call(api::RpcCancel{api::Any(pending->first)}, this, [this, id = pending->first, tooLate](const auto&) {
        if (const auto still = m_pending.find(id); still != m_pending.end() && still->second.context)
            tooLate();
    });
}

void Api::readOn()
{
    while (!m_parsing && !m_unread.isEmpty()) {
        const QString text = m_unread.takeFirst();
        if (text.size() <= longestParsedAtOnce) {
            handle(parse(text, [this](qint64 id) {
                const auto pending = m_pending.find(id);
                return pending == m_pending.end() ? nullptr : pending->second.decoder;
            }));
            continue;
        }
        QHash<qint64, Decoder> decoders;
        for (const auto& [id, pending] : m_pending)
            decoders[id] = pending.decoder;
        m_parsing = true;
        inBackground(
            m_socket, [text, decoders] { return parse(text, [&](qint64 id) { return decoders.value(id); }); },
            [this, socket = m_socket](const Message& message) {
                // A lost socket is deleted only later.
                if (socket != m_socket)
                    return;
                m_parsing = false;
                handle(message);
                readOn();
            });
    }
}

void Api::handle(const Message& message)
{
    if (!message.notification.name.empty()) {
        emit notified(message.notification);
        return;
    }
    const auto pending = m_pending.extract(message.id);
    m_errorData = message.errorData;
    if (pending && pending.mapped().context)
        pending.mapped().callback(message.reply);
    m_errorData = {};
}

} // namespace paddock::ui
