#include "core/features/record/methods.h"

#include "core/api/types/record.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/record/audit/chain.h"
#include "core/record/audit/exports.h"
#include "core/record/audit/summary.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::size_t longestSearch = 1000;
constexpr std::size_t mostSearchedKinds = 100;

struct RecordAccess {
    Context& context;
    audit::TerminalRecorder& terminalRecorder;

    /// Answers from a worker, once all that has happened so far is readable. The record of a removed sandbox
    /// can still be read by its name.
    /// For a client that is `following` the record, terminal output is not cut into smaller events.
    template <typename M>
    Result<> answer(const rpc::CallOf<M>& call, const auto& read, bool following = false) const
    {
        return answer(call, call->sandbox, following,
                      [read](database::Database& database, const std::string& id) -> Result<std::string> {
                          const typename M::Reply reply = TRY(read(database, id));
                          return api::encodeText(reply);
                      });
    }

    using Reader = std::function<Result<std::string>(database::Database&, const std::string& id)>;
    Result<> answer(const rpc::Call& call, const std::string& name, bool following, const Reader& read) const
    {
        const Result<std::string> listed = [&]() -> Result<std::string> {
            const auto sandbox = TRY(context.registry.find(name));
            if (!following)
                terminalRecorder.flush(*sandbox);
            return sandbox->id();
        }();
        const auto work = [=, path = context.services.places.database()]() -> Result<std::string> {
            auto database = TRY(database::Database::open(path));
            const auto id = listed ? std::optional(*listed) : TRY(database::findRemoved(database, name));
            if (!id)
                return fail(listed.error());
            return read(database, *id);
        };
        context.services.flushStore([&workers = context.services.workers, call, work] {
            workers.run(work, [call](const Result<std::string>& encoded) {
                encoded ? call.replyEncoded(*encoded) : call.fail(encoded.error());
            });
        });
        return {};
    }
};

Result<> searchAudit(const RecordAccess& access, const rpc::CallOf<api::AuditSearch>& call)
{
    using Reply = api::AuditSearch::Reply;
    if (call->text.size() > longestSearch || call->kinds.size() > mostSearchedKinds)
        return fail(Error::Code::Limit, "a search has at most 1,000 bytes of text and 100 kinds");
    const audit::Query query{.words = text::split(call->text, ' '),
                             .kinds = call->kinds,
                             .deniedOnly = call->denied,
                             .after = call->after,
                             .newestFirst = call->newestFirst,
                             .cursor = call->cursor,
                             .limit = static_cast<std::size_t>(call->limit)};
    return access.answer(
        call,
        [query](database::Database& database, const std::string& id) -> Result<Reply> {
            const auto page = TRY(audit::searchRecord(database, id, query));
            Reply reply{.next = page.next, .last = page.last};
            for (const auto& entry : page.entries) {
                Json event = audit::eventOf(entry);
                std::string summary = audit::summarize(event);
                reply.found.push_back({api::Event(api::Any(std::move(event))), std::move(summary)});
            }
            return reply;
        },
        query.after > 0);
}

api::ChainFaultType faultTypeOf(audit::Fault::Type type)
{
    switch (type) {
    case audit::Fault::Type::Removed:
        return api::ChainFaultType::Removed;
    case audit::Fault::Type::Added:
        return api::ChainFaultType::Added;
    case audit::Fault::Type::CutOff:
        return api::ChainFaultType::CutOff;
    case audit::Fault::Type::Head:
        return api::ChainFaultType::Head;
    case audit::Fault::Type::Changed:
        break;
    }
    return api::ChainFaultType::Changed;
}

Result<> verifyAudit(const RecordAccess& access, const rpc::CallOf<api::AuditVerify>& call)
{
    using Reply = api::AuditVerify::Reply;
    const auto head = text::lowerAscii(call->head);
    if (!head.empty() &&
        (head.size() != 64 || head.find_first_not_of("0123456789abcdef") != std::string::npos))
        return fail(Error::Code::Invalid, "a head is 64 hexadecimal digits, as an earlier check printed it");
    return access.answer(call, [head](database::Database& database, const std::string& id) -> Result<Reply> {
        const auto checked = TRY(audit::verifyChain(database, id, head));
        Reply reply{.ok = !checked.fault, .events = checked.events};
        if (const auto& fault = checked.fault)
            reply.fault = api::ChainFault{fault->seq, faultTypeOf(fault->type), fault->message};
        else
            reply.head = checked.head;
        return reply;
    });
}

Result<> exportAudit(const RecordAccess& access, const rpc::CallOf<api::AuditExport>& call)
{
    using Reply = api::AuditExport::Reply;
    return access.answer(
        call, [wanted = *call](database::Database& database, const std::string& id) -> Result<Reply> {
            audit::Piece piece;
            std::string session;
            if (wanted.format == api::RecordFormat::Jsonl) {
                piece = TRY(audit::exportLines(database, id, wanted.after));
            } else if (wanted.format == api::RecordFormat::Html) {
                piece.data = TRY(audit::exportReport(database, id));
            } else {
                session = wanted.session.empty() ? TRY(audit::lastTerminal(database, id)) : wanted.session;
                piece = TRY(audit::exportCast(database, id, session, wanted.after));
            }
            return Reply{.data = {std::move(piece.data)}, .next = piece.next, .session = session};
        });
}

} // namespace

void addAuditMethods(rpc::Router& router, Context& context, audit::TerminalRecorder& terminalRecorder)
{
    const RecordAccess access{context, terminalRecorder};
    router.add<api::AuditSearch>(std::bind_front(searchAudit, access));
    router.add<api::AuditVerify>(std::bind_front(verifyAudit, access));
    router.add<api::AuditExport>(std::bind_front(exportAudit, access));
}

} // namespace paddock::features
