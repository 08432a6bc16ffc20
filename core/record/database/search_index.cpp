#include "core/record/database/search_index.h"

namespace paddock::database {
namespace {

constexpr std::uint32_t bitsInHalf = 1U << 16;

/// Calls `visit` with the bit that stands for each run, until it returns false.
bool allRuns(std::string_view text, auto visit)
{
    std::uint64_t window = 0;
    std::size_t seen = 0;
    std::size_t numeric = 0;
    for (const unsigned char byte : text) {
        const unsigned folded = byte | 0x20U;
        window = window << 8 | folded;
        if (++seen >= 3 && !visit(static_cast<std::uint32_t>(window << 8) * 0x9E3779B1U >> 16))
            return false;
        numeric = (folded >= '-' && folded <= ':') || (folded >= 'a' && folded <= 'f') ? numeric + 1 : 0;
        for (std::size_t length = 4; length <= 6 && length <= numeric; ++length) {
            const std::uint64_t run = window & ((1ULL << 8 * length) - 1);
            if (!visit(bitsInHalf + static_cast<std::uint32_t>(run * 0x9E3779B97F4A7C15ULL >> 48)))
                return false;
        }
    }
    return true;
}

} // namespace

void Trigrams::add(std::string_view text)
{
    m_bits.resize(size, '\xff');
    allRuns(text, [bits = m_bits.data()](std::uint32_t hash) {
        bits[hash / 8] = static_cast<char>(bits[hash / 8] | 1 << hash % 8);
        return true;
    });
}

bool Trigrams::mayHold(std::string_view text) const
{
    return m_bits.size() != size ||
           allRuns(text, [&](std::uint32_t hash) { return (m_bits[hash / 8] >> hash % 8 & 1) != 0; });
}

Result<> indexBlock(Database& database, const std::string& sandbox, std::int64_t seq)
{
    Trigrams trigrams;
    WordIndexer words;
    TRY(database.run(
        "SELECT seq, body, CASE WHEN kind = 'output' AND json_valid(body) THEN (SELECT data FROM "
        "attachments WHERE sandbox = ?1 AND sha256 = json_extract(body, '$.sha256')) END "
        "FROM events WHERE sandbox = ?1 AND seq > ?2 AND seq <= ?3 ORDER BY seq",
        {sandbox, seq - blockEvents, seq}, [&](const Row& row) {
            for (const std::string& text : {row.text(1), row.text(2)}) {
                trigrams.add(text);
                words.add((row.number(0) - 1) % blockEvents, text);
            }
        }));
    return database.run("INSERT OR REPLACE INTO event_index SELECT id, ?, CAST(? AS BLOB), CAST(? AS BLOB) "
                        "FROM sandboxes WHERE id = ?",
                        {seq / blockEvents - 1, trigrams.bits(), words.finish(), sandbox});
}

Result<std::optional<Trigrams>> readBlockIndex(Database& database, const std::string& sandbox,
                                               std::int64_t block)
{
    std::optional<Trigrams> trigrams;
    TRY(database.run("SELECT trigrams FROM event_index WHERE sandbox = ? AND block = ?", {sandbox, block},
                     [&](const Row& row) { trigrams.emplace(row.text(0)); }));
    return trigrams;
}

Result<std::string> readBlockWords(Database& database, const std::string& sandbox, std::int64_t block)
{
    std::string words;
    TRY(database.run("SELECT words FROM event_index WHERE sandbox = ? AND block = ?", {sandbox, block},
                     [&](const Row& row) { words = row.text(0); }));
    return words;
}

} // namespace paddock::database
