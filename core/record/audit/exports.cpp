#include "core/record/audit/exports.h"

#include "core/base/text/bytes.h"
#include "core/record/audit/frames.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace paddock::audit {
namespace {

constexpr std::size_t pieceBytes = 1 << 20;

/// Fills a piece with what `write` makes of each event that the query finds.
Result<Piece> fillPiece(database::Database& database, const std::string& sandbox, const Query& query,
                        const std::function<std::string(const Entry&)>& write)
{
    Piece piece;
    TRY(forEachFound(database, sandbox, query, [&](const Entry& entry) {
        piece.data += write(entry);
        if (piece.data.size() >= pieceBytes)
            piece.next = entry.seq;
        return !piece.next;
    }));
    return piece;
}

std::string castHeader(const Json& event)
{
    Json header{
        {"version", 2}, {"width", event.value("cols", Json())}, {"height", event.value("rows", Json())}};
    const Json time = event.value("time", Json());
    if (std::tm parts{}; time.is_string() && ::strptime(time.get<std::string>().c_str(), "%FT%T", &parts))
        header["timestamp"] = ::timegm(&parts);
    return header.dump() + '\n';
}

std::string castLines(std::string_view frames)
{
    std::string lines;
    for (const Frame& frame : readFrames(frames))
        lines += fmt::format("[{}.{:03}, \"{}\", {}]\n", frame.ms / 1000, frame.ms % 1000,
                             frame.type == 'r' ? 'r' : 'o',
                             Json(frame.data).dump(-1, ' ', false, Json::error_handler_t::replace));
    return lines;
}

} // namespace

Json eventOf(const Entry& entry)
{
    Json event = text::decodeJson(entry.body).value_or(Json());
    if (!event.is_object())
        event = {{"damaged", true}};
    event.update({{"seq", entry.seq}, {"kind", entry.kind}});
    if (!entry.excerpt.empty())
        event["excerpt"] = entry.excerpt;
    return event;
}

Result<> forEachFound(database::Database& database, const std::string& sandbox, Query query,
                      const std::function<bool(const Entry&)>& visit)
{
    query.limit = 1024;
    for (;;) {
        const Page page = TRY(searchRecord(database, sandbox, query));
        if (!std::ranges::all_of(page.entries, visit) || !page.next)
            return {};
        query.cursor = page.next;
    }
}

Result<Piece> exportLines(database::Database& database, const std::string& sandbox, std::int64_t after)
{
    return fillPiece(database, sandbox, {.cursor = after}, [&](const Entry& entry) {
        std::string line = entry.body.substr(0, entry.body.rfind('}'));
        line += R"(,"hash":)" + text::encodeJson(entry.hash);
        if (entry.seq == 1)
            line += R"(,"previous":)" + text::encodeJson(sandbox);
        if (entry.kind == "output")
            line +=
                R"(,"frames":")" + text::toBase64(attachmentOf(database, sandbox, entry).value_or("")) + '"';
        return line + "}\n";
    });
}

Result<std::string> lastTerminal(database::Database& database, const std::string& sandbox)
{
    Json chosen;
    TRY(forEachFound(database, sandbox, {.kinds = {"terminal"}, .newestFirst = true},
                     [&](const Entry& entry) {
                         const Json event = eventOf(entry);
                         const bool main = event.value("main", Json()) == true;
                         if (main || chosen.is_null())
                             chosen = event.value("session", Json());
                         return !main;
                     }));
    if (!chosen.is_string())
        return fail(
            Error::Code::NotFound,
            "no command of this sandbox had a terminal, and output into a pipe or file is not recorded");
    return chosen.get<std::string>();
}

Result<Piece> exportCast(database::Database& database, const std::string& sandbox, const std::string& session,
                         std::int64_t after)
{
    const Query query{.kinds = {"terminal", "output"}, .cursor = after};
    auto piece = TRY(fillPiece(database, sandbox, query, [&](const Entry& entry) {
        const Json event = eventOf(entry);
        if (event.value("session", Json()) != session)
            return std::string();
        return entry.kind == "terminal" ? castHeader(event)
                                        : castLines(attachmentOf(database, sandbox, entry).value_or(""));
    }));
    if (after == 0 && piece.data.empty())
        return fail(Error::Code::NotFound, "this sandbox has no terminal \"" + text::visible(session) +
                                               "\"; its events of the kind \"terminal\" name them");
    return piece;
}

} // namespace paddock::audit
