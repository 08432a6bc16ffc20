#pragma once

#include <string_view>

namespace paddock::secret_scan {

/// Goes with every result that is kept. Raise it whenever a file could be judged otherwise than before.
constexpr std::string_view rulesMark = "paddock findings 4\n";

/// What kind of text a value stands in, which decides how much doubt it gets. The strictest is first.
enum class Reading {
    Variables, ///< As Settings, and a password may look like anything, such as a sentence.
    Settings,  ///< What looks random or stands under a secret's name is a secret, unless known to be none.
    Notes,     ///< Of no known format: ids abound, so only names count, and a sentence is no password.
    Manifest,  ///< Its names are those of scripts and packages, so a value has to look random.
    Text,      ///< Code, prose or data: the value has to look like a key, and the name has to fit.
    Listing,   ///< Names with their checksums, as in a lock file: no name counts, only a login in an address.
};

/// For a file that is neither code, nor prose, nor a lock file.
Reading readingOfSettings(std::string_view path, std::size_t size);
/// Whether it is named like a list of environment variables.
bool namesVariables(std::string_view path);

} // namespace paddock::secret_scan
