#include "ui/window/command.h"

#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QRegularExpression>
#include <QSet>
#include <QTabBar>
#include <algorithm>
#include <optional>

namespace paddock::ui {
namespace {

QString titleOfButton(const QAbstractButton& button)
{
    return button.accessibleName().isEmpty() ? plainTitle(button.text()) : button.accessibleName();
}

struct Collector {
    QList<const QWidget*> leftOut;
    QList<Command> commands;
    QSet<const QAction*> seen;

    void addAction(QAction* action, QWidget* owner, const QString& detail)
    {
        if (seen.contains(action) || !action->isVisible() || !action->isEnabled())
            return;
        seen << action;
        const auto text = action->text();
        if (auto* menu = action->menu()) {
            addMenu(*menu, owner, plainTitle(text));
        } else if (!text.isEmpty() && !action->isSeparator()) {
            commands << Command{plainTitle(text), detail, action->icon().name(), action->shortcut(),
                                [text, kept = QPointer(action), place = QPointer(owner)] {
                                    if (kept && place && place->isVisible() && place->isEnabled() &&
                                        kept->isEnabled() && kept->text() == text)
                                        kept->trigger();
                                }};
        }
    }

    void addMenu(QMenu& menu, QWidget* owner, const QString& title)
    {
        emit menu.aboutToShow(); // Some menus decide only then what they offer.
        for (auto* action : menu.actions())
            addAction(action, owner, title);
    }

    void addButton(QAbstractButton& button)
    {
        const auto title = titleOfButton(button);
        const auto* push = qobject_cast<QPushButton*>(&button);
        if (push && push->menu())
            return addMenu(*push->menu(), &button, title);
        if (title.isEmpty())
            return;
        commands << Command{title,
                            {},
                            button.icon().name(),
                            button.actions().isEmpty() ? QKeySequence()
                                                       : button.actions().first()->shortcut(),
                            [title, kept = QPointer(&button)] {
                                if (kept && kept->isVisible() && titleOfButton(*kept) == title)
                                    kept->click();
                            }};
    }

    void addTabs(QTabBar& tabs)
    {
        for (int tab = 0; tab < tabs.count(); ++tab)
            commands << Command{plainTitle(tabs.tabText(tab)), QObject::tr("Tab"), "tab",
                                QKeySequence(tabs.tabToolTip(tab), QKeySequence::NativeText),
                                [tab, kept = QPointer(&tabs)] {
                                    if (kept && kept->isVisible())
                                        kept->setCurrentIndex(tab);
                                }};
    }

    void walk(QWidget& widget)
    {
        if (!widget.isVisible() || !widget.isEnabled() || leftOut.contains(&widget) ||
            widget.inherits("paddock::ui::GuardedButton"))
            return;
        if (auto* button = qobject_cast<QAbstractButton*>(&widget))
            return addButton(*button);
        if (auto* tabs = qobject_cast<QTabBar*>(&widget))
            return addTabs(*tabs);
        for (auto* child : widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
            if (!child->isWindow())
                walk(*child);
        for (auto* action : widget.actions() + widget.findChildren<QAction*>(Qt::FindDirectChildrenOnly))
            addAction(action, &widget, {});
    }
};

constexpr int scattered = 1000;

/// Lower is better.
std::optional<int> distanceOf(const QString& word, const Command& command)
{
    const auto at = command.title.indexOf(word, 0, Qt::CaseInsensitive);
    if (at == 0)
        return 0;
    if (at > 0)
        return command.title[at - 1].isLetterOrNumber() ? 4 : 1;
    if (command.detail.contains(word, Qt::CaseInsensitive))
        return 3;
    qsizetype next = 0;
    for (const QChar letter : word) {
        next = command.title.indexOf(letter, next, Qt::CaseInsensitive) + 1;
        if (next == 0)
            return std::nullopt;
    }
    return scattered;
}

} // namespace

QList<Command> commandsIn(QWidget& area, const QList<const QWidget*>& leftOut)
{
    Collector collector{.leftOut = leftOut};
    collector.walk(area);
    return collector.commands;
}

QList<Command> matching(const QList<Command>& commands, const QString& query)
{
    const auto words = query.split(' ', Qt::SkipEmptyParts);
    QList<std::pair<int, qsizetype>> ranks;
    for (qsizetype at = 0; at < commands.size(); ++at) {
        const auto& command = commands[at];
        int rank = command.title.compare(query.trimmed(), Qt::CaseInsensitive) == 0 ? -20 : 0;
        const bool holdsAll = std::ranges::all_of(words, [&](const QString& word) {
            const auto distance = distanceOf(word, command);
            rank += distance.value_or(0);
            return distance.has_value();
        });
        if (holdsAll && !(command.obscure && words.isEmpty()))
            ranks.emplace_back(rank + (command.obscure ? 2 : 0), at);
    }
    std::ranges::sort(ranks);
    QList<Command> found;
    for (const auto& [rank, at] : ranks)
        if (rank < scattered || ranks.first().first >= scattered)
            found << commands[at];
    return found;
}

QString plainTitle(const QString& text)
{
    static const QRegularExpression mark("&(.)");
    return text.section('\t', 0, 0).replace(mark, "\\1");
}

} // namespace paddock::ui
