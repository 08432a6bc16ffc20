#include "core/features/record/audit_methods.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/record/audit/chain.h"
#include "core/record/audit/exports.h"
#include "core/record/audit/summary.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::int64_t largestCursor = 1LL << 53;
constexpr std::size_t longestSearch = 1000;
constexpr std::size_t mostSearchedKinds = 100;

using RecordReader = std::function<Result<Json>(database::Database&, const std::string& sandbox)>;

struct RecordAccess {
    Context& context;
    audit::TerminalRecorder& terminalRecorder;

    /// Answers from a worker, once all that has happened so far is readable. The record of a removed sandbox
    /// can still be read by its name.
    /// For a client that is `following` the record, terminal output is not cut into smaller events.
    Result<> answer(const rpc::Call& call, const RecordReader& read, bool following = false) const
    {
        const std::string name = TRY(call.params().text("sandbox"));
        const Result<std::string> listed = [&]() -> Result<std::string> {
            const auto sandbox = TRY(context.registry.find(name));
            if (!following)
                terminalRecorder.flush(*sandbox);
            return sandbox->record.id;
        }();
        const auto work = [=, path = context.services.places.database()]() -> Result<std::string> {
            auto database = TRY(database::Database::open(path));
            const auto id = listed ? std::optional(*listed) : TRY(database::findRemoved(database, name));
            if (!id)
                return fail(listed.error());
            return text::encodeJson(TRY(read(database, *id)));
        };
        context.services.flushStore([&workers = context.services.workers, call, work] {
            workers.run(work, [call](const Result<std::string>& encoded) {
                encoded ? call.replyEncoded(*encoded) : call.fail(encoded.error());
            });
        });
        return {};
    }
};

Json cursorJson(const std::optional<std::int64_t>& cursor)
{
    return cursor ? Json(*cursor) : Json();
}

Result<> searchAudit(const RecordAccess& access, const rpc::Call& call)
{
    const auto params = call.params();
    const auto text = TRY(params.text("text", ""));
    audit::Query query{.words = text::split(text, ' ')};
    query.kinds = TRY(params.texts("kinds"));
    if (text.size() > longestSearch || query.kinds.size() > mostSearchedKinds)
        return fail(Error::Code::Limit, "a search has at most 1,000 bytes of text and 100 kinds");
    query.newestFirst = TRY(params.flag("newest_first"));
    query.deniedOnly = TRY(params.flag("denied"));
    query.after = TRY(params.integer("after", 0, largestCursor, 0));
    query.limit = TRY(params.integer("limit", 1, 1000, 200));
    if (params.has("cursor"))
        query.cursor = TRY(params.integer("cursor", 0, largestCursor));
    return access.answer(
        call,
        [query](database::Database& database, const std::string& id) -> Result<Json> {
            const auto page = TRY(audit::searchRecord(database, id, query));
            Json events = Json::array();
            for (const auto& entry : page.entries) {
                Json event = audit::eventOf(entry);
                std::string summary = audit::summarize(event);
                events.push_back({{"event", std::move(event)}, {"summary", std::move(summary)}});
            }
            return Json{{"found", std::move(events)}, {"next", cursorJson(page.next)}, {"last", page.last}};
        },
        query.after > 0);
}

Result<> verifyAudit(const RecordAccess& access, const rpc::Call& call)
{
    const auto head = text::lowerAscii(TRY(call.params().text("head", "")));
    if (!head.empty() &&
        (head.size() != 64 || head.find_first_not_of("0123456789abcdef") != std::string::npos))
        return fail(Error::Code::Invalid, "a head is 64 hexadecimal digits, as an earlier check printed it");
    return access.answer(call, [head](database::Database& database, const std::string& id) -> Result<Json> {
        const auto checked = TRY(audit::verifyChain(database, id, head));
        Json result{
            {"ok", !checked.fault}, {"events", checked.events}, {"head", nullptr}, {"fault", nullptr}};
        if (const auto& fault = checked.fault)
            result["fault"] = {{"seq", fault->seq}, {"type", fault->type}, {"message", fault->message}};
        else
            result["head"] = checked.head;
        return result;
    });
}

Result<> exportAudit(const RecordAccess& access, const rpc::Call& call)
{
    const auto format = TRY(call.params().text("format"));
    if (format != "jsonl" && format != "asciicast" && format != "html")
        return fail(Error::Code::Invalid, "the format must be jsonl, asciicast or html");
    const auto chosen = TRY(call.params().text("session", ""));
    const auto after = TRY(call.params().integer("after", 0, largestCursor, 0));
    return access.answer(call, [=](database::Database& database, const std::string& id) -> Result<Json> {
        audit::Piece piece;
        std::string session;
        if (format == "jsonl") {
            piece = TRY(audit::exportLines(database, id, after));
        } else if (format == "html") {
            piece.data = TRY(audit::exportReport(database, id));
        } else {
            session = chosen.empty() ? TRY(audit::lastTerminal(database, id)) : chosen;
            piece = TRY(audit::exportCast(database, id, session, after));
        }
        return Json{{"data", text::toBase64(piece.data)},
                    {"next", cursorJson(piece.next)},
                    {"session", text::textOrNull(session)}};
    });
}

} // namespace

void addAuditMethods(rpc::Router& router, Context& context, audit::TerminalRecorder& terminalRecorder)
{
    const RecordAccess access{context, terminalRecorder};
    router.add("audit.search", "sandbox text kinds denied after newest_first cursor limit",
               std::bind_front(searchAudit, access));
    router.add("audit.verify", "sandbox head", std::bind_front(verifyAudit, access));
    router.add("audit.export", "sandbox format session after", std::bind_front(exportAudit, access));
}

} // namespace paddock::features
