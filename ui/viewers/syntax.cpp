#include "ui/viewers/syntax.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

// Nothing else refers to the resource of a static library, so the linker would leave it out.
static void linkSyntaxResource()
{
    Q_INIT_RESOURCE(syntax);
}

namespace paddock::ui {
namespace {

constexpr qsizetype longestColouredLine = 2000;

bool inIdentifier(QChar character)
{
    return character.isLetterOrNumber() || character == u'_' || character == u'$';
}

} // namespace

std::vector<Syntax> Syntax::load()
{
    linkSyntaxResource();
    QFile file(":/diff/syntax.json");
    const auto entries = QJsonDocument::fromJson(file.open(QFile::ReadOnly) ? file.readAll() : "").array();
    std::vector<Syntax> languages;
    for (const QJsonValue entry : entries) {
        Syntax& language = languages.emplace_back();
        language.m_files = entry["files"].toString().split(' ');
        if (entry["keywords"].isString())
            language.m_keywords = entry["keywords"].toString().split(' ');
        language.m_keywords.sort();
        for (const QJsonValue region : entry["regions"].toArray()) {
            language.m_regions.push_back({region["open"].toString(), region["close"].toString(),
                                          region["kind"] == "comment" ? Token::Comment : Token::String,
                                          region["lines"].toBool()});
            language.m_openers += language.m_regions.back().open[0];
        }
    }
    return languages;
}

const Syntax* Syntax::forPath(const QString& path)
{
    static const auto languages = load();
    const QString name = path.section('/', -1);
    for (const auto& language : languages)
        for (const auto& pattern : language.m_files)
            if (pattern.startsWith('*') ? name.endsWith(QStringView(pattern).mid(1)) : name == pattern)
                return &language;
    return nullptr;
}

qsizetype Syntax::endOf(const Region& region, QStringView line, qsizetype from)
{
    if (region.close.isEmpty())
        return line.size();
    for (qsizetype at = from; at < line.size(); ++at) {
        if (region.token == Token::String && line[at] == u'\\')
            ++at;
        else if (line[at] == region.close[0] && line.mid(at).startsWith(region.close))
            return at + region.close.size();
    }
    return -1;
}

int Syntax::regionAt(QStringView line, qsizetype at) const
{
    // As in "$#" and "a.html#top", a hash starts a comment only at the start of a word.
    if (!m_openers.contains(line[at]) || (line[at] == u'#' && at > 0 && !line[at - 1].isSpace()))
        return -1;
    for (std::size_t index = 0; index < m_regions.size(); ++index)
        if (line.mid(at).startsWith(m_regions[index].open))
            return static_cast<int>(index);
    return -1;
}

Token Syntax::classify(QStringView word, QStringView rest) const
{
    if (m_keywords.isEmpty())
        return Token::Plain;
    if (word[0].isDigit())
        return Token::Number;
    if (std::binary_search(m_keywords.begin(), m_keywords.end(), word,
                           [](QStringView one, QStringView other) { return one < other; }))
        return Token::Keyword;
    return rest.startsWith(u'(') ? Token::Function : Token::Plain;
}

int Syntax::scan(QStringView line, int state, std::vector<Token>* tokens) const
{
    if (tokens)
        tokens->assign(line.size(), Token::Plain);
    const auto mark = [&](qsizetype begin, qsizetype end, Token token) {
        if (tokens)
            std::fill(tokens->begin() + begin, tokens->begin() + end, token);
    };
    for (qsizetype at = 0; at < line.size() && line.size() <= longestColouredLine;) {
        qsizetype end = at + 1;
        if (const int index = state > 0 ? state - 1 : regionAt(line, at); index >= 0) {
            const Region& region = m_regions[index];
            end = endOf(region, line, state > 0 ? at : at + region.open.size());
            state = 0;
            if (end < 0 && region.spansLines) {
                mark(at, line.size(), region.token);
                return index + 1;
            }
            // A quote that is never closed is an apostrophe.
            if (end < 0)
                end = at + 1;
            else
                mark(at, end, region.token);
        } else if (tokens && inIdentifier(line[at])) {
            while (end < line.size() && inIdentifier(line[end]))
                ++end;
            mark(at, end, classify(line.mid(at, end - at), line.mid(end)));
        }
        at = end;
    }
    return state;
}

} // namespace paddock::ui
