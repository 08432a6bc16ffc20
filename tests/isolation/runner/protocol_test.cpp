#include "core/base/sys/runner_protocol.h"
#include "core/isolation/keeper/messages.h"
#include "core/supervisor/backend/capabilities.h"
#include "core/supervisor/protocol/values.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/runner/hook_reports.h"
#include "tests/support/world/expect.h"

namespace paddock::test {
namespace {

template <typename T>
std::string shapeOf();

template <template <typename...> typename List, typename... Parts>
std::string shapesOf(std::type_identity<List<Parts...>> /*list*/)
{
    return (std::string("(") + ... + shapeOf<std::remove_cvref_t<Parts>>()) + ')';
}

/// What the codec writes for a T, and for its reply or answer.
template <typename T>
std::string shapeOf()
{
    using codec::detail::is;
    std::string back;
    // To GCC, the structs of those two names are also their own members.
    if constexpr (requires { requires !std::is_same_v<typename T::Reply, T>; })
        back = '>' + shapeOf<typename T::Reply>();
    else if constexpr (requires { requires !std::is_same_v<typename T::Answer, T>; })
        back = '>' + shapeOf<typename T::Answer>();

    if constexpr (std::is_void_v<T>)
        return "v";
    else if constexpr (codec::detail::Converted<T>)
        return shapeOf<decltype(codec::As<T>::to(std::declval<const T&>()))>();
    else if constexpr (std::is_enum_v<T>)
        return 'e' + std::to_string(sizeof(T)) + ':' + std::to_string(codec::detail::highestOf<T>());
    else if constexpr (std::is_arithmetic_v<T>)
        return (std::is_integral_v<T> ? 'i' : 'f') + std::to_string(sizeof(T));
    else if constexpr (std::is_same_v<T, std::string>)
        return "s";
    else if constexpr (is<T, std::chrono::duration>)
        return shapeOf<typename T::rep>();
    else if constexpr (is<T, std::optional> || is<T, Result>)
        return (is<T, Result> ? '!' : '?') + shapeOf<typename T::value_type>();
    else if constexpr (is<T, std::variant> || is<T, std::pair>)
        return (is<T, std::variant> ? "|" : "") + shapesOf(std::type_identity<T>());
    else if constexpr (codec::detail::List<T>)
        return '*' + shapeOf<typename T::value_type>();
    else
        return shapesOf(std::type_identity<decltype(sys::fieldsOf(std::declval<T&>()))>()) + back;
}

} // namespace

TEST(Protocol, ChangesItsShapeOnlyWithItsNumber)
{
    std::uint32_t hash = 2166136261; // FNV-1a
    for (const unsigned char byte :
         shapesOf(std::type_identity<std::tuple<runner::Order, runner::Message, keeper::FromDaemon,
                                                keeper::ToDaemon, keeper::FromRunner>>()))
        hash = (hash ^ byte) * 16777619;
    EXPECT_EQ(std::pair(sys::runnerProtocol, hash), std::pair(2U, 3400209141U))
        << "if a release has the old shape, raise sys::runnerProtocol; then put both numbers here";
}

TEST(Capabilities, RefuseWhatABackEndCannotDoAndNameTheRule)
{
    using backend::Capabilities;
    using policy::Policy;
    static const policy::Origin origin{policy::Layer::Repository, "/project/paddock.toml", 7};
    struct Need {
        bool Capabilities::* ability;
        const char* words;
        void (*add)(Policy&);
    };
    constexpr const char* commands = "hold or deny commands";
    for (const Need& need : {
             Need{&Capabilities::holdsCommands, commands,
                  [](Policy& p) { p.commands.deny = {{"rm", origin}}; }},
             Need{&Capabilities::holdsCommands, commands,
                  [](Policy& p) { p.commands.ask = {{"rm", origin}}; }},
             Need{&Capabilities::holdsCommands, commands,
                  [](Policy& p) { p.commands.byDefault = {policy::Verdict::Hold, origin}; }},
             Need{&Capabilities::passesDevices, "pass devices in",
                  [](Policy& p) { p.files.devices = {{"kvm", origin}}; }},
             Need{&Capabilities::nestsNamespaces, "allow nested namespaces",
                  [](Policy& p) { p.system.nestedNamespaces = {true, origin}; }},
         }) {
        Policy policy;
        policy.commands.allow = {{"ls", origin}};
        Capabilities only{"a wall"};
        EXPECT_TRUE(only.require(policy));
        need.add(policy);
        only.*need.ability = true;
        EXPECT_TRUE(only.require(policy));

        Capabilities allOthers{"a wall", true, true, true};
        allOthers.*need.ability = false;
        const Error error = errorOf(allOthers.require(policy));
        EXPECT_EQ(error.code(), Error::Code::Unsupported);
        EXPECT_EQ(error.message(), std::string("a wall cannot ") + need.words +
                                       " (paddock.toml line 7), so nothing was started");
    }
}

TEST(HookReports, SurviveHostileJson)
{
    const auto read = [](const std::string& json) {
        return runner::readHookReport(runner::HookWord::Working, {{"id"}, {"tool"}, {"a/b"}}, json);
    };
    for (const std::string& json : std::vector<std::string>{
             std::string(60000, '['), R"({"id": 5, "a": {"b": [[]]}})", R"("id")", "\xff", "",
             R"(["id", "x"])", R"({"x": {"id": "nested"}})", R"({"id": "a b"})", R"({"id": "--yolo"})",
             R"({"id": "../x"})", R"({"id": "a\u0000b"})", R"({"id": ")" + std::string(101, 'a') + R"("})"})
        EXPECT_FALSE(runner::isConversationId(read(json).conversation)) << json.substr(0, 30);

    const auto cutShort = read(R"({"x": {"id": "no"}, "id": "yes-1_A", "a": {"b": "detail"}, "tool": "Ba)");
    EXPECT_EQ(cutShort.conversation, "yes-1_A");
    EXPECT_TRUE(runner::isConversationId(cutShort.conversation));
    EXPECT_EQ(cutShort.detail, "detail");
    EXPECT_EQ(cutShort.tool, "");
}

} // namespace paddock::test
