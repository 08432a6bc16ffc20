#include "ui/turns/entry.h"

#include "ui/client/packages.h"
#include "ui/client/status.h"
#include "ui/kit/wording.h"

#include <QDateTime>
#include <QLocale>
#include <QStringList>
#include <algorithm>
#include <optional>

namespace paddock::ui {
namespace {

QString dotted(QStringList parts)
{
    parts.removeAll(QString());
    return parts.join(" · ");
}

QString fileCount(qint64 count)
{
    return counted(count, Entry::tr("1 file"), Entry::tr("%1 files"));
}

QString summaryOf(const api::Turn& turn)
{
    QStringList parts{counted(turn.programs, Entry::tr("1 command"), Entry::tr("%1 commands"))};
    if (const QString packages = shownPackages(turn.packages); !packages.isEmpty())
        parts << packages;
    if (!turn.hosts.empty())
        parts << counted(std::ssize(turn.hosts), Entry::tr("1 host"), Entry::tr("%1 hosts"));
    if (const auto denied =
            std::ranges::count(turn.requests, std::optional(false), &api::TurnRequest::allowed))
        parts << Entry::tr("%1 denied").arg(denied);
    const auto test = std::find_if(turn.commands.rbegin(), turn.commands.rend(),
                                   [](const api::TurnCommand& command) { return command.isTest; });
    if (test != turn.commands.rend() && test->exitCode)
        parts << (!turn.untested.empty() ? Entry::tr("edited after the tests")
                  : test->exitCode == 0  ? Entry::tr("tests passed")
                                         : Entry::tr("tests failed"));
    return dotted(parts);
}

Entry entryOf(const api::Turn& turn, const api::Sandbox& sandbox)
{
    const bool works = turn.state == api::TurnState::Working;
    const bool asks = works && sandbox.activity == api::Activity::Asks;
    const bool interrupted = turn.state == api::TurnState::Interrupted;
    const QString brief = shown(wireOf(std::string_view(turn.prompt).substr(0, 1000)).simplified());
    return {.kind = Entry::Kind::Turn,
            // No tag has a space. After a rewind, a number comes again.
            .key = QString("turn %1 %2").arg(turn.number).arg(turn.began.ms),
            .name = QString::number(turn.number),
            .facts =
                dotted({shownMoment(turn.began),
                        asks          ? Entry::tr("asks you")
                        : works       ? Entry::tr("working")
                        : interrupted ? Entry::tr("interrupted")
                                      : shownDuration(turn.ended.ms - turn.began.ms),
                        Status::tokensOf({.tokens = turn.tokens, .tokensReported = turn.tokensReported})}),
            .files = turn.files.empty() ? QString() : fileCount(std::ssize(turn.files)),
            .symbol = asks          ? Symbol::Diamond
                      : works       ? Symbol::Dot
                      : interrupted ? Symbol::Square
                                    : Symbol::None,
            .ink = asks    ? theme::Color::Waiting
                   : works ? theme::Color::Good
                           : theme::Color::Muted,
            .time = turn.began,
            .brief = brief.isEmpty() ? Entry::tr("No prompt was reported") : brief.left(200),
            .summary = summaryOf(turn),
            .isInherited = turn.began < sandbox.created,
            .turn = turn};
}

Entry entryOf(const api::Snapshot& snapshot)
{
    const bool own = snapshot.reason == api::SnapshotReason::User;
    return {.kind = Entry::Kind::Snapshot,
            .key = wireOf(snapshot.tag),
            .name = Entry::tr("Snapshot %1").arg(shown(snapshot.tag)),
            .facts = shownMoment(snapshot.time),
            .files = fileCount(static_cast<qint64>(snapshot.changes)),
            .symbol = own ? Symbol::Diamond : Symbol::Ring,
            .ink = own ? theme::Color::Accent : theme::Color::Muted,
            .time = snapshot.time};
}

bool isForkOf(const api::Sandbox& fork, const api::Sandbox& source)
{
    return fork.forkedFrom && fork.forkedFrom->sandbox == source.name;
}

} // namespace

std::vector<Entry> Entry::listOf(const api::Sandbox& sandbox, const std::vector<api::Turn>& turns,
                                 const std::vector<api::Snapshot>& snapshots,
                                 const std::vector<api::Sandbox>& ofProject)
{
    // A fork is younger than the turns that it took over.
    const api::Time start = turns.empty() ? sandbox.created : std::min(sandbox.created, turns.front().began);
    std::vector<Entry> entries{{.kind = Kind::Start,
                                .key = "start",
                                .name = tr("Start"),
                                .facts = shownMoment(start),
                                .symbol = Symbol::Square}};
    auto snapshot = snapshots.begin();
    for (const auto& turn : turns) {
        for (; snapshot != snapshots.end() && snapshot->time < turn.began; ++snapshot)
            entries.push_back(entryOf(*snapshot));
        entries.push_back(entryOf(turn, sandbox));
    }
    for (; snapshot != snapshots.end(); ++snapshot)
        entries.push_back(entryOf(*snapshot));
    entries.push_back({.kind = Kind::Now,
                       .key = "now",
                       .name = tr("Now"),
                       .files = tr("%1 to review").arg(fileCount(sandbox.changes)),
                       .symbol = Symbol::Dot});
    for (const auto& other : ofProject)
        if (other.state != api::SandboxState::Starting &&
            (isForkOf(other, sandbox) || isForkOf(sandbox, other)))
            entries.push_back({.kind = Kind::OtherSandbox,
                               .key = wireOf(other.name) + ":now",
                               .name = (isForkOf(other, sandbox) ? tr("Its fork %1") : tr("Its source %1"))
                                           .arg(shown(other.name)),
                               .files = tr("%1 to review").arg(fileCount(other.changes)),
                               .symbol = Symbol::Right});
    return entries;
}

QString Entry::spoken() const
{
    return dotted({kind == Kind::Turn ? tr("Turn %1").arg(name) : name, brief, facts, files, summary});
}

QString shownMoment(api::Time time)
{
    const auto moment = QDateTime::fromMSecsSinceEpoch(time.ms);
    return QLocale().toString(moment, moment.date() == QDate::currentDate() ? QString("HH:mm")
                                                                            : Entry::tr("d MMM, HH:mm"));
}

} // namespace paddock::ui
