#include "ui/viewers/diff_document.h"

#include "ui/kit/wording.h"
#include "ui/viewers/line_glyphs.h"
#include "ui/viewers/syntax.h"

#include <QCoreApplication>
#include <bitset>

namespace paddock::ui {
namespace {

/// Which pairs of neighbouring characters a line has.
using Bigrams = std::bitset<512>;

Bigrams bigramsOf(QStringView text)
{
    text = text.trimmed().left(200);
    Bigrams bigrams;
    for (qsizetype at = 1; at < text.size(); ++at)
        bigrams.set((text[at - 1].unicode() * 67U + text[at].unicode()) % bigrams.size());
    return bigrams;
}

double likeness(const Bigrams& one, const Bigrams& other)
{
    const auto total = static_cast<double>(one.count() + other.count());
    return one == other ? 1 : 2 * static_cast<double>((one & other).count()) / total;
}

/// Finds what became of each removed line among the added ones that follow, keeping their order.
void pairBlock(std::vector<DiffLine>& lines, int removed, int added, int end)
{
    constexpr int lookAhead = 8;
    const double enough = end - removed == 2 ? 0.25 : 0.45;
    std::vector<Bigrams> bigrams;
    for (int index = removed; index < end; ++index)
        bigrams.push_back(bigramsOf(lines[index].text));
    for (int from = removed, next = added; from < added; ++from) {
        int best = -1;
        double bestLikeness = enough;
        for (int to = next; to < std::min(end, next + lookAhead); ++to) {
            // Among lines that are about as alike, the nearest wins.
            const double like = likeness(bigrams[from - removed], bigrams[to - removed]);
            if (like > bestLikeness + (best < 0 ? 0 : 0.1)) {
                best = to;
                bestLikeness = like;
            }
        }
        if (best < 0)
            continue;
        lines[from].partner = best;
        lines[best].partner = from;
        lines[from].showsEnding = lines[best].showsEnding = lines[from].ending != lines[best].ending;
        next = best + 1;
    }
}

void pairLines(std::vector<DiffLine>& lines)
{
    const int size = static_cast<int>(lines.size());
    const auto skip = [&](int at, DiffLine::Kind kind) {
        while (at < size && lines[at].kind == kind)
            ++at;
        return at;
    };
    for (int at = 0; at < size;) {
        const int removed = skip(at, DiffLine::Context);
        const int added = skip(removed, DiffLine::Removed);
        at = skip(added, DiffLine::Added);
        if (removed < added && added < at)
            pairBlock(lines, removed, added, at);
    }
}

void measureLines(DiffDocument& document)
{
    int oldState = 0;
    int newState = 0;
    int nextNumber = 1;
    for (auto& line : document.lines) {
        line.showsEnding =
            line.showsEnding || (line.ending == DiffLine::Missing && line.kind != DiffLine::Context);
        line.columns = columnsOf(line);
        if (!document.syntax)
            continue;
        if (line.newNumber > nextNumber)
            oldState = newState = 0;
        nextNumber = line.newNumber + 1;
        int& state = line.kind == DiffLine::Removed ? oldState : newState;
        line.syntaxState = state;
        state = document.syntax->scan(line.text, state);
        if (line.kind == DiffLine::Context)
            oldState = oldState == line.syntaxState ? state : document.syntax->scan(line.text, oldState);
    }
}

QString hunkTitle(const api::Hunk& hunk)
{
    const bool gone = hunk.newLines == 0;
    const int first = gone ? hunk.oldStart : hunk.newStart;
    const int count = gone ? hunk.oldLines : hunk.newLines;
    const QString lines =
        count == 1 ? QCoreApplication::translate("Diff", "line %1").arg(first)
                   : QCoreApplication::translate("Diff", "lines %1–%2").arg(first).arg(first + count - 1);
    const QString heading = shown(bytesOf(wireOf(hunk.heading).simplified()));
    return heading.isEmpty() ? lines : lines + QStringLiteral(" · ") + heading;
}

struct DocumentBuilder {
    DiffDocument document;
    QStringView unread;
    int oldNumber = 1;
    int newNumber = 1;

    QStringView readLine()
    {
        const auto newline = unread.indexOf(u'\n');
        const auto line = newline < 0 ? unread : unread.left(newline + 1);
        unread = unread.mid(line.size());
        return line;
    }

    void add(DiffLine::Kind kind, QStringView text, int hunk)
    {
        const auto ending = text.endsWith(u"\r\n") ? DiffLine::CrLf
                            : text.endsWith(u'\n') ? DiffLine::Newline
                                                   : DiffLine::Missing;
        text.chop(ending == DiffLine::CrLf ? 2 : ending == DiffLine::Newline ? 1 : 0);
        document.lines.push_back({text.toString(), kind, ending, false, oldNumber, newNumber, hunk});
        oldNumber += kind != DiffLine::Added ? 1 : 0;
        newNumber += kind != DiffLine::Removed ? 1 : 0;
    }

    void addHunk(const api::Hunk& hunk)
    {
        // An empty range is named by the line before it.
        const int newStart = hunk.newStart + (hunk.newLines == 0 ? 1 : 0);
        while (newNumber < newStart && !unread.isEmpty())
            add(DiffLine::Context, readLine(), -1);
        newNumber = newStart;
        oldNumber = hunk.oldStart + (hunk.oldLines == 0 ? 1 : 0);

        const int first = static_cast<int>(document.lines.size());
        for (const auto& bytes : hunk.lines) {
            const QString line = wireOf(bytes);
            const auto kind = line.startsWith('+')   ? DiffLine::Added
                              : line.startsWith('-') ? DiffLine::Removed
                                                     : DiffLine::Context;
            add(kind, QStringView(line).mid(1), static_cast<int>(document.hunks.size()));
            if (kind != DiffLine::Removed)
                readLine();
        }
        document.hunks.push_back(
            {wireOf(hunk.id), hunkTitle(hunk), first, static_cast<int>(document.lines.size())});
    }
};

} // namespace

DiffDocument DiffDocument::make(const QString& path, const std::vector<api::Hunk>& hunks,
                                const std::optional<QString>& content)
{
    DocumentBuilder builder{.unread = content ? QStringView(*content) : QStringView()};
    for (const auto& hunk : hunks)
        builder.addHunk(hunk);
    while (!builder.unread.isEmpty())
        builder.add(DiffLine::Context, builder.readLine(), -1);
    builder.document.path = path;
    builder.document.syntax = Syntax::forPath(path);
    pairLines(builder.document.lines);
    measureLines(builder.document);
    return std::move(builder.document);
}

void DiffDocument::append(DiffFile file, const DiffDocument* diff)
{
    const int index = static_cast<int>(files.size());
    file.heading = static_cast<int>(lines.size());
    file.syntax = diff ? diff->syntax : nullptr;
    files.push_back(std::move(file));
    lines.push_back({.kind = DiffLine::Heading, .file = index});
    if (!diff)
        return;
    const int firstLine = static_cast<int>(lines.size());
    const int firstHunk = static_cast<int>(hunks.size());
    for (DiffLine line : diff->lines) {
        line.file = index;
        line.hunk += line.hunk < 0 ? 0 : firstHunk;
        line.partner += line.partner < 0 ? 0 : firstLine;
        lines.push_back(std::move(line));
    }
    for (const auto& hunk : diff->hunks)
        hunks.push_back({hunk.id, hunk.title, firstLine + hunk.first, firstLine + hunk.end});
}

std::pair<int, int> DiffDocument::linesOf(const QString& file) const
{
    const int size = static_cast<int>(lines.size());
    if (files.empty())
        return {0, file == path ? size : 0};
    const auto same = std::ranges::find(files, file, &DiffFile::path);
    if (same == files.end())
        return {0, 0};
    return {same->heading, same + 1 == files.end() ? size : (same + 1)->heading};
}

int DiffDocument::locate(const DiffLine& earlier, const QString& earlierPath) const
{
    const auto [first, end] = linesOf(files.empty() ? path : earlierPath);
    // Of a file that has gone, the nearest thing is the one that took its place.
    if (first == end)
        return files.empty() ? -1 : files[std::min(earlier.file, static_cast<int>(files.size()) - 1)].heading;
    // The old side holds still while an agent works, so its numbers count most.
    const auto distance = [&](const DiffLine& line) {
        return std::tuple(line.text != earlier.text, std::abs(line.oldNumber - earlier.oldNumber),
                          line.kind != earlier.kind, std::abs(line.newNumber - earlier.newNumber));
    };
    return static_cast<int>(
        std::ranges::min_element(lines.begin() + first, lines.begin() + end, {}, distance) - lines.begin());
}

} // namespace paddock::ui
