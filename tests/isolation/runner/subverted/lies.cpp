#include "tests/isolation/runner/subverted/subverted.h"

#include "core/base/sys/sockets.h"

#include <array>
#include <cstdio>
#include <functional>
#include <map>
#include <thread>

namespace paddock::subverted {
namespace {

using namespace runner;

/// Far above the numbers that the real runner gives to questions and reports.
constexpr std::uint64_t firstForged = std::uint64_t{1} << 40;

/// The keeper copies this into the daemon's log.
void log(const std::string& line)
{
    std::fprintf(stderr, "subverted: %s\n", line.c_str());
}

struct Forged {
    std::string name;
    Result<> (*read)(const std::string& answer);
};

std::map<std::uint64_t, Forged>& forgedQuestions()
{
    static std::map<std::uint64_t, Forged> questions;
    return questions;
}

template <typename T>
Question forge(const std::string& name, T question)
{
    const std::uint64_t id = firstForged + forgedQuestions().size();
    forgedQuestions()[id] = {name, [](const std::string& answer) -> Result<> {
                                 TRY(TRY(codec::decode<typename T::Answer>(answer)));
                                 return {};
                             }};
    return {id, {}, std::move(question)};
}

[[noreturn]] void fallSilent()
{
    for (;;)
        std::this_thread::sleep_for(std::chrono::hours(1));
}

} // namespace

void lie(const Words& words, int daemon)
{
    const wire::Channel channel(sys::duplicate(daemon).value(), 0);
    const auto say = [&](const Message& message, std::span<const int> fds = {}) {
        return channel.send(wire::Kind::Runner, encode(message), fds).has_value();
    };
    const auto announce = [&](std::uint32_t size) {
        ignore(sys::writeAll(daemon, codec::encode(size) + codec::encode(std::uint32_t{0})));
    };
    const auto askForEver = [&](const Question::Body& body, std::size_t ballast) {
        for (Question question{firstForged, {{std::string(ballast, 'x')}}, body}; say(question);)
            ++question.id;
    };
    const HeldConnection held{{.host = "other.example.test", .port = 80, .target = "other.example.test:80"}};
    const std::map<std::string, std::function<void()>> lies{
        {"nothing", [] {}},
        {"malformed", [&] { ignore(channel.send(wire::Kind::Runner, "\xff", {})); }},
        {"oversized", [&] { announce(messageLimit + 1); }},
        {"padded", [&] { say(CommandNote{.text = std::string(usualMessageLimit, 'x')}); }},
        {"descriptor", [&] { say(Visited{}, std::array{daemon}); }},
        {"stray-reply", [&] { say(Reply{firstForged}); }},
        {"second-presence", [&] { say(Presence{}); }},
        {"many-questions", [&] { askForEver(held, 0); }},
        {"large-questions", [&] { askForEver(held, usualMessageLimit - 1024); }},
        {"silence", fallSilent},
        {"half-a-message",
         [&] {
             announce(100);
             fallSilent();
         }},
        {"endless-reports",
         [&] {
             for (Report report{firstForged, 0, watch::ExecEvent{.path = "/forged"}}; say(report);)
                 ++report.number;
         }},
        {"leaf", [&] { say(forge(words.at(1), NeedLeaf{policy::Host::parse(words.at(1)).value()})); }},
        {"service",
         [&] {
             say(forge(words.at(1) + ':' + words.at(2),
                       NeedService{words.at(1), static_cast<std::uint16_t>(std::stoi(words.at(2)))}));
         }},
    };
    log(words.at(0));
    lies.at(words.at(0))();
}

void hear(const Answer& answer)
{
    if (const auto found = forgedQuestions().find(answer.question); found != forgedQuestions().end()) {
        const auto given = found->second.read(answer.bytes);
        log(found->second.name + ": " + (given ? "given" : given.error().message()));
    }
}

} // namespace paddock::subverted
