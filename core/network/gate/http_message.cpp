#include "core/network/gate/http_message.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/format.h>

namespace paddock::http {
namespace {

namespace beast = boost::beast;

bool isNamed(const Field& field, std::string_view name)
{
    return beast::iequals(field.name, {name.data(), name.size()});
}

std::unexpected<Error> malformed(std::string cause)
{
    return fail(Error::Code::Protocol, std::move(cause));
}

/// The length of the head at the start of `input`, or 0 if its end has not come. Beast would wait for ever
/// after a bare LF, and would join folded lines.
Result<std::size_t> measureHead(std::string_view input, std::size_t& scanned)
{
    for (input = input.substr(0, largestHead); scanned < input.size(); ++scanned) {
        const char byte = input[scanned];
        const char before = scanned > 0 ? input[scanned - 1] : '\0';
        if ((byte == '\n') != (before == '\r'))
            return malformed("a line does not end in CR LF");
        if (before == '\n' && (byte == ' ' || byte == '\t'))
            return malformed("a header is folded over two lines");
        if (static_cast<unsigned char>(byte) < ' ' && byte != '\r' && byte != '\n' && byte != '\t')
            return malformed("this is not HTTP/1.1");
        if (byte == '\n' && input.substr(0, scanned).ends_with("\r\n\r"))
            return scanned + 1;
    }
    if (input.size() == largestHead)
        return fail(Error::Code::Limit, "the headers are larger than 64 kB");
    return 0;
}

Result<> checkFraming(const Head& head)
{
    const auto lengths = head.count("content-length");
    const auto encodings = head.count("transfer-encoding");
    if (lengths + encodings > 1)
        return malformed("there is more than one Content-Length or Transfer-Encoding");
    if (head.value("content-length").find_first_not_of("0123456789") != std::string_view::npos)
        return malformed("Content-Length is not one number");
    if (encodings > 0 && (head.isOld || text::lowerAscii(head.value("transfer-encoding")) != "chunked"))
        return malformed("the only Transfer-Encoding is chunked, in HTTP/1.1");
    if (head.fields.size() > mostFields)
        return fail(Error::Code::Limit, "there are more than 256 headers");
    return {};
}

} // namespace

std::string_view Head::value(std::string_view name) const
{
    for (const auto& field : fields)
        if (isNamed(field, name))
            return field.value;
    return {};
}

std::size_t Head::count(std::string_view name) const
{
    return std::ranges::count_if(fields, [&](const Field& field) { return isNamed(field, name); });
}

bool Head::lists(std::string_view name, std::string_view token) const
{
    for (const auto& field : fields)
        if (isNamed(field, name))
            for (const auto& listed : text::split(text::lowerAscii(field.value), ','))
                if (text::trim(listed) == token)
                    return true;
    return false;
}

void Head::remove(std::string_view name)
{
    std::erase_if(fields, [&](const Field& field) { return isNamed(field, name); });
}

bool Head::keepsAlive() const
{
    return !isOld && !lists("connection", "close");
}

std::string Head::bytes() const
{
    std::string all = status == 0 ? fmt::format("{} {} HTTP/1.1\r\n", method, target)
                                  : fmt::format("HTTP/1.1 {} {}\r\n", status, reason);
    for (const auto& [name, content] : fields)
        all.append(name).append(": ").append(content).append("\r\n");
    return all + "\r\n";
}

struct Reader::Parser {
    virtual ~Parser() = default;
    virtual std::size_t feed(std::string_view bytes, beast::error_code& error) = 0;
    virtual bool finished() const = 0;

    Head head;
    std::string body;
};

template <bool IsRequest>
struct Reader::BeastParser final : Parser, beast::http::basic_parser<IsRequest> {
    using Text = beast::string_view;
    using Failure = beast::error_code;

    explicit BeastParser(bool hasNoBody)
    {
        this->header_limit(largestHead);
        this->body_limit(std::numeric_limits<std::uint64_t>::max());
        this->skip(hasNoBody);
    }

    std::size_t feed(std::string_view bytes, Failure& error) override
    {
        return this->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
    }
    bool finished() const override { return this->is_done(); }

    void on_request_impl(beast::http::verb, Text method, Text target, int version, Failure&) override
    {
        head = {.method = std::string(method), .target = std::string(target), .isOld = version < 11};
    }
    void on_response_impl(int status, Text reason, int version, Failure&) override
    {
        head = {.status = status, .reason = std::string(reason), .isOld = version < 11};
    }
    void on_field_impl(beast::http::field, Text name, Text value, Failure&) override
    {
        if (!this->is_header_done())
            head.fields.push_back({std::string(name), std::string(value)});
    }
    std::size_t on_body_impl(Text piece, Failure&) override
    {
        body.append(piece.data(), piece.size());
        return piece.size();
    }
    std::size_t on_chunk_body_impl(std::uint64_t, Text piece, Failure& error) override
    {
        return on_body_impl(piece, error);
    }
    void on_header_impl(Failure&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, Failure&) override {}
    void on_chunk_header_impl(std::uint64_t, Text, Failure&) override {}
    void on_finish_impl(Failure&) override {}
};

Reader::Reader(Kind kind)
{
    if (kind == Kind::Request)
        m_parser = std::make_unique<BeastParser<true>>(false);
    else
        m_parser = std::make_unique<BeastParser<false>>(kind == Kind::ReplyToHead);
}

Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

Result<std::optional<Head>> Reader::readHead(std::string& input)
{
    const auto size = TRY(measureHead(input, m_scanned));
    if (size == 0)
        return std::nullopt;
    beast::error_code error;
    m_parser->feed(std::string_view(input).substr(0, size), error);
    if (error)
        return malformed(error.message());
    Head& head = m_parser->head;
    TRY(checkFraming(head));
    if (head.method.empty() && head.status < 100)
        return malformed("the status is below 100");
    input.erase(0, size);
    m_framing = isDone()                              ? Framing::None
                : head.count("content-length") > 0    ? Framing::Length
                : head.count("transfer-encoding") > 0 ? Framing::Chunked
                                                      : Framing::UntilEnd;
    return std::move(head);
}

Result<std::string> Reader::readBody(std::string& input)
{
    // Beast asserts if it sees the shortest chunked body, "0\r\n\r\n", in certain pieces.
    if (m_framing == Framing::Chunked && !m_bodyBegan && input.size() < 5)
        return std::string();
    m_bodyBegan = true;
    std::string_view rest = input;
    beast::error_code error;
    while (!error && !rest.empty() && !isDone())
        rest.remove_prefix(m_parser->feed(rest, error));
    if (error && error != beast::http::error::need_more)
        return malformed(error.message());
    if (error && rest.size() >= largestHead)
        return fail(Error::Code::Limit, "a chunk's header is larger than 64 kB");
    input.erase(0, input.size() - rest.size());
    return std::exchange(m_parser->body, {});
}

Reader::Framing Reader::framing() const
{
    return m_framing;
}

bool Reader::isDone() const
{
    return m_parser->finished();
}

void appendBody(std::string& output, std::string_view piece, bool chunked, bool last)
{
    if (!chunked)
        output += piece;
    else if (!piece.empty())
        output.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
    if (chunked && last)
        output += "0\r\n\r\n";
}

std::string reasonFor(int status)
{
    const auto known = beast::http::int_to_status(status);
    return known == beast::http::status::unknown ? "" : std::string(beast::http::obsolete_reason(known));
}

} // namespace paddock::http
