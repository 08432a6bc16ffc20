#include "ui/turns/sighting.h"

#include "core/base/sys/files.h"
#include "ui/client/packages.h"
#include "ui/kit/wording.h"

#include <algorithm>

namespace paddock::ui {
namespace {

constexpr qsizetype mostCommandsSeen = 8;
constexpr qsizetype mostOthersSeen = 5;

Sighting sightingOf(const api::TurnCommand& command, bool turnGoesOn)
{
    const QString line = shown(command.line);
    if (command.denied)
        return {Symbol::Cross, theme::Color::Bad, line, Sighting::tr("denied")};
    if (!command.exitCode)
        return {Symbol::Ring, theme::Color::Muted, line,
                turnGoesOn ? Sighting::tr("running") : Sighting::tr("no result")};
    if (*command.exitCode != 0)
        return {Symbol::Cross, theme::Color::Bad, line, Sighting::tr("exit %1").arg(*command.exitCode)};
    return {Symbol::Tick, theme::Color::Good, line};
}

Sighting sightingOf(const api::TurnRequest& request)
{
    const QString target = shown(request.target);
    if (!request.allowed)
        return {Symbol::Ring, theme::Color::Muted, target, Sighting::tr("not answered"), Qt::ElideMiddle};
    if (*request.allowed)
        return {Symbol::Tick, theme::Color::Good, target, Sighting::tr("you allowed it"), Qt::ElideMiddle};
    return {Symbol::Cross, theme::Color::Bad, target,
            request.asked ? Sighting::tr("denied") : Sighting::tr("denied by a rule"), Qt::ElideMiddle};
}

QString untestedNote(const std::vector<std::string>& paths)
{
    constexpr qsizetype longest = 24;
    const QString name = shownBytes(sys::baseName(paths.front()));
    return Sighting::tr("before the last edit of %1")
        .arg(counted(std::ssize(paths), name.size() > longest ? u'…' + name.right(longest) : name,
                     Sighting::tr("%1 files")));
}

QList<Sighting> commandsSeen(const api::Turn& turn)
{
    QList<Sighting> seen;
    bool hasTest = false;
    qsizetype deniedLeft = mostOthersSeen;
    QString packages = shownPackages(turn.packages);
    // The numbers are the whole turn's, so they go beside a command only if it is the only one of its kind.
    const auto isOnlyOne = [&](const api::TurnCommand& writer) {
        const auto verb = writer.line.substr(0, writer.line.find(' ', writer.line.find(' ') + 1));
        return std::ranges::count_if(turn.commands, [&](const api::TurnCommand& each) {
                   return each.wroteLock || each.line.starts_with(verb);
               }) == 1;
    };
    for (auto command = turn.commands.rbegin(); command != turn.commands.rend(); ++command) {
        const bool isLastTest = command->isTest && !command->denied && !std::exchange(hasTest, true);
        if (seen.size() >= mostCommandsSeen && !isLastTest && (!command->denied || deniedLeft-- <= 0))
            continue;
        seen.prepend(sightingOf(*command, turn.state == api::TurnState::Working));
        if (QString& note = seen.first().note; isLastTest && !turn.untested.empty())
            note += (note.isEmpty() ? "" : ", ") + untestedNote(turn.untested);
        if (QString& note = seen.first().note; command->wroteLock && isOnlyOne(*command) && note.isEmpty())
            note = std::exchange(packages, {});
    }
    if (!packages.isEmpty())
        seen.append({.note = packages});
    if (!hasTest && !turn.untested.empty())
        seen.prepend({.note = Sighting::tr("Tests ran %1").arg(untestedNote(turn.untested))});
    return seen;
}

QList<Sighting> firstFew(QList<Sighting> all, const QString& more)
{
    if (all.size() <= mostOthersSeen + 1)
        return all;
    const auto left = all.size() - mostOthersSeen;
    all.resize(mostOthersSeen);
    return all << Sighting{.note = more.arg(left)};
}

} // namespace

QList<Sighting> Sighting::listOf(const api::Turn& turn)
{
    QList<Sighting> requests;
    for (const auto& request : turn.requests)
        if (request.kind != api::RequestKind::Command || request.allowed != false)
            requests << sightingOf(request);
    QList<Sighting> hosts;
    for (const auto& host : turn.hosts) {
        const auto isAbout = [&](const api::TurnRequest& request) {
            return request.kind == api::RequestKind::Host &&
                   (request.target == host || request.target.starts_with(host + ':'));
        };
        if (std::ranges::none_of(turn.requests, isAbout))
            hosts.append({Symbol::Right, theme::Color::Muted, shown(host), tr("contacted"), Qt::ElideLeft});
    }
    return commandsSeen(turn) + firstFew(requests, tr("and %1 more requests")) +
           firstFew(hosts, tr("and %1 more hosts"));
}

} // namespace paddock::ui
