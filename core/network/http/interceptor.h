#pragma once

#include "core/network/gate/http_message.h"
#include "core/network/gate/interceptor.h"
#include "core/network/http/plan.h"

/// Opens the connections to hosts that have a secret or an HTTP rule, and decides each request.
namespace paddock::http {

/// A body that the user is asked about is shown whole, so a larger one is refused.
constexpr std::size_t largestAskedBody = 64 << 10;
constexpr std::size_t mostAsking = 32;
/// Of a request that was not sent.
constexpr std::size_t largestRecordedBody = 16 << 10;

/// One request, once its reply has ended. A connection that failed before any request has no method.
struct RequestEvent {
    enum class Verdict { Allow, Deny, Mock };

    std::uint64_t connection = 0;
    std::string host;
    std::uint16_t port = 0;
    bool tls = false;
    std::optional<int> pid;
    std::string process;

    std::string method;
    std::string path;
    int status = 0; ///< 0 if there was no reply.
    Verdict verdict = Verdict::Deny;
    std::string rule;
    std::uint64_t sent = 0; ///< Of the bodies.
    std::uint64_t received = 0;
    std::chrono::milliseconds duration{};
    std::vector<std::string> secrets;
    bool dryRun = false;
    bool asked = false; ///< The queue or the gate decided it, and has told the agent of a denial.
    std::string body;   ///< Its start, if it was answered from a rule or by a dry run.
    std::optional<std::string> error;
};

/// A request that waits for the user. Exactly this is sent on a yes, with the secrets put in.
struct Question {
    std::uint64_t connection = 0; ///< It has one question at a time.
    std::optional<int> pid;
    std::string process;
    std::string method;
    std::string address; ///< With the query.
    std::vector<Field> headers;
    std::string body;
    std::vector<std::string> secrets;
    std::string rule;
    bool webSocket = false;
    bool forTokens = false; ///< It waits only because Plan::tokens are used up, and just its asker is named.
};

/// Called on the gate's thread. The functions that it is handed must be called there too, at most once, and
/// do nothing if their request has ended. They may be dropped on any thread.
struct Observer {
    using Answer = std::function<void(bool allow, const std::string& rule)>;

    /// Before each request. It may block for a moment, to slow this sandbox down.
    std::function<void()> pace;
    std::function<void(RequestEvent)> request;
    std::function<void(const std::string& name, const std::string& host)> secretUsed;
    /// With the run's total. `isShort` after a model's reply that named none.
    std::function<void(std::uint64_t tokens, bool isShort)> tokensUsed;
    std::function<void(Question, Answer)> ask;
    /// The connection's question has lost its asker.
    std::function<void(std::uint64_t connection)> withdraw;
    /// Connects to a mock's service.
    std::function<void(const std::string& sandbox, std::uint16_t port, gate::Handover::OnServer)> reach;
    /// Gets a result of issueLeaf() for a host that has none yet.
    std::function<void(const policy::Host&, std::function<void(Result<std::string>)>)> certify;
    /// See Tls::FindRoots.
    std::function<std::string(std::uint32_t hash)> findRoots;
};

struct Shared;

/// One for each run that needs it. After it is made, only the gate's thread may call it.
class Interceptor : public gate::Interceptor {
public:
    /// Servers are checked against the system's authorities and `extraRoots`, which is PEM.
    Interceptor(std::string extraRoots, Observer observer);

    /// Holds from the next request on. When the gate next reviews its connections, those requests under way
    /// that it forbids are ended.
    void setPlan(std::shared_ptr<const Plan> plan);
    /// Ahead of need, so that a connection does not wait for it.
    void setLeaf(const std::string& host, std::string pem);

    Interest interestIn(const policy::Host& host, std::uint16_t port) const override;
    bool knows(const policy::Host& host) const override;
    std::shared_ptr<gate::InterceptedConnection> take(boost::asio::io_context& io, sys::UniqueFd client,
                                                      gate::Handover handover) override;

private:
    policy::Host asClientsNameIt(const policy::Host& host, std::uint16_t port) const;

    std::shared_ptr<Shared> m_shared;
};

} // namespace paddock::http
