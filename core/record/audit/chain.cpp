#include "core/record/audit/chain.h"

#include "core/base/digest/sha256.h"
#include "core/record/audit/search.h"

#include <fmt/format.h>

namespace paddock::audit {
namespace {

std::optional<Fault> faultIn(database::Database& database, const std::string& sandbox, const Entry& entry,
                             const Verification& before)
{
    const std::int64_t expected = before.events + 1;
    if (entry.seq < expected)
        return Fault{expected, Fault::Type::Added,
                     fmt::format("an event was added before event {}", expected)};
    if (entry.seq > expected)
        return Fault{expected, Fault::Type::Removed,
                     entry.seq == expected + 1
                         ? fmt::format("event {} was removed", expected)
                         : fmt::format("events {} to {} were removed", expected, entry.seq - 1)};
    // Filters go by the kind's own column, which the hash does not cover.
    const auto kindAt = entry.body.find(R"("kind":")");
    if (digest::Sha256().add(before.head).add(entry.body).finish() != entry.hash ||
        kindAt == std::string::npos ||
        !std::string_view(entry.body).substr(kindAt + 8).starts_with(entry.kind + '"'))
        return Fault{expected, Fault::Type::Changed, fmt::format("event {} was changed", expected)};
    if (entry.kind != "output")
        return std::nullopt;
    const auto data = attachmentOf(database, sandbox, entry);
    if (!data)
        return Fault{expected, Fault::Type::Removed,
                     fmt::format("the terminal output of event {} was removed", expected)};
    if (digest::sha256(*data) != entry.attachment())
        return Fault{expected, Fault::Type::Changed,
                     fmt::format("the terminal output of event {} was changed", expected)};
    return std::nullopt;
}

/// Compares the end of an intact chain with the head that was stored apart from it.
Result<std::optional<Fault>> faultAtEnd(database::Database& database, const std::string& sandbox,
                                        const Verification& walked)
{
    std::int64_t last = 0;
    std::string head;
    TRY(database.run("SELECT seq, hash FROM chains WHERE sandbox = ?", {sandbox},
                     [&](const database::Row& row) {
                         last = row.number(0);
                         head = row.text(1);
                     }));
    if (last > walked.events)
        return Fault{walked.events + 1, Fault::Type::CutOff,
                     fmt::format("the record was cut off: it has {} of {} events", walked.events, last)};
    if (last == 0)
        return Fault{walked.events + 1, Fault::Type::CutOff,
                     walked.events == 0 ? "the record is empty" : "the mark of the record's end was removed"};
    if (last < walked.events)
        return Fault{last + 1, Fault::Type::Added, fmt::format("events were added after event {}", last)};
    if (head != walked.head)
        return Fault{last, Fault::Type::Changed, fmt::format("event {} or one before it was changed", last)};
    return std::optional<Fault>();
}

Result<Verification> walkChain(database::Database& database, const std::string& sandbox,
                               const std::string& earlierHead)
{
    Verification result{.head = sandbox};
    bool hasEarlierHead = earlierHead.empty();
    TRY(database.run("SELECT seq, kind, body, hash FROM events WHERE sandbox = ? ORDER BY seq", {sandbox},
                     [&](const database::Row& row) {
                         if (result.fault)
                             return;
                         Entry entry{row.number(0), row.text(1), row.text(2), row.text(3)};
                         result.fault = faultIn(database, sandbox, entry, result);
                         if (result.fault)
                             return;
                         result.events = entry.seq;
                         result.head = std::move(entry.hash);
                         hasEarlierHead = hasEarlierHead || result.head == earlierHead;
                     }));
    if (!result.fault)
        result.fault = TRY(faultAtEnd(database, sandbox, result));
    if (!result.fault && !hasEarlierHead)
        result.fault = {0, Fault::Type::Head,
                        "no event has that hash, so the record was rewritten or is another one"};
    return result;
}

} // namespace

Result<Verification> verifyChain(database::Database& database, const std::string& sandbox,
                                 const std::string& earlierHead)
{
    // One transaction, so that the head and the events are of the same moment while the sandbox runs.
    TRY(database.run("BEGIN"));
    auto walked = walkChain(database, sandbox, earlierHead);
    ignore(database.run("ROLLBACK"));
    return walked;
}

} // namespace paddock::audit
