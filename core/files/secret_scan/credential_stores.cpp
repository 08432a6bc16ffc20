#include "core/files/secret_scan/credential_stores.h"

#include "core/base/text/words.h"
#include "core/files/secret_scan/values.h"
#include "core/files/secret_scan/word_lists.h"

namespace paddock::secret_scan {
namespace {

std::string_view unquoted(std::string_view value)
{
    value = text::trim(value);
    const bool quoted =
        value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.ends_with(value[0]);
    return quoted ? value.substr(1, value.size() - 2) : value;
}

std::vector<std::string_view> cellsOf(std::string_view row, char separator)
{
    std::vector<std::string_view> cells;
    bool quoted = false;
    std::size_t start = 0;
    for (std::size_t at = 0; at <= row.size(); ++at) {
        if (at == row.size() || (row[at] == separator && !quoted)) {
            cells.push_back(unquoted(row.substr(start, at - start)));
            start = at + 1;
        } else if (row[at] == '"') {
            quoted = !quoted;
        }
    }
    return cells;
}

bool hasSecretColumn(std::string_view table)
{
    const auto rows = text::split(table.substr(0, 64 << 10), '\n');
    const auto sign = rows.empty() ? std::string::npos : rows[0].find_first_of(",;\t");
    if (sign == std::string::npos)
        return false;
    const auto names = cellsOf(rows[0], rows[0][sign]);
    for (std::size_t row = 1; row < rows.size(); ++row) {
        const auto cells = cellsOf(rows[row], rows[0][sign]);
        for (std::size_t at = 0; at < std::min(names.size(), cells.size()); ++at)
            if (holdsOneOf(text::lowerAscii(names[at]), {"passw", "secret", "api", "token"}) &&
                isSecret(names[at], cells[at], Reading::Notes))
                return true;
    }
    return false;
}

bool hasKubernetesSecret(std::string_view yaml)
{
    bool isSecretKind = false;
    bool inData = false;
    bool filled = false;
    for (const auto& whole : text::split(yaml, '\n')) {
        const auto line = text::trim(whole);
        if (line.empty() || line.starts_with('#'))
            continue;
        const auto colon = std::min(line.find(':'), line.size() - 1);
        const auto value = unquoted(line.substr(colon + 1));
        if (whole.starts_with("---")) {
            isSecretKind = inData = filled = false;
        } else if (whole[0] != ' ') {
            isSecretKind = isSecretKind || (line.starts_with("kind:") && value == "Secret");
            inData = startsWithOneOf(line, {"data:", "stringData:"});
        } else if (inData) {
            filled = filled || value.starts_with('|') || isSecret("PASSWORD", value, Reading::Variables);
        }
        if (isSecretKind && filled)
            return true;
    }
    return false;
}

} // namespace

bool isStoreOfSecrets(std::string_view path, std::string_view text)
{
    if (endsWithOneOf(path, {".csv", ".tsv", ".CSV"}))
        return hasSecretColumn(text);
    if (endsWithOneOf(path, {".yml", ".yaml"}))
        return text.contains("Secret") && hasKubernetesSecret(text);
    return (startsWithOneOf(text, {"# Netscape HTTP Cookie File", "# HTTP Cookie File"}) ||
            path.contains("cookie")) &&
           holdsOneOf(text, {"\tTRUE\t/", "\tFALSE\t/"});
}

} // namespace paddock::secret_scan
