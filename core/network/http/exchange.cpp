#include "core/network/http/exchange.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::http {
namespace {

constexpr std::size_t longestRecordedPath = 2048;
constexpr std::string_view dryRunReply =
    R"({"dry_run":true,"message":"Paddock: this is a dry run, so the request was recorded and not sent."})"
    "\n";

std::vector<std::string> namesOf(const std::vector<const Secret*>& secrets)
{
    std::vector<std::string> names;
    names.reserve(secrets.size());
    for (const Secret* secret : secrets)
        names.push_back(secret->name);
    return names;
}

} // namespace

Exchange::Exchange(ConnectionState& connection, Reader reader)
    : m_connection(connection), m_event(connection.newEvent()), m_reader(std::move(reader))
{}

void Exchange::start(Head request)
{
    m_request = std::move(request);
    m_closing = !m_request.keepsAlive();
    m_continued = m_reader.isDone() || m_request.isOld || !m_request.lists("expect", "100-continue");
    judgeAfresh();
    m_event.method = m_request.method.substr(0, 100);
    m_event.path = m_decision.path.substr(0, longestRecordedPath);
    act();
}

void Exchange::refuseMalformed(const Error& error)
{
    if (m_event.status != 0)
        return abandon(error.message());
    m_closing = true;
    m_connection.server.reset();
    const bool tooLarge = error.code() == Error::Code::Limit;
    refuse(error.message(), {tooLarge ? 431 : 400, tooLarge ? "too-large" : "ambiguous", error.message(),
                             "This host has a secret or an HTTP rule, so it takes only plain HTTP/1.1."});
}

void Exchange::judgeAfresh()
{
    m_decision = judge(*m_connection.shared->plan, m_connection.destination, m_request, text::nowMs());
    m_plan = m_connection.shared->plan;
    if (m_approval && m_decision.action == Decision::Action::Ask) {
        m_decision.action = Decision::Action::Send;
        m_decision.rule = *m_approval;
    }
    m_event.rule = m_decision.rule;
}

void Exchange::act()
{
    if (m_decision.action == Decision::Action::Refuse)
        return refuse(m_decision.rule, m_decision.refusal);
    const bool asks = m_decision.action == Decision::Action::Ask;
    if (m_decision.asksModel && m_decision.action == Decision::Action::Send && !mayUseTokens())
        return askForTokens();
    if (!passesRate(!asks))
        return;
    if (asks && m_connection.shared->asking >= mostAsking) {
        const auto cause = fmt::format("{} requests are already waiting for an answer", mostAsking);
        return refuse("limit: " + cause,
                      {429, "too-many-waiting", cause, "Wait for the user to answer them."});
    }
    sendContinue();
    if (m_decision.action == Decision::Action::Send || isForService())
        return connect();
    enter(Stage::Collecting);
}

bool Exchange::passesRate(bool counts)
{
    const Rule* rule = m_decision.matched;
    if (!rule || !rule->rate || m_decision.beyondRate)
        return true;
    const auto now = std::chrono::steady_clock::now();
    const auto wait = m_connection.shared->rates.waitFor(*rule, now);
    if (!wait) {
        if (counts)
            m_connection.shared->rates.count(*rule, now);
        return true;
    }
    const auto seconds = wait->count();
    refuse(fmt::format("over {} of {}", rule->rate->text, rule->words()),
           {429, seconds > 0 ? "rate" : "budget",
            fmt::format("the limit of {} for {} is used up{}", rule->rate->text, m_decision.request,
                        seconds > 0 ? "; try again in " + text::count(seconds, "second") : ""),
            howToAsk(m_decision.request), seconds});
    return false;
}

void Exchange::sendContinue()
{
    if (!std::exchange(m_continued, true))
        m_connection.client->output += "HTTP/1.1 100 Continue\r\n\r\n";
}

bool Exchange::isForService() const
{
    return m_decision.action == Decision::Action::Mock && !m_decision.matched->mock.sandbox.empty();
}

// A client may end its output and still read, but one that the user or a server keeps waiting has given up.
bool Exchange::clientHasGone() const
{
    const BufferedSocket& client = *m_connection.client;
    if (client.failure())
        return true;
    return client.inputEnded() && (m_stage == Stage::Asking || m_stage == Stage::AwaitingTokens ||
                                   (m_stage == Stage::Forwarding && m_connection.destination.tls &&
                                    m_reader.isDone() && m_connection.server->output.empty()));
}

bool Exchange::advance()
{
    if (m_stage != Stage::Over && clientHasGone())
        abandon("the program hung up");
    switch (m_stage) {
    case Stage::Collecting:
        return collect();
    case Stage::Connecting:
        return awaitServer();
    case Stage::Forwarding:
        return forward();
    case Stage::Tunnelling:
        return tunnel();
    case Stage::AwaitingTokens:
        return m_event.status == 101 && tunnel();
    case Stage::Answering:
        return sendAnswer();
    case Stage::Draining:
        return drain();
    case Stage::Deciding:
    case Stage::Asking:
    case Stage::Over:
        break;
    }
    return false;
}

bool Exchange::collect()
{
    BufferedSocket& client = *m_connection.client;
    const auto before = client.input.size();
    const auto piece = m_reader.readBody(client.input);
    if (!piece) {
        refuseMalformed(piece.error());
        return true;
    }
    const bool asks = m_decision.action == Decision::Action::Ask;
    m_event.sent += piece->size();
    m_body.append(*piece, 0, (asks ? largestAskedBody : largestRecordedBody) - m_body.size());
    if (asks && m_event.sent > largestAskedBody)
        refuse("limit: the body is too large to show",
               {413, "too-large", "the user has to see this request first, and its body is larger than 64 kB",
                howToAsk(m_decision.request)});
    else if (m_reader.isDone() && asks)
        ask();
    else if (m_reader.isDone())
        answerInPlace();
    else if (client.inputEnded())
        abandon("the program hung up");
    else
        return client.input.size() != before;
    return true;
}

void Exchange::ask()
{
    enter(Stage::Asking);
    m_event.asked = true;
    m_connection.shared->observer.ask({.connection = m_event.connection,
                                       .pid = m_event.pid,
                                       .process = m_event.process,
                                       .method = m_request.method,
                                       .address = m_connection.destination.origin() + m_decision.shown.target,
                                       .headers = m_decision.shown.fields,
                                       .body = m_body,
                                       .secrets = namesOf(m_decision.secrets),
                                       .rule = m_decision.rule,
                                       .webSocket = m_decision.webSocket},
                                      [weak = weak_from_this()](bool allow, const std::string& rule) {
                                          if (const auto self = weak.lock();
                                              self && self->m_stage == Stage::Asking)
                                              self->onAnswer(allow, rule);
                                      });
}

void Exchange::onAnswer(bool allow, const std::string& rule)
{
    m_connection.wake();
    enter(Stage::Deciding);
    if (!allow)
        return refuse(rule, {403, "not-approved", m_decision.request + " was not approved: " + rule,
                             howToAsk(m_decision.request)});
    // A secret may have expired meanwhile, and a budget run out.
    m_approval = rule;
    judgeAfresh();
    act();
}

void Exchange::review()
{
    if (m_plan == m_connection.shared->plan || m_stage == Stage::Answering || m_stage == Stage::Draining ||
        m_stage == Stage::Over)
        return;
    const Decision now =
        judge(*m_connection.shared->plan, m_connection.destination, m_request, text::nowMs());
    const auto before = m_decision.action;
    const bool sends =
        now.action == Decision::Action::Send || (m_approval && now.action == Decision::Action::Ask);
    if (m_stage == Stage::Asking && now.action != before) {
        enter(Stage::Deciding);
        judgeAfresh();
        return act();
    }
    const bool keepsSecrets = std::ranges::all_of(m_decision.secrets, [&](const Secret* used) {
        return std::ranges::count(now.secrets, used->name, &Secret::name) > 0;
    });
    if (before == Decision::Action::Send && (!sends || !keepsSecrets))
        abandon("closed, because the rules no longer allow it");
}

void Exchange::answerInPlace()
{
    m_event.verdict = RequestEvent::Verdict::Mock;
    m_event.body = m_body.substr(0, largestRecordedBody);
    m_event.dryRun = m_decision.action == Decision::Action::DryRun;
    if (m_event.dryRun)
        return answer(
            {.status = 200, .fields = {{"Content-Type", "application/json"}, {"Paddock-Verdict", "dry-run"}}},
            dryRunReply);

    const auto& mock = m_decision.matched->mock;
    Head head{.status = mock.status, .fields = {{"Paddock-Verdict", "mock"}}};
    for (const auto& [name, value] : mock.headers)
        head.fields.push_back({name, value});
    if (head.count("content-type") == 0)
        head.fields.push_back({"Content-Type", mock.body.starts_with('{') || mock.body.starts_with('[')
                                                   ? "application/json"
                                                   : "text/plain"});
    answer(std::move(head), mock.body);
}

void Exchange::refuse(const std::string& rule, const Refusal& refusal)
{
    const bool isFailure = refusal.status >= 500;
    if (!isFailure)
        m_event.verdict = RequestEvent::Verdict::Deny;
    m_event.rule = rule;
    Head head{
        .status = refusal.status,
        .fields = {{"Content-Type", "application/json"}, {"Paddock-Verdict", isFailure ? "error" : "deny"}}};
    if (refusal.retryAfter > 0)
        head.fields.push_back({"Retry-After", std::to_string(refusal.retryAfter)});
    m_ownReply = refusal.json(rule);
    answer(std::move(head), m_ownReply);
}

void Exchange::answer(Head head, std::string_view body)
{
    // A client that got no 100 Continue may or may not send its body, so the next request could not be found.
    m_closing = m_closing || !m_continued;
    const bool isEmpty = head.status == 204 || head.status == 304;
    head.reason = reasonFor(head.status);
    if (!isEmpty)
        head.fields.push_back({"Content-Length", std::to_string(body.size())});
    if (m_closing)
        head.fields.push_back({"Connection", "close"});
    m_connection.client->output += head.bytes();
    m_event.status = head.status;
    m_unsent = isEmpty || m_request.method == "HEAD" ? "" : body;
    enter(Stage::Answering);
    // At once, so that a denial is known by the time that the program fails because of it.
    sendAnswer();
}

bool Exchange::sendAnswer()
{
    if (!m_connection.client->hasRoom())
        return false;
    const auto piece = m_unsent.substr(0, largestHead);
    m_connection.client->output += piece;
    m_event.received += piece.size();
    m_unsent.remove_prefix(piece.size());
    if (m_unsent.empty())
        endReply();
    return true;
}

void Exchange::endReply()
{
    report();
    if (m_closing || m_reader.isDone())
        return end(m_closing ? Outcome::Close : Outcome::KeepAlive);
    enter(Stage::Draining);
}

// The reply came before the whole request, and many clients read nothing until they have sent it all.
bool Exchange::drain()
{
    BufferedSocket& client = *m_connection.client;
    const auto before = client.input.size();
    const bool isSound = m_reader.readBody(client.input).has_value();
    if (m_reader.isDone() || !isSound || client.inputEnded())
        end(m_reader.isDone() ? Outcome::KeepAlive : Outcome::Close);
    return client.input.size() != before;
}

void Exchange::abandon(const std::string& cause)
{
    if (m_stage == Stage::Over)
        return;
    m_event.error = cause;
    end(Outcome::Reset);
}

void Exchange::enter(Stage stage)
{
    const auto waitsForUser = [](Stage at) { return at == Stage::Asking || at == Stage::AwaitingTokens; };
    // One that is still collecting counts too, since its body takes memory.
    if (std::exchange(m_holdsPlace, waitsForUser(stage) || (stage == Stage::Collecting &&
                                                            m_decision.action == Decision::Action::Ask)))
        --m_connection.shared->asking;
    if (m_holdsPlace)
        ++m_connection.shared->asking;
    if (waitsForUser(std::exchange(m_stage, stage)))
        m_connection.shared->observer.withdraw(m_event.connection);
}

void Exchange::end(Outcome outcome)
{
    enter(Stage::Over);
    m_outcome = outcome;
    report();
}

void Exchange::report()
{
    if (std::exchange(m_reported, true))
        return;
    m_event.duration =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - m_began);
    m_connection.shared->observer.request(m_event);
}

} // namespace paddock::http
