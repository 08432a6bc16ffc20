#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

/// HTTP/1 messages as bytes in and values out. Nothing here does input or output.
namespace paddock::http {

/// Of a first line with its headers, and of a chunk's header or trailers.
constexpr std::size_t largestHead = 64 << 10;
constexpr std::size_t mostFields = 256;

struct Field {
    std::string name;
    std::string value;

    bool operator==(const Field&) const = default;
};

/// A request has a method and a target, and a reply a status and a reason. Names are given in lower case.
struct Head {
    std::string method;
    std::string target;
    int status = 0;
    std::string reason;
    bool isOld = false; ///< It came as HTTP/1.0.
    std::vector<Field> fields;

    /// The first one's value, or empty.
    std::string_view value(std::string_view name) const;
    std::size_t count(std::string_view name) const;
    /// Whether any such field has `token` in its list.
    bool lists(std::string_view name, std::string_view token) const;
    void remove(std::string_view name);
    bool keepsAlive() const;

    /// As HTTP/1.1.
    std::string bytes() const;

    bool operator==(const Head&) const = default;
};

/// Reads one message, in whatever pieces it arrives, taking what it has used off the front of `input`.
/// Anything that two programs could frame differently is Code::Protocol, and too large a head Code::Limit.
class Reader {
public:
    enum class Kind { Request, Reply, ReplyToHead };
    enum class Framing { None, Length, Chunked, UntilEnd };

    explicit Reader(Kind kind);
    Reader(Reader&& other) noexcept;
    Reader& operator=(Reader&& other) noexcept;
    ~Reader();

    /// Empty until all of it is there.
    Result<std::optional<Head>> readHead(std::string& input);
    /// After the head: as much of the body as has come, without its chunk headers and trailers.
    Result<std::string> readBody(std::string& input);

    Framing framing() const;
    bool isDone() const;

private:
    struct Parser;
    template <bool IsRequest>
    struct BeastParser;

    std::unique_ptr<Parser> m_parser;
    std::size_t m_scanned = 0;
    Framing m_framing = Framing::None;
    bool m_bodyBegan = false;
};

/// Adds a piece of a body to `output`. `last` ends a chunked one.
void appendBody(std::string& output, std::string_view piece, bool chunked, bool last);

/// "Not Found", or empty.
std::string reasonFor(int status);

} // namespace paddock::http
