#pragma once

#include "core/record/database/word_index.h"
#include "core/record/database/writer.h"

#include <optional>

/// What stands beside a sandbox's events: bulky data that an event names by its hash, and the search index.
namespace paddock::database {

/// Hand it in before the event that names `sha256`.
Change saveAttachment(std::string sandbox, std::string sha256, std::string data);
Result<std::optional<std::string>> readAttachment(Database& database, const std::string& sandbox,
                                                  const std::string& sha256);

/// Which runs of three bytes occur in some texts, whatever their case. It errs only towards "yes".
/// Nearly every block has every run of three digits, so a second half of the bits has the runs of four to six
/// bytes in numbers, addresses, times and hashes. An index without that half is still used.
class Trigrams {
public:
    Trigrams() = default;
    /// Damaged bits rule nothing out.
    explicit Trigrams(std::string bits) : m_bits(std::move(bits)) {}

    void add(std::string_view text);
    bool mayHold(std::string_view text) const;
    const std::string& bits() const { return m_bits; }

private:
    static constexpr std::size_t size = 8192;
    std::string m_bits = std::string(2 * size, '\0');
};

/// Indexes the block that ends with `seq`, with its attachments.
Result<> indexBlock(Database& database, const std::string& sandbox, std::int64_t seq);
/// Empty for the last block, and for those from before there was an index.
Result<std::optional<Trigrams>> readBlockIndex(Database& database, const std::string& sandbox,
                                               std::int64_t block);
/// For eventsThatMayHold(). It is several times larger than the trigrams.
Result<std::string> readBlockWords(Database& database, const std::string& sandbox, std::int64_t block);

} // namespace paddock::database
