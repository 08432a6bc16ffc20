#include "core/api/types/file_events.h"
#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/request_events.h"
#include "core/api/types/run_events.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace paddock::test {
namespace {

api::Event recordedEvent(std::string_view body)
{
    return api::Event(api::Any(text::decodeJson(body).value()));
}

TEST(EventBytes, AFieldIsNullOrMissingAsInEarlierRecords)
{
    using api::encodeText;
    EXPECT_EQ(encodeText(api::SuspendEvent{}), "{}");
    EXPECT_EQ(encodeText(api::ExitEvent{.pid = 2, .program = "cc", .exitCode = 0}),
              R"({"duration_ms":0,"exit_code":0,"pid":2,"program":"cc"})");
    EXPECT_EQ(encodeText(api::ConnectEvent{.connection = 1, .host = "a", .port = 80}),
              R"({"connection":1,"host":"a","pid":null,"port":80,"process":"","rule":"","verdict":"deny"})");

    api::DecisionEvent decision{.request = "r", .target = "t"};
    EXPECT_EQ(
        encodeText(decision),
        R"({"by":"timeout","request":"r","request_kind":"host","scope":"once","target":"t","verdict":"deny"})");
    decision.by = api::DecidedBy::User;
    decision.choice = "";
    decision.note = "no";
    EXPECT_EQ(encodeText(decision), R"({"by":"user","choice":null,"note":"no","request":"r",)"
                                    R"("request_kind":"host","scope":"once","target":"t","verdict":"deny"})");

    EXPECT_EQ(encodeText(api::DiscardEvent{.paths = {"a"}, .snapshot = ""}),
              R"({"paths":["a"],"snapshot":null})");
    EXPECT_EQ(encodeText(api::DiscardEvent{.work = "w"}), R"({"paths":[],"work":"w"})");
}

TEST(EventBytes, OnlyAmountsOfCpuHaveFractions)
{
    EXPECT_EQ(
        api::encodeText(api::LimitEvent{.limit = api::LimitKind::Cpus, .used = 1.5, .allowed = 2}),
        R"({"allowed":2.0,"approximate":false,"level":"warning","limit":"cpus","message":"","used":1.5})");
    EXPECT_EQ(api::encodeText(api::LimitEvent{.limit = api::LimitKind::Disk, .used = 9.5, .allowed = 10}),
              R"({"allowed":10,"approximate":false,"level":"warning","limit":"disk","message":"","used":9})");
    const auto read = recordedEvent(R"({"kind":"limit","limit":"disk","used":9})").as<api::LimitEvent>();
    EXPECT_EQ(read.value_or(api::LimitEvent{}).used, 9);
}

TEST(EventBytes, AnEventIsReadOnlyAsItsOwnKind)
{
    const auto event = recordedEvent(R"({"seq":7,"time":"1970-01-01T00:00:01.500Z","kind":"exit","pid":3})");
    EXPECT_EQ(event.seq(), 7);
    EXPECT_EQ(event.time().ms, 1500);
    EXPECT_EQ(event.kind(), api::EventKind::Exit);
    EXPECT_EQ(event.as<api::ExitEvent>().value_or(api::ExitEvent{}).pid, 3);
    EXPECT_FALSE(event.as<api::ExecEvent>());
}

TEST(EventBytes, ADamagedOrLaterEventIsPassedOnAsItIs)
{
    for (const std::string body :
         {R"({"damaged":true,"kind":"exec","seq":4})", R"({"kind":"exec","pid":"x","seq":4,"time":5})",
          R"({"kind":"later","more":[1],"seq":4})"}) {
        const auto event = api::decode<api::Event>(text::decodeJson(body).value());
        ASSERT_TRUE(event) << body;
        EXPECT_EQ(api::encodeText(*event), body);
        EXPECT_EQ(event->seq(), 4);
        EXPECT_FALSE(event->time());
    }
    EXPECT_FALSE(recordedEvent(R"({"kind":"exec","pid":"x"})").as<api::ExecEvent>());
    EXPECT_EQ(recordedEvent(R"({"kind":"later"})").kindName(), "later");
    EXPECT_STREQ(api::nameOf(recordedEvent(R"({"kind":"later"})").kind()), "unknown");
}

} // namespace
} // namespace paddock::test
