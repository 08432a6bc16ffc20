#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/network/http/exchange.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::http {
namespace {

bool isCompressed(const Head& reply)
{
    return std::ranges::any_of(reply.fields, [](const Field& field) {
        return text::lowerAscii(field.name) == "content-encoding" && !field.value.empty() &&
               text::lowerAscii(field.value) != "identity";
    });
}

Reader readerOfReplyTo(const Head& request)
{
    return Reader(request.method == "HEAD" ? Reader::Kind::ReplyToHead : Reader::Kind::Reply);
}

} // namespace

void Exchange::connect()
{
    enter(Stage::Connecting);
    m_event.verdict = isForService() ? RequestEvent::Verdict::Mock : RequestEvent::Verdict::Allow;
    if (m_connection.server &&
        (isForService() || m_connection.server->inputEnded() || !m_connection.server->input.empty()))
        m_connection.server.reset();
    m_serverIsReused = m_connection.server != nullptr;
    if (m_serverIsReused)
        return;
    auto then = [weak = weak_from_this()](Result<sys::UniqueFd> socket) {
        if (const auto self = weak.lock(); self && self->m_stage == Stage::Connecting)
            self->onServer(std::move(socket));
    };
    if (isForService())
        return m_connection.shared->observer.reach(m_decision.matched->mock.sandbox,
                                                   m_decision.matched->mock.port, std::move(then));
    // A copy, since dialling can end the connection, which drops the original.
    const auto dial = m_connection.handover.dial;
    dial(std::move(then));
}

void Exchange::onServer(Result<sys::UniqueFd> socket)
{
    m_connection.wake();
    if (!socket && socket.error().code() == Error::Code::Untrusted) {
        m_event.asked = true;
        return refuse(socket.error().message(),
                      {403, "denied", "the connection was denied: " + socket.error().message(),
                       fmt::format("To ask the user, run: paddock-ask host {} --reason WHY",
                                   m_connection.destination.host.withPort(m_connection.destination.port))});
    }
    if (!socket)
        return failUpstream(socket.error().message());
    auto server = std::make_shared<BufferedSocket>(m_connection.io, std::move(*socket));
    if (m_connection.destination.tls && !isForService()) {
        auto session = m_connection.shared->tls.towardsServer(m_connection.destination.host);
        if (!session)
            return failUpstream(session.error().message());
        server->useTls(std::move(*session));
    }
    m_connection.server = std::move(server);
}

void Exchange::failUpstream(const std::string& cause)
{
    m_connection.server.reset();
    if (m_event.status != 0)
        return abandon(cause);
    m_event.error = cause;
    const std::string whom =
        isForService() ? "the mock in the sandbox " + text::visible(m_decision.matched->mock.sandbox)
                       : m_connection.destination.host.text();
    refuse(m_event.rule, {502, "upstream", fmt::format("no usable reply from {}: {}", whom, cause),
                          cause.contains("certificate")
                              ? "If it has a private authority, the user can name that in network.ca_file."
                              : "The request is allowed, so there is nothing to ask for."});
}

bool Exchange::awaitServer()
{
    if (!m_connection.server)
        return false;
    BufferedSocket& server = *m_connection.server;
    if (!server.isReady()) {
        if (!server.failure())
            return false;
        failUpstream(std::string(*server.failure()));
        return true;
    }

    // Only now, with the server verified, does a secret go into a buffer.
    enter(Stage::Forwarding);
    m_replyReader = readerOfReplyTo(m_request);
    if (!isForService())
        m_masker = Masker(m_plan->secretsFor(m_connection.destination.host, m_connection.destination.port));
    for (const Secret* secret : m_decision.secrets) {
        m_event.secrets.push_back(secret->name);
        m_connection.shared->observer.secretUsed(secret->name, m_event.host);
    }
    server.output += m_decision.outgoing.bytes();
    appendBody(server.output, std::exchange(m_body, {}), m_reader.framing() == Reader::Framing::Chunked,
               m_reader.isDone());
    return true;
}

bool Exchange::forward()
{
    const bool moved = forwardRequest();
    if (m_stage != Stage::Forwarding)
        return true;
    if (!m_connection.client->hasRoom())
        return moved;
    return (m_event.status == 0 ? forwardReplyHead() : forwardReplyBody()) || moved;
}

bool Exchange::forwardRequest()
{
    BufferedSocket& client = *m_connection.client;
    if (m_reader.isDone() || !m_connection.server->hasRoom())
        return false;
    const auto before = client.input.size();
    const auto piece = m_reader.readBody(client.input);
    if (!piece) {
        refuseMalformed(piece.error());
        return true;
    }
    m_event.sent += piece->size();
    appendBody(m_connection.server->output, *piece, m_reader.framing() == Reader::Framing::Chunked,
               m_reader.isDone());
    if (!m_reader.isDone() && client.inputEnded())
        abandon("the program hung up");
    return client.input.size() != before;
}

bool Exchange::forwardReplyHead()
{
    BufferedSocket& server = *m_connection.server;
    auto reply = m_replyReader.readHead(server.input);
    if (reply && !*reply && !server.inputEnded())
        return false;

    if (!reply) {
        failUpstream(reply.error().message());
    } else if (!*reply && m_serverIsReused && server.input.empty()) {
        // The client has reused its connection too, and knows best whether to try again.
        m_event.error = "the server had closed the connection";
        end(Outcome::Close);
    } else if (!*reply) {
        failUpstream(server.failure().value_or("it hung up"));
    } else if ((*reply)->status == 101 && !m_decision.webSocket) {
        failUpstream("it switched protocols unasked");
    } else if ((*reply)->status < 200 && (*reply)->status != 101) {
        m_replyReader = readerOfReplyTo(m_request);
    } else if (!m_masker.isEmpty() && !m_replyReader.isDone() && isCompressed(**reply)) {
        failUpstream("it compressed its reply unasked, so that could not be checked for secrets");
    } else if (m_decision.asksModel && m_plan->tokens && !m_replyReader.isDone() && isCompressed(**reply)) {
        failUpstream("it compressed its reply unasked, so its tokens could not be counted");
    } else {
        passOnHead(std::move(**reply));
    }
    return true;
}

void Exchange::passOnHead(Head reply)
{
    m_event.status = reply.status;
    if (m_decision.asksModel && reply.status / 100 == 2 && !isCompressed(reply))
        m_tokenMeter.emplace(text::lowerAscii(reply.value("content-type")).starts_with("text/event-stream"));
    const auto framing = m_replyReader.framing();
    m_serverKeepsAlive = reply.keepsAlive() && framing != Reader::Framing::UntilEnd && !isForService();
    m_chunksReply = framing == Reader::Framing::Chunked && !m_request.isOld;
    m_closing = m_closing || framing == Reader::Framing::UntilEnd;
    // Alt-Svc offers HTTP/3, which cannot leave a sandbox.
    for (const char* name : {"connection", "keep-alive", "trailer", "alt-svc"})
        reply.remove(name);
    if (m_request.isOld)
        reply.remove("transfer-encoding");
    if (reply.status != 101)
        reply.remove("upgrade");
    if (reply.status == 101 || m_closing)
        reply.fields.push_back({"Connection", reply.status == 101 ? "Upgrade" : "close"});
    if (isForService())
        reply.fields.push_back({"Paddock-Verdict", "mock"});
    m_connection.client->output += m_masker.whole(reply.bytes());

    if (reply.status == 101 && !m_masker.isEmpty())
        m_frames.emplace(m_masker);
    if (reply.status == 101)
        enter(Stage::Tunnelling);
    else
        forwardReplyBody();
}

bool Exchange::forwardReplyBody()
{
    BufferedSocket& server = *m_connection.server;
    const auto before = server.input.size();
    auto piece = m_replyReader.readBody(server.input);
    if (!piece) {
        failUpstream(piece.error().message());
        return true;
    }
    const bool whole = m_replyReader.isDone() || (m_replyReader.framing() == Reader::Framing::UntilEnd &&
                                                  server.inputEnded() && !server.failure());
    m_event.received += piece->size();
    countTokens(*piece);
    if (whole && m_tokenMeter && !m_tokenMeter->sawUsage())
        m_connection.shared->observer.tokensUsed(m_connection.shared->tokens, true);
    appendBody(m_connection.client->output, m_masker.feed(std::move(*piece), whole), m_chunksReply, whole);
    if (whole) {
        if (!m_serverKeepsAlive || !m_reader.isDone() || !server.output.empty())
            m_connection.server.reset();
        endReply();
    } else if (server.inputEnded()) {
        // The client gets what came. Its own framing shows it the cut, unless there is none.
        m_event.error = server.failure().value_or("the server hung up in the middle of its reply");
        end(m_replyReader.framing() == Reader::Framing::UntilEnd || m_request.isOld ? Outcome::Reset
                                                                                    : Outcome::Close);
    } else {
        return server.input.size() != before;
    }
    return true;
}

bool Exchange::tunnel()
{
    BufferedSocket& client = *m_connection.client;
    BufferedSocket& server = *m_connection.server;
    const auto before = client.input.size() + server.input.size();
    if (server.hasRoom() && m_stage == Stage::Tunnelling) {
        const auto passing = m_decision.asksModel
                                 ? m_clientFrames.feed(client.input, [this] { return mayUseTokens(); })
                                 : client.input.size();
        m_event.sent += passing;
        server.output.append(client.input, 0, passing);
        client.input.erase(0, passing);
        if (!client.input.empty()) {
            askForTokens();
            return true;
        }
    }
    if (client.hasRoom()) {
        const auto piece =
            m_frames ? m_frames->feed(server.input) : Result<std::string>(std::exchange(server.input, {}));
        if (!piece) {
            abandon(piece.error().message());
            return true;
        }
        m_event.received += piece->size();
        if (m_decision.asksModel)
            countTokensInFrames(*piece);
        client.output += *piece;
        if (server.inputEnded())
            end(Outcome::Close);
    }
    if (client.inputEnded() && client.input.empty() && server.output.empty())
        end(Outcome::Close);
    return client.input.size() + server.input.size() != before;
}

} // namespace paddock::http
