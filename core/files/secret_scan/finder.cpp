#include "core/files/secret_scan/finder.h"

#include "core/base/text/words.h"
#include "core/files/secret_scan/random_words.h"
#include "core/files/secret_scan/word_lists.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

namespace paddock::secret_scan {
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
        if (m_reading != Reading::Listing) {
            forEach("@tcp(", [&](std::size_t at) { readLoginBefore(at, ':'); });
            forEach("@unix(", [&](std::size_t at) { readLoginBefore(at, ':'); });
            forEach("jdbc:oracle:", [&](std::size_t at) {
                if (const auto sign = of(upTo(at, " \t\r\n\"'")).find('@'); sign != nowhere)
                    readLoginBefore(at + sign, '/');
            });
            for (const char* program : {"curl ", "mysql", "mariadb", "sshpass ", "redis-cli "})
                forEach(program, [&](std::size_t at) { readCommand(at); });
        }
        if (m_reading <= Reading::Settings || m_reading == Reading::Manifest)
            std::ranges::copy(findStrays(m_text, m_reading), std::back_inserter(m_found));
        if (m_reading == Reading::Text) {
            for (const char* sign : {"=", ":"})
                forEach(sign, [&](std::size_t at) { readAssignment(at); });
        }
        // In order, since a name may stand before its "value".
        for (std::size_t at = 0; m_reading <= Reading::Manifest && at < m_text.size(); ++at) {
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
        const bool settings = m_reading <= Reading::Manifest;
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
        // As curl and Bundler keep logins.
        if (settings && ((m_text[sign] == '=' && isOneOf(name, {"user", "proxy-user"})) ||
                         (name.starts_with("BUNDLE_") && name.contains("__") &&
                          !startsWithOneOf(name, {"BUNDLE_BUILD__", "BUNDLE_LOCAL__", "BUNDLE_MIRROR__"}))))
            readLogin(argumentAt(at));
        if (!mayNameSecret(name))
            return;

        const auto rest = text::trim(of(upTo(at, "\n")));
        if (rest.starts_with('[') || rest.starts_with(R"(""")") ||
            (rest.size() <= 2 && rest.find_first_not_of("|>-+\\") == nowhere)) {
            readBelow(name, at, !rest.empty() && !rest.starts_with('['));
        } else if (isQuote(letterAt(at))) {
            auto value = of(quotedAt(at));
            // A shell expands nothing between single quotes.
            if (m_reading == Reading::Variables && m_text.substr(at, 2) == "'$" && value.size() > 1 &&
                isSmall(value[1]))
                value.remove_prefix(1);
            judge(name, quotedAt(at), value, m_reading);
        } else if (letterAt(at) != '{' || !rest.contains(':')) {
            const auto span = bareAt(at, nameAt);
            const auto value = firstOf(of(span));
            // A word's number in a vocabulary.
            if (const auto digits = value.substr(0, value.find_first_of(",}"));
                sign > 0 && m_text[sign - 1] == '"' && digits.size() <= 6 &&
                std::ranges::all_of(digits, isDigit))
                return;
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
        auto next = skip(end, " \t\r\n\"',");
        if (m_text.substr(next, 2) == "- ")
            next = skip(next + 1, " \"'");
        const auto span = next > 0 && isQuote(m_text[next - 1]) && next > end + 1 ? quotedAt(next - 1)
                                                                                  : upTo(next, " \t\r\n\"'");
        const auto option = m_text.substr(at, end - at);
        const bool takesPassword = m_reading <= Reading::Settings &&
                                   endsWithOneOf(option, {"password", "requirepass", "masterauth"}) &&
                                   !startsWithOneOf(option, {"no-", "ask-", "skip-", "allow-"});
        if (!of(span).starts_with("--") && !of(span).ends_with(':'))
            judge(option, span, of(span), takesPassword ? m_reading : Reading::Text);
    }

    /// One word of a command, which may itself be in a string.
    Span argumentAt(std::size_t at) const
    {
        if (letterAt(at) == '\\' && isQuote(letterAt(at + 1)))
            return upTo(at + 2, "\\\"'\r\n");
        return isQuote(letterAt(at)) ? quotedAt(at) : upTo(std::min(at, m_text.size()), " \t\r\n\"'\\)");
    }

    /// Its place makes it a password, so a manifest's needs no more than that of any settings.
    bool isPassword(std::string_view value) const
    {
        return isSecret("PASSWORD", value, m_reading == Reading::Manifest ? Reading::Settings : m_reading);
    }

    /// "user:password".
    void readLogin(const Span& span)
    {
        const auto login = of(span);
        const auto colon = login.find(':');
        if (colon == nowhere || login.contains("://"))
            return;
        const auto user = login.substr(0, colon);
        const auto password = login.substr(colon + 1);
        if (isSecret("token", user, Reading::Text) || (password != user && isPassword(password)))
            m_found.push_back(span);
    }

    /// The login that ends at the "@" of a database's address with no scheme.
    void readLoginBefore(std::size_t sign, char separator)
    {
        auto login = m_text.substr(0, sign).substr(sign - std::min<std::size_t>(sign, 200));
        login.remove_prefix(login.find_last_of(" \t\n\"'") + 1);
        if (const auto scheme = login.find("://"); scheme != nowhere)
            login.remove_prefix(scheme + 3);
        const auto at = login.find(separator);
        if (at != nowhere && isPassword(login.substr(at + 1)))
            m_found.push_back({sign - (login.size() - at - 1), login.size() - at - 1});
    }

    /// The short options by which well-known programs take a password.
    void readCommand(std::size_t at)
    {
        auto command = m_text.substr(at, 400);
        command = command.substr(0, command.find_first_of("\n|;"));
        const auto argumentOf = [&](std::string_view option) {
            const auto found = command.find(option);
            return found == nowhere ? Span() : argumentAt(at + found + option.size());
        };
        if (command.starts_with("curl")) {
            for (const char* option : {" -u ", " -u", " -su ", " --user ", " --proxy-user "})
                readLogin(argumentOf(option));
            return;
        }
        const auto span = argumentOf(command.starts_with("redis") ? " -a "
                                     : command.starts_with("ssh") ? " -p "
                                                                  : " -p");
        // Docker's option of that name takes ports.
        if (of(span).find_first_not_of("0123456789:") != nowhere && isPassword(of(span)))
            m_found.push_back(span);
    }

    /// Lines with no sign between name and value, as in .netrc, .yarnrc and redis.conf.
    void readWords(std::size_t at)
    {
        std::vector<Span> words;
        for (at = skip(at, " \t"); letterAt(at) != '\n' && letterAt(at) != '\r' && words.size() < 9;) {
            words.push_back(upTo(at, " \t\r\n"));
            at = skip(at + words.back().size, " \t");
        }
        if (words.size() == 2 && isOneOf(of(words[0]), {"-u", "--user"}))
            readLogin(argumentAt(words[1].at));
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
        auto authority = of(upTo(at, "/ \t\r\n\"'<>"));
        // What follows the colon is no port, so it is a password with a slash in it.
        if (const auto colon = authority.find(':');
            colon != nowhere && authority.find_first_of("@[${%*") == nowhere &&
            (colon + 1 == authority.size() ? colon > 1
                                           : !std::ranges::all_of(authority.substr(colon + 1), isDigit))) {
            const auto address = of(upTo(at, " \t\r\n\"'<>,"));
            if (const auto end = address.find('@'); end != nowhere && address[end - 1] != '/')
                authority = address.substr(0, end + 1);
        }
        const auto sign = authority.rfind('@');
        if (sign == nowhere)
            return;
        const auto login = authority.substr(0, sign);
        const auto user = login.substr(0, login.find(':'));
        const auto password = login.substr(std::min(user.size() + 1, login.size()));
        if (isSecret("token", user, Reading::Text) || (password != user && isPassword(password)))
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

} // namespace paddock::secret_scan
