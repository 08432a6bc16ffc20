#include "core/record/audit/search.h"

#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/record/database/attachments.h"

#include "core/record/database/search_index.h"
#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>

namespace paddock::audit {
namespace {

constexpr auto searchBudget = std::chrono::milliseconds(100);
constexpr std::size_t searchPageBytes = 1 << 20;
constexpr std::size_t excerptMargin = 80;
constexpr std::string_view deniedMark = R"("verdict":"deny")";

std::string excerptAround(std::string_view frames, std::size_t at)
{
    const auto isBreak = [&](std::size_t place) { return static_cast<unsigned char>(frames[place]) < ' '; };
    std::size_t start = at;
    std::size_t end = at;
    while (start > 0 && at - start < excerptMargin && !isBreak(start - 1))
        --start;
    while (end < frames.size() && end - at < 2 * excerptMargin && !isBreak(end))
        ++end;
    // Leaves out the rest of a sequence such as "ESC [ 1 m".
    if (start > 0 && frames[start - 1] == '\x1b' && frames[start] == '[')
        start = std::min(at, frames.find_first_not_of("0123456789;:?", start + 1) + 1);
    return std::string(frames.substr(start, end - start));
}

std::size_t findWord(const std::string& lowered, const std::string& word)
{
    const void* found = ::memmem(lowered.data(), lowered.size(), word.data(), word.size());
    return found ? static_cast<const char*>(found) - lowered.data() : std::string::npos;
}

/// For LIKE, which ignores the case of ASCII letters as a search does.
std::string likePattern(std::string_view word)
{
    std::string pattern = "%";
    for (const char byte : word)
        pattern.append(byte == '%' || byte == '_' || byte == '\\' ? 1 : 0, '\\').push_back(byte);
    return pattern + '%';
}

class Search {
public:
    Search(database::Database& database, const std::string& sandbox, const Query& query)
        : m_database(database), m_sandbox(sandbox), m_query(query)
    {
        for (const auto& word : query.words) {
            const std::string quoted = text::encodeJson(word);
            m_words.push_back(
                {text::lowerAscii(word), text::lowerAscii(quoted.substr(1, quoted.size() - 2))});
        }
        // SQLite passes over most rows by the two longest words, which is quicker than reading them.
        std::vector<std::string> needed;
        if (query.deniedOnly)
            needed.emplace_back(deniedMark);
        for (const Word& word : m_words)
            needed.push_back(word.inJson);
        std::ranges::sort(needed, std::greater(), [](const std::string& word) { return word.size(); });
        for (std::size_t at = 0; at < std::min(needed.size(), m_patterns.size()); ++at)
            m_patterns.at(at) = likePattern(needed[at]);
    }

    Result<Page> run()
    {
        TRY(m_database.run("SELECT max(seq) FROM events WHERE sandbox = ?", {m_sandbox},
                           [&](const database::Row& row) { m_page.last = row.number(0); }));
        const auto deadline = std::chrono::steady_clock::now() + searchBudget;
        const bool down = m_query.newestFirst;
        m_cursor = std::min(std::max(m_query.cursor.value_or(down ? m_page.last + 1 : 0), m_query.after),
                            m_page.last + 1);
        while (down ? m_cursor > m_query.after + 1 : m_cursor < m_page.last) {
            if (isFull() || std::chrono::steady_clock::now() > deadline) {
                m_page.next = m_cursor;
                break;
            }
            TRY(searchBlock((down ? m_cursor - 2 : m_cursor) / database::blockEvents));
        }
        return std::move(m_page);
    }

private:
    struct Word {
        std::string plain;
        std::string inJson;
    };

    bool isFull() const { return m_page.entries.size() >= m_query.limit || m_bytes > searchPageBytes; }

    bool mayMatch(const database::Trigrams& index) const
    {
        const auto hasKind = [&](const std::string& kind) { return index.mayHold(R"(d":")" + kind + '"'); };
        const auto hasWord = [&](const Word& word) {
            return index.mayHold(word.inJson) || index.mayHold(word.plain);
        };
        return (m_query.kinds.empty() || std::ranges::any_of(m_query.kinds, hasKind)) &&
               (!m_query.deniedOnly || index.mayHold(deniedMark)) && std::ranges::all_of(m_words, hasWord);
    }

    /// The trigrams rule out most blocks, and the words most events of the others.
    Result<database::EventSet> candidatesIn(std::int64_t block)
    {
        const auto index = TRY(database::readBlockIndex(m_database, m_sandbox, block));
        if (index && !mayMatch(*index))
            return database::EventSet();
        database::EventSet events = ~database::EventSet();
        if (!index || (m_words.empty() && !m_query.deniedOnly))
            return events;
        const std::string words = TRY(database::readBlockWords(m_database, m_sandbox, block));
        if (m_query.deniedOnly)
            events = database::eventsThatMayHold(words, deniedMark);
        for (const Word& word : m_words) {
            auto holding = database::eventsThatMayHold(words, word.inJson);
            if (word.plain != word.inJson)
                holding |= database::eventsThatMayHold(words, word.plain);
            events &= holding;
        }
        return events;
    }

    Result<> lookThrough(std::int64_t first, std::int64_t last)
    {
        return m_database.run(
            std::string("SELECT seq, kind, body, hash FROM events WHERE sandbox = ? AND "
                        "seq BETWEEN ? AND ? AND (kind = 'output' OR body LIKE ? ESCAPE '\\' "
                        "AND body LIKE ? ESCAPE '\\') ORDER BY seq") +
                (m_query.newestFirst ? " DESC" : ""),
            {m_sandbox, first, last, m_patterns[0], m_patterns[1]},
            [&](const database::Row& row) { look(row); });
    }

    Result<> searchBlock(std::int64_t block)
    {
        const bool down = m_query.newestFirst;
        const std::int64_t first =
            down ? std::max(block * database::blockEvents, m_query.after) + 1 : m_cursor + 1;
        const std::int64_t last =
            down ? m_cursor - 1 : std::min((block + 1) * database::blockEvents, m_page.last);
        const auto candidates = TRY(candidatesIn(block));
        // Fetching one event costs about as much as passing over four.
        if (candidates.count() > database::blockEvents / 4) {
            TRY(lookThrough(first, last));
        } else if (candidates.any()) {
            for (std::int64_t step = 0; step <= last - first && !isFull(); ++step)
                if (const auto seq = down ? last - step : first + step;
                    candidates[(seq - 1) % database::blockEvents])
                    TRY(lookThrough(seq, seq));
        }
        if (!isFull())
            m_cursor = down ? first : last;
        return {};
    }

    void look(const database::Row& row)
    {
        if (isFull())
            return;
        m_cursor = row.number(0);
        Entry entry{m_cursor, row.text(1)};
        if (!m_query.kinds.empty() && std::ranges::count(m_query.kinds, entry.kind) == 0)
            return;
        entry.body = row.text(2);
        if ((m_query.deniedOnly && !entry.body.contains(deniedMark)) || (!m_words.empty() && !matches(entry)))
            return;
        entry.hash = row.text(3);
        m_bytes += entry.body.size();
        m_page.entries.push_back(std::move(entry));
    }

    bool matches(Entry& entry) const
    {
        const std::string body = text::lowerAscii(entry.body);
        const auto inBody = [&](const Word& word) {
            return findWord(body, word.inJson) != std::string::npos;
        };
        if (std::ranges::all_of(m_words, inBody))
            return true;
        if (entry.kind != "output")
            return false;
        const std::string frames = attachmentOf(m_database, m_sandbox, entry).value_or("");
        const std::string lowered = text::lowerAscii(frames);
        for (const Word& word : m_words) {
            const auto at = findWord(lowered, word.plain);
            if (at == std::string::npos && !inBody(word))
                return false;
            if (at != std::string::npos && entry.excerpt.empty())
                entry.excerpt = excerptAround(frames, at);
        }
        return true;
    }

    database::Database& m_database;
    const std::string& m_sandbox;
    const Query& m_query;
    std::vector<Word> m_words;
    std::array<std::string, 2> m_patterns{"%", "%"};
    Page m_page;
    std::int64_t m_cursor = 0;
    std::size_t m_bytes = 0;
};

} // namespace

std::string Entry::attachment() const
{
    constexpr std::string_view key = R"("sha256":")";
    const auto at = body.find(key);
    return at == std::string::npos ? "" : body.substr(at + key.size(), 64);
}

std::optional<std::string> attachmentOf(database::Database& database, const std::string& sandbox,
                                        const Entry& entry)
{
    return database::readAttachment(database, sandbox, entry.attachment()).value_or(std::nullopt);
}

Result<Page> searchRecord(database::Database& database, const std::string& sandbox, const Query& query)
{
    // One transaction, rather than a lock for each block.
    TRY(database.run("SAVEPOINT search"));
    auto page = Search(database, sandbox, query).run();
    ignore(database.run("RELEASE search"));
    return page;
}

} // namespace paddock::audit
