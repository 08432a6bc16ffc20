#include "core/api/server/router.h"

#include "core/api/server/openrpc.h"

#include <QCoreApplication>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace paddock::rpc {
namespace {

/// All that a method takes is this struct and its handler.
struct Double {
    static constexpr api::Method method{"test.double", "Double a number"};
    int number = 0;

    void fields(auto& visit) { visit("number", number, api::required, api::Range{0, 9}, "A digit"); }

    struct Reply {
        int twice = 0;
        void fields(auto& visit) { visit("twice", twice); }
    };
};

class Routing : public testing::Test, public Peer {
protected:
    Routing()
    {
        router.add<Double>([this](const CallOf<Double>& call) { return handler(call); });
        router.serve(*this);
    }

    void transmit(std::string message) override { sent.push_back(Json::parse(message)); }
    std::size_t unsentBytes() const override { return 0; }

    /// What came back, which must be one message at most.
    Json ask(const char* method, const Json& params, int id = 1)
    {
        sent.clear();
        emit received(Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}}.dump());
        QCoreApplication::processEvents();
        return sent.empty() ? Json() : sent.back();
    }

    int argc = 0;
    QCoreApplication application{argc, nullptr};
    Router router;
    std::vector<Json> sent;
    std::function<Result<>(const CallOf<Double>&)> handler = [](const CallOf<Double>& call) -> Result<> {
        call.reply({call->number * 2});
        return {};
    };
};

/// A client of a daemon whose storage catches up only when the test says so.
class Storing : public testing::Test, public Peer {
protected:
    Storing()
    {
        router.add<Double>([this](const CallOf<Double>& call) -> Result<> {
            call.reply({});
            isBehind = isBehind || call->number > 0;
            return {};
        });
        router.serve(*this);
    }

    void transmit(std::string message) override { sent.push_back(Json::parse(message)["id"]); }
    std::size_t unsentBytes() const override { return 0; }

    void ask(int id, bool changesSomething)
    {
        const Json params{{"number", changesSomething ? 1 : 0}};
        emit received(
            Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", "test.double"}, {"params", params}}.dump());
        QCoreApplication::processEvents();
    }

    void catchUp()
    {
        std::exchange(stored, {})();
        QCoreApplication::processEvents();
    }

    int argc = 0;
    QCoreApplication application{argc, nullptr};
    bool isBehind = false;
    std::function<void()> stored;
    Router router{
        {[this] { return isBehind; }, [this](std::function<void()> then) { stored = std::move(then); }}};
    std::vector<int> sent;
};

TEST_F(Storing, NothingIsSentBeforeAllThatItFollowsIsStored)
{
    ask(1, false);
    EXPECT_EQ(sent, (std::vector{1}));
    EXPECT_FALSE(stored);

    ask(2, true);
    send(R"({"id": 3})");
    EXPECT_EQ(sent, (std::vector{1}));
    EXPECT_TRUE(hasUnsent());
    // That write was begun before the notification, which has to wait for the next.
    catchUp();
    EXPECT_EQ(sent, (std::vector{1, 2}));
    isBehind = false;
    catchUp();
    send(R"({"id": 4})");
    EXPECT_EQ(sent, (std::vector{1, 2, 3, 4}));
    EXPECT_FALSE(hasUnsent());
}

TEST_F(Routing, AStructAndItsHandlerAreServedCheckedAndDescribed)
{
    EXPECT_EQ(ask("test.double", {{"number", 4}})["result"]["twice"], 8);
    EXPECT_EQ(sent.size(), 1U);
    EXPECT_EQ(ask("test.double", {{"number", 10}})["error"]["code"], -32602);
    EXPECT_EQ(ask("test.double", {{"number", 4}, {"nmber", 4}})["error"]["message"],
              "test.double has no parameter \"nmber\"; it takes: number");
    EXPECT_EQ(describeApi(api::typeOf<api::Empty>())["methods"].back(), Json::parse(R"({
        "name": "test.double", "summary": "Double a number", "paramStructure": "by-name",
        "params": [{"name": "number", "required": true, "description": "A digit",
                    "schema": {"type": "integer", "minimum": 0, "maximum": 9}}],
        "result": {"name": "result", "schema": {"type": "object", "required": ["twice"],
                                                "properties": {"twice": {"type": "integer"}}}}})"));
}

TEST_F(Routing, AnExceptionEndsOnlyItsCall)
{
    const auto working =
        std::exchange(handler, [](const auto&) -> Result<> { throw std::runtime_error("odd"); });
    EXPECT_EQ(ask("test.double", {{"number", 1}})["error"]["data"]["type"], "system");
    EXPECT_EQ(sent.size(), 1U);
    handler = working;
    EXPECT_EQ(ask("test.double", {{"number", 1}})["result"]["twice"], 2);
}

TEST_F(Routing, ACallThatIsDroppedFailsAndOneThatIsKeptWaits)
{
    std::optional<CallOf<Double>> kept;
    handler = [&](const CallOf<Double>& call) -> Result<> {
        call.cancellation();
        kept = call;
        return {};
    };
    EXPECT_TRUE(ask("test.double", {{"number", 1}}).is_null());
    kept.reset();
    QCoreApplication::processEvents();
    ASSERT_EQ(sent.size(), 1U);
    EXPECT_EQ(sent[0]["error"]["data"]["type"], "system");

    ask("test.double", {{"number", 1}}, 7);
    EXPECT_EQ(ask("rpc.cancel", {{"id", 7}})["result"]["cancelled"], true);
    EXPECT_EQ(sent[0]["error"]["data"]["type"], "cancelled");
    EXPECT_EQ(ask("rpc.cancel", {{"id", 7}})["result"]["cancelled"], false);
}

} // namespace
} // namespace paddock::rpc
