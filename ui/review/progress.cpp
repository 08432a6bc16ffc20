#include "ui/review/progress.h"

#include "ui/kit/wording.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cstdio>

namespace paddock::ui {
namespace {

constexpr int progressFormat = 1;

} // namespace

api::CommentAdd Progress::Comment::asAddition() const
{
    // Of its file, only the quoted lines and the last are known.
    const int last = std::max(line.number(), 1);
    const int first = std::clamp(firstNumber, 1, last);
    const QStringList quoted = quote.split('\n');
    QString content = QStringLiteral("…\n").repeated(first - 1);
    for (int number = first; number < last; ++number)
        content += quoted.value(number - first).mid(2) + '\n';
    return {.path = bytesOf(path),
            .line = last,
            .firstLine = first,
            .removed = line.kind == DiffLine::Removed,
            .text = bytesOf(text),
            .content = api::Bytes{bytesOf(content + line.text + '\n')}};
}

Progress Progress::load(const QString& file, const QString& identity)
{
    QFile in(file);
    const QJsonObject stored = QJsonDocument::fromJson(in.open(QFile::ReadOnly) ? in.readAll() : "").object();
    Progress progress;
    if (stored["version"] != progressFormat || stored["identity"] != identity)
        return progress;
    for (const QJsonValue entry : stored["marks"].toArray()) {
        Marks& marks = progress.marks[entry["path"].toString()];
        marks = {.seen = entry["seen"].toString(),
                 .viewed = entry["viewed"].toString(),
                 .seenContent = entry["seen_content"].toString()};
        if (entry["chosen"].isBool())
            marks.chosen = entry["chosen"].toBool();
        for (const auto id : entry["hunks"].toArray())
            marks.hunks << id.toString();
        for (const auto version : entry["handled"].toArray())
            marks.handled << version.toString();
    }
    for (const QJsonValue entry : stored["comments"].toArray()) {
        const DiffLine line{.text = entry["line"].toString(),
                            .kind = static_cast<DiffLine::Kind>(std::clamp(entry["kind"].toInt(), 0, 2)),
                            .oldNumber = entry["old"].toInt(),
                            .newNumber = entry["new"].toInt()};
        progress.comments.append({entry["path"].toString(), line, entry["first"].toInt(),
                                  entry["quote"].toString(), entry["text"].toString()});
    }
    progress.testCommand = stored["test_command"].toString();
    return progress;
}

bool Progress::save(const QString& file, const QString& identity) const
{
    QJsonArray storedMarks;
    for (const auto& [path, each] : marks.asKeyValueRange())
        storedMarks << QJsonObject{{"path", path},
                                   {"chosen", each.chosen ? QJsonValue(*each.chosen) : QJsonValue()},
                                   {"hunks", QJsonArray::fromStringList(each.hunks.values())},
                                   {"handled", QJsonArray::fromStringList(each.handled.values())},
                                   {"seen", each.seen},
                                   {"seen_content", each.seenContent},
                                   {"viewed", each.viewed}};
    QJsonArray storedComments;
    for (const auto& comment : comments)
        storedComments << QJsonObject{{"path", comment.path},          {"line", comment.line.text},
                                      {"kind", comment.line.kind},     {"old", comment.line.oldNumber},
                                      {"new", comment.line.newNumber}, {"first", comment.firstNumber},
                                      {"quote", comment.quote},        {"text", comment.text}};
    const QByteArray bytes = QJsonDocument(QJsonObject{{"version", progressFormat},
                                                       {"identity", identity},
                                                       {"marks", storedMarks},
                                                       {"comments", storedComments},
                                                       {"test_command", testCommand}})
                                 .toJson(QJsonDocument::Compact);
    // Not QSaveFile, whose sync would keep the next review waiting while a build keeps the disk busy.
    QDir().mkdir(QFileInfo(file).path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    QFile out(file + ".new");
    return out.open(QFile::WriteOnly) && out.write(bytes) == bytes.size() && out.flush() &&
           std::rename(QFile::encodeName(out.fileName()).constData(), QFile::encodeName(file).constData()) ==
               0;
}

} // namespace paddock::ui
