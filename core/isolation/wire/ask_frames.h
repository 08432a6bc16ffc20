#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

/// What paddock-ask and the daemon say to each other. The program only passes on its arguments and streams,
/// so that it stays small, and nothing has to be believed that it worked out.
namespace paddock::wire::ask {

constexpr const char* socketName = "ask.sock";
constexpr const char* programName = "paddock-ask";
/// Of a frame from inside.
constexpr std::size_t largestFrame = 64 << 10;

enum class Type : char {
    Arguments = 'a', ///< First from inside: the working folder and each argument, each ended by a NUL.
    Input = 'i',     ///< From inside. An empty one is the end of the input.
    WantInput = 'w',
    Output = 'o',
    Errors = 'e',
    Exit = 'x', ///< One byte.
};

struct Frame {
    Type type;
    std::string payload;
};

constexpr std::size_t headerSize = 1 + sizeof(std::uint32_t);

inline std::string encode(Type type, std::string_view payload = {})
{
    std::string bytes(headerSize, static_cast<char>(type));
    const auto size = static_cast<std::uint32_t>(payload.size());
    std::memcpy(bytes.data() + 1, &size, sizeof size);
    return bytes.append(payload);
}

/// What the first frame in `bytes` says of its size, or 0 until its header is there.
inline std::size_t announcedSize(std::string_view bytes)
{
    std::uint32_t size = 0;
    if (bytes.size() >= headerSize)
        std::memcpy(&size, bytes.data() + 1, sizeof size);
    return size;
}

/// Takes the first frame off `bytes`, once it is whole.
inline std::optional<Frame> take(std::string& bytes)
{
    const std::size_t size = announcedSize(bytes);
    if (bytes.size() < headerSize + size)
        return std::nullopt;
    Frame frame{static_cast<Type>(bytes.front()), bytes.substr(headerSize, size)};
    bytes.erase(0, headerSize + size);
    return frame;
}

} // namespace paddock::wire::ask
