#include "core/policy/edit/spans.h"

#include "core/policy/model/input.h"

#include <algorithm>
#include <map>

namespace paddock::editing {
namespace {

class SpanFinder {
public:
    explicit SpanFinder(std::string_view text) : m_text(text), m_at(text.starts_with("\xef\xbb\xbf") ? 3 : 0)
    {}

    std::vector<Span> run()
    {
        m_spans.push_back({.begin = m_at, .value = m_at, .end = m_at});
        std::size_t section = 0;
        while (next() != '\0') {
            if (next() == '[') {
                section = m_spans.size();
                header();
            } else {
                entry(section);
            }
            m_spans[section].end = m_at;
        }
        return std::move(m_spans);
    }

private:
    char next()
    {
        m_at = skipBlank(m_text, m_at);
        return m_at < m_text.size() ? m_text[m_at] : '\0';
    }

    void skipString()
    {
        const char quote = m_text[m_at];
        const std::string three(3, quote);
        const std::string mark = m_text.substr(m_at).starts_with(three) ? three : three.substr(2);
        for (m_at += mark.size(); m_at < m_text.size() && !m_text.substr(m_at).starts_with(mark);)
            m_at += quote == '"' && m_text[m_at] == '\\' ? 2 : 1;
        // A long string may end in quotes of its own.
        m_at = std::min(mark == three ? m_text.find_first_not_of(quote, m_at) : m_at + 1, m_text.size());
    }

    /// Leaves the position after the "=" or "]" that follows.
    Path key()
    {
        Path names;
        for (char after = '.'; after == '.'; ++m_at) {
            const char first = next();
            const std::size_t begin = m_at;
            if (first == '"' || first == '\'') {
                skipString();
                const auto read =
                    policy::readToml("k=" + std::string(m_text.substr(begin, m_at - begin)), {});
                names.emplace_back(read ? read->children.front().text : "");
            } else {
                m_at = std::min(m_text.find_first_of(" \t.=]", m_at), m_text.size());
                names.emplace_back(std::string(m_text.substr(begin, m_at - begin)));
            }
            after = next();
        }
        return names;
    }

    void header()
    {
        const std::size_t begin = m_at;
        const bool inList = m_text.substr(m_at).starts_with("[[");
        m_at += inList ? 2 : 1;
        const Path names = key();
        m_at += inList ? 1 : 0;
        Path path;
        for (const Step& name : names) {
            path.push_back(name);
            if (inList && &name == &names.back())
                ++m_listSizes[path];
            if (const auto list = m_listSizes.find(path); list != m_listSizes.end())
                path.emplace_back(list->second - 1);
        }
        m_spans.push_back({Span::Kind::Section, std::move(path), 0, begin, m_at, m_at});
    }

    void entry(std::size_t parent)
    {
        Span span{Span::Kind::Entry, m_spans[parent].path, parent, m_at};
        std::ranges::move(key(), std::back_inserter(span.path));
        value(std::move(span));
    }

    void value(Span span)
    {
        const char first = next();
        const std::size_t self = m_spans.size();
        span.value = m_at;
        m_spans.push_back(std::move(span));
        if (first == '"' || first == '\'') {
            skipString();
        } else if (first == '[' || first == '{') {
            ++m_at;
            members(self, first == '[');
            ++m_at;
        } else {
            m_at = std::min(m_text.find_first_of(",]}#\r\n", m_at + 1), m_text.size());
            m_at = m_text.find_last_not_of(" \t", m_at - 1) + 1;
        }
        m_spans[self].end = m_at;
    }

    void members(std::size_t parent, bool ofList)
    {
        for (std::size_t index = 0; next() != (ofList ? ']' : '}') && next() != '\0'; ++index) {
            if (ofList) {
                Span element{Span::Kind::Element, m_spans[parent].path, parent, m_at};
                element.path.emplace_back(index);
                value(std::move(element));
            } else {
                entry(parent);
            }
            if (next() == ',')
                ++m_at;
        }
    }

    std::string_view m_text;
    std::size_t m_at;
    std::vector<Span> m_spans;
    std::map<Path, std::size_t> m_listSizes;
};

} // namespace

bool startsWith(const Path& path, const Path& prefix)
{
    return std::ranges::mismatch(path, prefix).in2 == prefix.end();
}

std::size_t skipBlank(std::string_view text, std::size_t at)
{
    for (at = text.find_first_not_of(" \t\r\n", at); at < text.size() && text[at] == '#';)
        at = text.find_first_not_of(" \t\r\n", text.find('\n', at));
    return std::min(at, text.size());
}

std::vector<Span> findSpans(std::string_view text)
{
    return SpanFinder(text).run();
}

} // namespace paddock::editing
