#pragma once

#include "core/network/http/connection_state.h"
#include "core/network/http/masker.h"
#include "core/network/http/token_meter.h"

namespace paddock::http {

/// One request and its reply. It reports one event, however it ends.
///
///     Collecting → Asking → Connecting → Forwarding → Tunnelling
///          └──────────┴──────────┴────────────┴→ Answering, when Paddock makes the reply
///
/// A request to a model may be AwaitingTokens before Connecting, and again before each message of a tunnel.
/// Its connection calls advance() whenever bytes have moved, and keeps `connection` alive until there is an
/// outcome.
class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    /// What becomes of the connection.
    enum class Outcome { KeepAlive, Close, Reset };

    /// `reader` has just read the request's head.
    Exchange(ConnectionState& connection, Reader reader);

    void start(Head request);
    void refuseMalformed(const Error& error);
    /// Whether anything changed.
    bool advance();
    /// Ends it if the plan now forbids it.
    void review();
    void failUpstream(const std::string& cause);
    void abandon(const std::string& cause);

    std::optional<Outcome> outcome() const { return m_outcome; }
    const std::optional<std::string>& error() const { return m_event.error; }

private:
    enum class Stage {
        Deciding,
        Collecting,
        Asking,
        AwaitingTokens,
        Connecting,
        Forwarding,
        Tunnelling,
        Answering,
        Draining,
        Over
    };

    // exchange.cpp: deciding, and Paddock's own replies.
    void judgeAfresh();
    bool passesRate(bool counts);
    void act();
    void sendContinue();
    bool collect();
    void ask();
    void onAnswer(bool allow, const std::string& rule);
    void answerInPlace();
    void refuse(const std::string& rule, const Refusal& refusal);
    void answer(Head head, std::string_view body);
    bool sendAnswer();
    bool drain();
    void endReply();
    void enter(Stage stage);
    void end(Outcome outcome);
    void report();
    bool isForService() const;
    bool clientHasGone() const;

    // forwarding.cpp: to the server and back.
    void connect();
    void onServer(Result<sys::UniqueFd> socket);
    bool awaitServer();
    bool forward();
    bool forwardRequest();
    bool forwardReplyHead();
    void passOnHead(Head reply);
    bool forwardReplyBody();
    bool tunnel();

    // metering.cpp: the tokens of a request to a model.
    bool mayUseTokens();
    void askForTokens();
    void onTokens(bool allow, const std::string& rule);
    void refuseTokens(const std::string& rule);
    void countTokens(std::string_view piece);
    void countTokensInFrames(std::string_view frames);

    ConnectionState& m_connection;
    Stage m_stage = Stage::Deciding;
    std::optional<Outcome> m_outcome;
    RequestEvent m_event;
    bool m_reported = false;
    std::chrono::steady_clock::time_point m_began = std::chrono::steady_clock::now();

    Head m_request;
    Reader m_reader;
    std::string m_body;       ///< What was collected.
    bool m_continued = false; ///< The client does not wait for 100 Continue, or has had it.
    bool m_closing = false;
    std::shared_ptr<const Plan> m_plan; ///< The one that `m_decision` points into.
    Decision m_decision;
    std::optional<std::string> m_approval;
    bool m_holdsPlace = false; ///< It is counted in Shared::asking.

    bool m_serverIsReused = false;
    bool m_serverKeepsAlive = false;
    Reader m_replyReader{Reader::Kind::Reply};
    bool m_chunksReply = false;
    Masker m_masker;
    std::optional<FrameMasker> m_frames;
    bool m_tokensGranted = false; ///< For the next request or message.
    std::optional<TokenMeter> m_tokenMeter;
    FrameFollower m_clientFrames;
    FrameFollower m_serverFrames;
    std::string m_ownReply;
    std::string_view m_unsent; ///< Of `m_ownReply`, or of a mock's body in `m_plan`.
};

} // namespace paddock::http
