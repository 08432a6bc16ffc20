#pragma once

#include "core/supervisor/protocol/messages.h"
#include "core/supervisor/protocol/orders.h"

/// How the codec carries the enums and classes that orders and messages hold.
namespace paddock::codec {

template <>
inline constexpr std::optional<session::Stream> last<session::Stream> = session::Stream::Terminal;
template <>
inline constexpr std::optional<limits::Kind> last<limits::Kind> = limits::Kind::Time;
template <>
inline constexpr std::optional<cgroup::Controller> last<cgroup::Controller> = cgroup::Controller::Freezer;
template <>
inline constexpr std::optional<policy::Verdict> last<policy::Verdict> = policy::Verdict::Hold;
template <>
inline constexpr std::optional<policy::NetworkDefault> last<policy::NetworkDefault> =
    policy::NetworkDefault::Log;
template <>
inline constexpr std::optional<policy::Layer> last<policy::Layer> = policy::Layer::CommandLine;
template <>
inline constexpr std::optional<policy::HttpRule::Action> last<policy::HttpRule::Action> =
    policy::HttpRule::Action::Mock;
template <>
inline constexpr std::optional<http::RequestEvent::Verdict> last<http::RequestEvent::Verdict> =
    http::RequestEvent::Verdict::Mock;
template <>
inline constexpr std::optional<runner::CommandNote::Kind> last<runner::CommandNote::Kind> =
    runner::CommandNote::Kind::WantsKeys;
template <>
inline constexpr std::optional<confinement::Attempt::Kind> last<confinement::Attempt::Kind> =
    confinement::Attempt::Kind::UnlistedCall;

template <>
struct As<policy::Host> {
    static std::string to(const policy::Host& host) { return host.text(); }
    static Result<policy::Host> from(const std::string& text) { return policy::Host::parse(text); }
};

template <>
struct As<policy::HostRule> {
    using Plain = std::pair<std::string, std::string>;
    static Plain to(const policy::HostRule& rule) { return {rule.text(), rule.source()}; }
    static Result<policy::HostRule> from(const Plain& plain)
    {
        return policy::parseHostRule(plain.first, plain.second);
    }
};

template <>
struct As<http::Rule> {
    using Plain = std::pair<policy::HttpRule, std::string>;
    static Plain to(const http::Rule& rule) { return {rule, rule.source}; }
    static Result<http::Rule> from(Plain plain)
    {
        return http::Rule{std::move(plain.first), std::move(plain.second)};
    }
};

} // namespace paddock::codec
