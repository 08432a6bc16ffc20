#include "core/policy/edit/document.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace paddock::editing {
namespace {

constexpr std::size_t longestListLine = 70;

bool isPosition(const Step& step)
{
    return std::holds_alternative<std::size_t>(step);
}

/// JSON's strings, numbers and truth values are TOML too, but for DEL.
std::string writtenScalar(const Json& value)
{
    std::string written = value.dump(-1, ' ', false, Json::error_handler_t::replace);
    for (auto at = written.find('\x7f'); at != std::string::npos; at = written.find('\x7f', at))
        written.replace(at, 1, "\\u007f");
    return written;
}

std::string writtenName(const std::string& name)
{
    const bool bare = !name.empty() && text::lowerAscii(name).find_first_not_of(
                                           "abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
    return bare ? name : writtenScalar(name);
}

std::string writtenKey(const Path& path, std::size_t from = 0)
{
    std::vector<std::string> names;
    for (const Step& step : path | std::views::drop(from))
        if (!isPosition(step))
            names.push_back(writtenName(std::get<std::string>(step)));
    return text::join(names, ".");
}

std::string writtenValue(const Json& value);

/// What a table is about comes first.
std::vector<std::string> writtenEntries(const Json& table)
{
    constexpr std::array leading{"host", "env", "source", "name", "url"};
    std::vector<std::string> entries;
    for (const auto& [name, value] : table.items())
        entries.insert(std::ranges::count(leading, name) > 0 ? entries.begin() : entries.end(),
                       writtenName(name) + " = " + writtenValue(value));
    return entries;
}

std::string writtenValue(const Json& value)
{
    if (value.is_object())
        return value.empty() ? "{}" : "{ " + text::join(writtenEntries(value), ", ") + " }";
    if (!value.is_array())
        return writtenScalar(value);
    std::vector<std::string> elements;
    for (const Json& element : value)
        elements.push_back(writtenValue(element));
    return '[' + text::join(elements, ", ") + ']';
}

} // namespace

Document::Document(std::string text)
    : m_text(std::move(text)), m_newline(m_text.contains("\r\n") ? "\r\n" : "\n"), m_spans(findSpans(m_text))
{}

void Document::survey()
{
    m_spans = findSpans(m_text);
    ++m_edits;
}

bool Document::has(const Path& path) const
{
    return std::ranges::any_of(m_spans, [&](const Span& span) { return startsWith(span.path, path); });
}

void Document::set(const Path& path, const Json& value)
{
    const auto span = std::ranges::find(m_spans, path, &Span::path);
    if (span != m_spans.end() && span->kind != Span::Kind::Section) {
        std::string written = writtenValue(value);
        const bool literal = m_text[span->value] == '\'' && value.is_string();
        if (literal && written.find_first_of("'\\") == std::string::npos)
            written.front() = written.back() = '\'';
        m_text.replace(span->value, span->end - span->value, written);
        return survey();
    }
    remove(path);
    add(path, value);
}

std::size_t Document::holderOf(const Path& path) const
{
    std::size_t holder = 0;
    for (std::size_t at = 0; at < m_spans.size(); ++at)
        if (m_spans[at].path.size() > m_spans[holder].path.size() && startsWith(path, m_spans[at].path))
            holder = at;
    return holder;
}

const Span* Document::lastIn(std::size_t parent, const Path& prefix, std::size_t before) const
{
    for (const Span& span : m_spans | std::views::reverse)
        if (span.kind != Span::Kind::Section && span.parent == parent && span.begin < before &&
            startsWith(span.path, prefix))
            return &span;
    return nullptr;
}

void Document::add(const Path& path, const Json& value)
{
    const std::size_t holder = holderOf(path);
    const std::size_t depth = m_spans[holder].path.size();
    const std::string key = writtenKey(path, depth);
    if (m_spans[holder].kind != Span::Kind::Section)
        return addMember(holder, (key.empty() ? "" : key + " = ") + writtenValue(value));
    if (isPosition(path.back()))
        return addSection(path, value);

    const Path table(path.begin(), path.end() - 1);
    const Path top(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(depth) + 1);
    const bool inList = std::ranges::any_of(path, isPosition);
    const Span* dotted = lastIn(holder, top);
    if (!inList && !value.empty() && value.is_array() && std::ranges::all_of(value, &Json::is_object)) {
        Path element = path;
        element.emplace_back(std::size_t{0});
        for (const Json& each : value)
            addSection(element, each);
        return;
    }
    // TOML lets a table be written with a header or with dotted keys, but not with both.
    const bool needsHeader = !inList && !dotted && (holder == 0 || has(top));
    if (needsHeader && value.is_object())
        return addSection(path, value);
    if (needsHeader && table.size() > depth)
        return addSection(table, Json{{std::get<std::string>(path.back()), value}});

    const Span* sibling = dotted ? dotted : lastIn(holder, {});
    const std::string indent = sibling ? indentOf(*sibling) : "";
    std::string written = writtenValue(value);
    if (value.is_array() && written.size() > longestListLine) {
        written = '[' + m_newline;
        for (const Json& element : value)
            written += indent + "    " + writtenValue(element) + ',' + m_newline;
        written += indent + ']';
    }
    const std::string line = indent + key + " = " + written;
    if (sibling || holder != 0)
        return addLine(sibling ? sibling->end : m_spans[holder].value, line);
    // Above the first header and the comment that introduces it.
    std::size_t at = m_spans.size() > 1 ? lineBegin(m_spans[1].begin) : m_text.size();
    if (at == m_text.size() && at > m_spans[0].begin && !m_text.ends_with('\n'))
        return addLine(at, line);
    while (m_spans.size() > 1 && at > m_spans[0].begin && m_text[lineBegin(at - 1)] == '#')
        at = lineBegin(at - 1);
    m_text.insert(at, line + m_newline + (m_spans.size() > 1 ? m_newline : ""));
    survey();
}

void Document::addSection(const Path& path, const Json& table)
{
    const bool inList = isPosition(path.back());
    std::string block = inList ? "[[" + writtenKey(path) + "]]" : '[' + writtenKey(path) + ']';
    for (const auto& entry : writtenEntries(table))
        block += m_newline + entry;

    // After its nearest relatives, or else last.
    for (Path kin(path.begin(), path.end() - 1); !kin.empty(); kin.pop_back())
        for (const Span& span : m_spans | std::views::reverse)
            if (span.kind == Span::Kind::Section && startsWith(span.path, kin))
                return addLine(span.end, m_newline + block);
    if (m_text.size() == m_spans[0].begin) {
        m_text += block + m_newline;
        return survey();
    }
    addLine(m_text.size() - (m_text.ends_with('\n') ? 1 : 0), m_newline + block);
}

void Document::addLine(std::size_t after, const std::string& line)
{
    m_text.insert(lineEnd(after), m_newline + line);
    survey();
}

void Document::addMember(std::size_t parent, const std::string& written)
{
    const Span& holder = m_spans[parent];
    const Span* last = lastIn(parent, {});
    const bool spread = lineBegin(holder.end - 1) > holder.value;
    if (!last && spread)
        return addLine(lineBegin(holder.end - 1) - 1, indentOf(holder) + "    " + written + ',');
    if (!last) {
        m_text.replace(holder.value + 1, holder.end - holder.value - 2,
                       m_text[holder.value] == '{' ? ' ' + written + ' ' : written);
    } else if (hasOwnLines(*last)) {
        const bool comma = m_text[skipBlank(m_text, last->end)] == ',';
        m_text.insert(lineEnd(comma ? skipBlank(m_text, last->end) : last->end),
                      m_newline + indentOf(*last) + written + (comma ? "," : ""));
        m_text.insert(last->end, comma ? "" : ",");
    } else {
        m_text.insert(last->end, ", " + written);
    }
    survey();
}

void Document::remove(const Path& path)
{
    // From the back, so that the spans before a cut stay true.
    bool changed = false;
    for (const Span& span : m_spans | std::views::reverse) {
        const Span& parent = m_spans[span.parent];
        if (startsWith(span.path, path) &&
            (parent.kind == Span::Kind::Section || !startsWith(parent.path, path))) {
            cut(span);
            changed = true;
        }
    }
    if (changed)
        survey();
}

void Document::cut(const Span& span)
{
    const auto cutLines = [this](std::size_t from, std::size_t to) {
        const auto newline = m_text.find('\n', to);
        std::size_t begin = lineBegin(from);
        if (newline == std::string::npos && begin > m_spans[0].begin)
            begin = lineEnd(begin - 1);
        m_text.erase(begin, newline == std::string::npos ? newline : newline + 1 - begin);
    };
    if (span.kind == Span::Kind::Section) {
        // The empty line that set it apart goes too.
        const std::size_t line = lineBegin(span.begin);
        const bool apart = line > m_spans[0].begin && lineBegin(line - 1) == lineEnd(line - 1);
        return cutLines(apart ? line - 1 : line, span.value);
    }
    if (m_spans[span.parent].kind == Span::Kind::Section)
        return cutLines(span.begin, span.end);

    const std::size_t next = skipBlank(m_text, span.end);
    const bool comma = m_text[next] == ',';
    const Span* before = lastIn(span.parent, {}, span.begin);
    const std::size_t commaBefore = before ? skipBlank(m_text, before->end) : 0;
    if (comma && next >= afterComma(span))
        m_text.erase(next, 1);
    if (hasOwnLines(span)) {
        cutLines(span.begin, span.end);
    } else {
        const std::size_t end = comma ? m_text.find_first_not_of(" \t", afterComma(span)) : span.end;
        const std::size_t begin = !comma && before && !beginsLine(span)
                                      ? m_text.find_last_not_of(" \t", span.begin - 1) + 1
                                      : span.begin;
        m_text.erase(begin, end - begin);
    }
    if (!comma && before)
        m_text.erase(commaBefore, 1);
}

std::vector<Document::Range> Document::partsOf(const Path& element) const
{
    const Span& span = *std::ranges::find(m_spans, element, &Span::path);
    if (span.kind == Span::Kind::Element) {
        std::vector<Range> parts{{span.begin, span.end}};
        if (hasOwnLines(span))
            parts.push_back({afterComma(span), lineEnd(span.end)});
        return parts;
    }
    Range block{lineBegin(span.begin), 0};
    std::size_t earlierEnd = 0;
    for (const Span& other : m_spans) {
        if (startsWith(other.path, element))
            block.end = std::max(block.end, lineEnd(other.end));
        if (other.end <= span.begin)
            earlierEnd = std::max(earlierEnd, other.end);
    }
    while (block.begin > earlierEnd && lineBegin(block.begin - 1) >= earlierEnd &&
           m_text[lineBegin(block.begin - 1)] == '#')
        block.begin = lineBegin(block.begin - 1);
    return {block};
}

void Document::swap(const Path& first, const Path& second)
{
    auto these = partsOf(first);
    auto those = partsOf(second);
    these.resize(std::min(these.size(), those.size()));
    those.resize(these.size());
    const std::string before = m_text;
    for (const auto& [into, from] : {std::pair{&those, &these}, {&these, &those}})
        for (std::size_t at = into->size(); at-- > 0;)
            m_text.replace((*into)[at].begin, (*into)[at].end - (*into)[at].begin, before, (*from)[at].begin,
                           (*from)[at].end - (*from)[at].begin);
    survey();
}

std::size_t Document::lineBegin(std::size_t at) const
{
    return std::max(at == 0 ? 0 : m_text.rfind('\n', at - 1) + 1, m_spans[0].begin);
}

std::size_t Document::lineEnd(std::size_t at) const
{
    const std::size_t end = std::min(m_text.find('\n', at), m_text.size());
    return end > 0 && m_text[end - 1] == '\r' ? end - 1 : end;
}

bool Document::beginsLine(const Span& span) const
{
    return m_text.find_first_not_of(" \t", lineBegin(span.begin)) == span.begin;
}

std::string Document::indentOf(const Span& span) const
{
    const std::size_t line = lineBegin(span.begin);
    return m_text.substr(line, m_text.find_first_not_of(" \t", line) - line);
}

std::size_t Document::afterComma(const Span& span) const
{
    const std::size_t next = m_text.find_first_not_of(" \t", span.end);
    return m_text[next] == ',' ? next + 1 : span.end;
}

bool Document::hasOwnLines(const Span& span) const
{
    return beginsLine(span) && skipBlank(m_text, afterComma(span)) > lineEnd(span.end);
}

} // namespace paddock::editing
