#pragma once

#include <string_view>
#include <vector>

/// Recognising keys, tokens and passwords in the user's own files.
namespace paddock::secret_scan {

/// Where a secret is in a text.
struct Span {
    std::size_t at = 0;
    std::size_t size = 0;
    bool endsThere = true; ///< Otherwise more of it may follow, as in a list, so it cannot be cut out.
};

/// Whether it has a run of at least so many letters and digits in which digits or capitals are strewn.
bool hasRandomRun(std::string_view value, std::size_t shortest);
/// Whether a value looks made by a machine: base 64, hexadecimal digits or a UUID.
bool looksRandom(std::string_view value);

/// What is a secret wherever it stands: tokens in the form that their issuer gives them, and private keys.
std::vector<Span> findTokens(std::string_view text);
/// Whether a file that begins so is a private key or a store of keys, in a binary format.
bool isBinaryKey(std::string_view bytes);

} // namespace paddock::secret_scan
