#pragma once

#include "core/record/database/database.h"
#include "core/record/database/word_index.h"

#include <optional>

/// The index for searching a record. For each block of events it has trigrams, which rule out most blocks,
/// and words, which rule out most events of the others.
///
/// SQLite's FTS5 is not used, because every program and connection of a sandbox is indexed as it comes. With
/// its trigram tokenizer, which a search for any part of a word needs, FTS5 took one to three times the space
/// of the events, and indexed only 27,000 to 47,000 of them in a CPU second.
namespace paddock::database {

/// Which runs of three bytes occur in some texts, whatever their case. It errs only towards "yes".
/// Nearly every block has every run of three digits, so a second half of the bits has the runs of four to six
/// bytes in numbers, addresses, times and hashes.
class Trigrams {
public:
    Trigrams() = default;
    /// Damaged bits rule nothing out.
    explicit Trigrams(std::string bits) : m_bits(std::move(bits)) {}

    void add(std::string_view text);
    bool mayHold(std::string_view text) const;
    const std::string& bits() const { return m_bits; }

private:
    static constexpr std::size_t size = 16384;
    std::string m_bits = std::string(size, '\0');
};

/// Indexes the block that ends with `seq`, with its attachments.
Result<> indexBlock(Database& database, const std::string& sandbox, std::int64_t seq);
/// Empty for the last block.
Result<std::optional<Trigrams>> readBlockIndex(Database& database, const std::string& sandbox,
                                               std::int64_t block);
/// For eventsThatMayHold(). It is several times larger than the trigrams.
Result<std::string> readBlockWords(Database& database, const std::string& sandbox, std::int64_t block);

} // namespace paddock::database
