#pragma once

#include "core/network/gate/http_message.h"

#include <array>
#include <functional>
#include <string>
#include <string_view>

/// Counting the tokens that a model's replies say were used. Nothing here changes or holds back a byte, and
/// memory does not grow with the input.
namespace paddock::http {

/// Whether a request has a model generate, in the API of Anthropic, OpenAI or Google. `path` has no query.
bool asksModel(const Head& request, std::string_view path, bool webSocket);

/// Reads one reply: JSON, or server-sent events with JSON. Usage that is stated again counts once.
class TokenMeter {
public:
    explicit TokenMeter(bool isEventStream = false) : m_isEventStream(isEventStream) {}

    /// Returns by how much the total has grown.
    std::uint64_t feed(std::string_view piece);
    bool sawUsage() const { return m_sawUsage; }

private:
    static constexpr std::size_t fieldCount = 13;

    void takeInString(char byte);
    void takeOutsideString(char byte);
    bool isInUsage() const;
    std::uint64_t total() const;

    bool m_isEventStream;
    std::size_t m_depth = 0;
    std::array<std::string, 3> m_keys; ///< The latest at each depth.
    std::string m_text;                ///< The start of the latest string.
    bool m_inString = false;
    bool m_escaped = false;
    bool m_atLineStart = true;
    std::size_t m_field = fieldCount; ///< The one whose number is being read.
    std::uint64_t m_number = 0;
    std::array<std::uint64_t, fieldCount> m_most{};
    std::uint64_t m_counted = 0;
    std::uint64_t m_returned = 0;
    bool m_sawUsage = false;
};

/// Follows the frames of one direction of a WebSocket.
class FrameFollower {
public:
    /// Asks `mayBegin` before each message, and gives its payload to `onPayload`, still masked if it was.
    /// Returns how many bytes came before the first no. The others must be given again.
    std::size_t feed(std::string_view bytes, const std::function<bool()>& mayBegin,
                     const std::function<void(std::string_view)>& onPayload = {});

private:
    std::string m_header; ///< While it is incomplete.
    std::uint64_t m_left = 0;
    bool m_isControl = false;
};

} // namespace paddock::http
