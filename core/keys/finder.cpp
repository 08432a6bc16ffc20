#include "core/keys/finder.h"

#include "core/text/words.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace paddock::keys {
namespace {

constexpr auto nowhere = std::string_view::npos;
/// Bounds each look around, so that a file of one long line costs no more than any other.
constexpr std::size_t longestValue = 4096;

bool isQuote(char letter)
{
    return letter == '"' || letter == '\'';
}

bool isNameLetter(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-' ||
           letter == '.';
}

class SecretFinder {
public:
    SecretFinder(std::string_view text, Reading reading)
        : m_text(text), m_reading(reading), m_found(findTokens(text))
    {}

    std::vector<Span> run()
    {
        // One pass for each sign is quicker than one for all, since it leaps.
        forEach("://", [&](std::size_t at) { readAddress(at + 3); });
        if (m_reading == Reading::Text) {
            for (const char* sign : {"=", ":"})
                forEach(sign, [&](std::size_t at) { readAssignment(at); });
        }
        // In order, since a name may stand before its "value".
        for (std::size_t at = 0; m_reading == Reading::Settings && at < m_text.size(); ++at) {
            const char letter = m_text[at];
            if (letter == ':' || letter == '=')
                readAssignment(at);
            else if (letter == '>')
                readElement(at);
            else if (letter == '-' && letterAt(at + 1) == '-')
                readOption(at + 2);
            if (at == 0 || m_text[at - 1] == '\n')
                readWords(at);
        }
        return std::move(m_found);
    }

private:
    void forEach(std::string_view sign, auto read)
    {
        for (auto at = m_text.find(sign); at != nowhere; at = m_text.find(sign, at + 1))
            read(at);
    }

    char letterAt(std::size_t at) const { return at < m_text.size() ? m_text[at] : '\n'; }
    std::string_view of(const Span& span) const { return m_text.substr(span.at, span.size); }

    std::size_t skip(std::size_t at, std::string_view letters) const
    {
        const auto end = std::min(at + 200, m_text.size());
        while (at < end && letters.contains(m_text[at]))
            ++at;
        return std::min(at, m_text.size());
    }

    Span upTo(std::size_t at, std::string_view ends) const
    {
        const auto rest = m_text.substr(at, longestValue);
        const auto size = std::min(rest.find_first_of(ends), rest.size());
        return {at, size, size < longestValue};
    }

    std::string_view nameBefore(std::size_t end) const
    {
        while (end > 0 && (isQuote(m_text[end - 1]) || std::string_view(" \t]\\").contains(m_text[end - 1])))
            --end;
        auto start = end;
        while (start > 0 && end - start < 100 && isNameLetter(m_text[start - 1]))
            --start;
        return m_text.substr(start, end - start);
    }

    Span quotedAt(std::size_t quote) const
    {
        auto end = quote + 1;
        while (end - quote < longestValue && letterAt(end) != m_text[quote] && letterAt(end) != '\n')
            end += letterAt(end) == '\\' ? 2 : 1;
        return {quote + 1, std::min(end, m_text.size()) - quote - 1, letterAt(end) == m_text[quote]};
    }

    /// It runs to the end of its line, or of the string or address that it is a part of.
    Span bareAt(std::size_t at, std::size_t nameAt) const
    {
        auto line = m_text.substr(at - std::min(at, longestValue), std::min(at, longestValue));
        line.remove_prefix(line.rfind('\n') + 1);
        std::string ends = "\r\n";
        for (const char quote : {'"', '\''})
            if (std::ranges::count(line, quote) % 2 == 1)
                ends += quote;
        if (nameAt > 0 && (m_text[nameAt - 1] == '?' || m_text[nameAt - 1] == '&'))
            ends += "& ";
        auto span = upTo(at, ends);
        span.endsThere = span.endsThere && !of(span).ends_with('\\');
        return span;
    }

    /// What of a bare value is judged: not a comment, or what follows it in a list.
    static std::string_view firstOf(std::string_view value)
    {
        for (const auto* end : {" #", " //", ", \"", ",\""})
            value = value.substr(0, value.find(end));
        // A password may have these in it.
        for (const auto* end : {", ", ";"})
            value = value.substr(0, value.find(end, 4));
        const auto last = value.find_last_not_of(value.contains('{') ? " \t," : " \t,}]");
        return value.substr(0, last + 1);
    }

    void judge(std::string_view name, const Span& span, std::string_view value, Reading reading)
    {
        if (isSecret(name, value, reading))
            m_found.push_back(span);
    }

    void readAssignment(std::size_t sign)
    {
        // An address, or C++'s "::".
        if (m_text[sign] == ':' && (letterAt(sign + 1) == ':' || (sign > 0 && m_text[sign - 1] == ':') ||
                                    m_text.substr(sign, 3) == "://"))
            return;
        const bool settings = m_reading == Reading::Settings;
        const auto at = skip(sign + (letterAt(sign + 1) == '>' ? 2 : 1), " \t");
        // In code a value has quotes, except in a shell's. Most lines end here.
        const auto start = m_text.substr(at, 16);
        if (!settings && !isQuote(letterAt(at)) && !start.starts_with("Bearer ") &&
            !start.starts_with("Basic ") && !looksRandom(start))
            return;
        auto name = nameBefore(sign);
        const auto nameAt = static_cast<std::size_t>(name.data() - m_text.data());
        // The end of a path, as in a table of files and their hashes.
        if (nameAt > 1 && m_text[nameAt - 1] == '/' && isNameLetter(m_text[nameAt - 2]))
            return;
        // As in <add key="Password" value="…"/>, and in Kubernetes' lists of variables.
        if (settings && (name == "name" || name == "key"))
            m_named = isQuote(letterAt(at)) ? of(quotedAt(at)) : of(upTo(at, " ,\r\n"));
        if (name == "value")
            name = std::exchange(m_named, {});
        if (!mayNameSecret(name))
            return;

        const auto rest = text::trim(of(upTo(at, "\n")));
        if (rest.starts_with('[') || rest.starts_with(R"(""")") ||
            (rest.size() <= 2 && rest.find_first_not_of("|>-+\\") == nowhere)) {
            readBelow(name, at, !rest.empty() && !rest.starts_with('['));
        } else if (isQuote(letterAt(at))) {
            judge(name, quotedAt(at), of(quotedAt(at)), m_reading);
        } else if (letterAt(at) != '{' || !rest.contains(':')) {
            const auto span = bareAt(at, nameAt);
            const auto value = firstOf(of(span));
            if (settings || value.contains(' ') || value.find_first_of("(.[") == nowhere)
                judge(name, span, value, m_reading);
        }
    }

    /// A list, or a value that begins on the next line. Without a mark, that line may be another setting.
    void readBelow(std::string_view name, std::size_t at, bool marked)
    {
        auto span = upTo(skip(at, " \t\r\n[|>-+\\\"'"), "\"',\r\n");
        span.endsThere = false;
        const auto value = of(span);
        if (!value.contains(':') && value.find('=') >= value.find_last_not_of('=') &&
            letterAt(skip(span.at + span.size, "\"' ")) != ':')
            judge(name, span, value, marked ? m_reading : Reading::Text);
    }

    /// XML's <password>…</password>, and a property list's <key>…</key><string>…</string>.
    void readElement(std::size_t close)
    {
        auto name = nameBefore(close);
        const auto nameAt = static_cast<std::size_t>(name.data() - m_text.data());
        if (nameAt == 0 || m_text[nameAt - 1] != '<')
            return;
        auto span = upTo(close + 1, "<");
        if (m_text.substr(close + 1).starts_with("<![CDATA[")) {
            span = upTo(close + 10, "]");
            span.endsThere = m_text.substr(span.at + span.size).starts_with("]]>");
        }
        const auto value = text::trim(of(span));
        if (name == "key" || name == "name")
            m_named = value;
        else if (name == "string" || name == "value")
            name = std::exchange(m_named, {});
        if (mayNameSecret(name))
            judge(name, span, value, m_reading);
    }

    /// `--token abc`, also as two strings of a list.
    void readOption(std::size_t at)
    {
        const auto name = upTo(at, " \t\r\n\"'=-");
        auto end = at + name.size;
        while (end - at < 100 && isNameLetter(letterAt(end)))
            ++end;
        if (name.size == 0 || letterAt(end) == '=' || !mayNameSecret(m_text.substr(at, end - at)))
            return;
        const auto span = upTo(skip(end, " \t\r\n\"',"), " \t\r\n\"'");
        judge(m_text.substr(at, end - at), span, of(span), Reading::Text);
    }

    /// Lines with no sign between name and value, as in .netrc, .yarnrc and redis.conf.
    void readWords(std::size_t at)
    {
        std::vector<Span> words;
        for (at = skip(at, " \t"); letterAt(at) != '\n' && letterAt(at) != '\r' && words.size() < 9;) {
            words.push_back(upTo(at, " \t\r\n"));
            at = skip(at + words.back().size, " \t");
        }
        const bool isLogin = words.size() > 2 && (of(words[0]) == "machine" || of(words[0]) == "login");
        for (std::size_t index = 0; index + 1 < words.size() && (isLogin || words.size() == 2); ++index) {
            auto name = nameBefore(words[index].at + words[index].size);
            name = name == "requirepass" ? "password" : name;
            auto span =
                isQuote(m_text[words[index + 1].at]) ? quotedAt(words[index + 1].at) : words[index + 1];
            if (mayNameSecret(name) && of(span).find_first_of("=:") != 0)
                judge(name, span, of(span),
                      name == "password" || name.starts_with('_') ? m_reading : Reading::Text);
        }
    }

    void readAddress(std::size_t at)
    {
        const auto authority = of(upTo(at, "/ \t\r\n\"'<>"));
        const auto sign = authority.rfind('@');
        if (sign == nowhere)
            return;
        const auto login = authority.substr(0, sign);
        const auto user = login.substr(0, login.find(':'));
        const auto password = login.substr(std::min(user.size() + 1, login.size()));
        if (isSecret("token", user, Reading::Text) ||
            (password != user && isSecret("PASSWORD", password, m_reading)))
            m_found.push_back({at, sign + 1});
    }

    std::string_view m_text;
    Reading m_reading;
    std::vector<Span> m_found;
    std::string_view m_named; ///< The name that the next "value" belongs to.
};

} // namespace

std::vector<Span> findSecrets(std::string_view text, Reading reading)
{
    return SecretFinder(text, reading).run();
}

std::optional<std::string> withoutSecrets(std::string_view text, Cut cut, Reading reading)
{
    auto spans = findSecrets(text, reading);
    for (auto& span : spans) {
        if (!span.endsThere)
            return std::nullopt;
        const auto before = text.substr(0, span.at);
        const auto lineAt = before.rfind('\n') + 1;
        // An address is needed, with or without its login.
        if (cut == Cut::Line && !before.substr(lineAt).contains("://"))
            span = {lineAt, std::min(text.find('\n', span.at), text.size() - 1) + 1 - lineAt};
    }
    std::ranges::sort(spans, {}, &Span::at);
    std::string rest;
    std::size_t next = 0;
    for (const auto& span : spans) {
        if (span.at >= next) {
            rest += text.substr(next, span.at - next);
            // JSON has no empty value, and what followed this one on its line is gone too.
            if (text::trim(rest).ends_with("\":") && cut == Cut::Value)
                return std::nullopt;
        }
        next = std::max(next, span.at + span.size);
    }
    rest += text.substr(next);
    return findSecrets(rest, reading).empty() ? std::optional(std::move(rest)) : std::nullopt;
}

} // namespace paddock::keys
