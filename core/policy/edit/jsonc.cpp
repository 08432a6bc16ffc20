#include "core/policy/edit/jsonc.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::importer {
namespace {

constexpr int deepestNesting = 64;

/// The position after the string or comment that starts at `at`, or `at` if none does.
std::size_t skipStringOrComment(std::string_view text, std::size_t at)
{
    const auto after = [&](std::string_view end, std::size_t from) {
        const auto found = text.find(end, from);
        return found == std::string_view::npos ? text.size() : found + end.size();
    };
    if (text.substr(at).starts_with("//"))
        return std::min(text.find_first_of("\r\n", at), text.size());
    if (text.substr(at).starts_with("/*"))
        return after("*/", at + 2);
    if (text[at] != '"')
        return at;
    for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    return std::min(at + 1, text.size());
}

/// Every other byte keeps its place, so that the parser's errors have the right line.
Result<std::string> blankTrailingCommas(std::string text)
{
    std::size_t comma = std::string::npos;
    int depth = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        const bool closes = letter == '}' || letter == ']';
        depth += (letter == '{' || letter == '[' ? 1 : 0) - (closes ? 1 : 0);
        if (depth > deepestNesting)
            return fail(Error::Code::Limit, "it is nested more than 64 levels deep");
        if (closes && comma != std::string::npos)
            text[comma] = ' ';
        if (letter != '/' && std::isspace(static_cast<unsigned char>(letter)) == 0)
            comma = letter == ',' ? at : std::string::npos;
        at = std::max(at + 1, skipStringOrComment(text, at));
    }
    return text;
}

} // namespace

Result<Document> parseJsonc(std::string_view bytes)
{
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.contains('\0'))
        return fail(Error::Code::Invalid, "it is not UTF-8 text; save it as UTF-8");
    const std::string text = TRY(blankTrailingCommas(std::string(bytes)));
    try {
        return Document::parse(text, nullptr, true, true);
    } catch (const Document::exception& error) {
        const std::string_view what = error.what();
        const auto place = what.find("line ");
        const auto detail = what.substr(place == std::string_view::npos ? what.find(' ') + 1 : place, 200);
        return fail(Error::Code::Invalid, text::visible(detail));
    }
}

} // namespace paddock::importer
