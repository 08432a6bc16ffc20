#include "ui/viewers/terminal_accessible.h"

#include "ui/viewers/read_only_text.h"
#include "ui/viewers/terminal_view.h"

namespace paddock::ui {
namespace {

class AccessibleTerminal : public ReadOnlyText {
public:
    explicit AccessibleTerminal(TerminalView* view) : ReadOnlyText(view, QAccessible::Terminal) {}

    int cursorPosition() const override
    {
        return std::min(static_cast<int>(textUpTo(screen().cursor()).size()), characterCount());
    }

    void announce()
    {
        const QString now = content();
        const QString before = std::exchange(m_announced, now);
        if (now == before)
            return;
        const auto same = std::ranges::mismatch(before, now).in1 - before.begin();
        QAccessibleTextUpdateEvent event(widget(), static_cast<int>(same), before.mid(same), now.mid(same));
        event.setCursorPosition(cursorPosition());
        QAccessible::updateAccessibility(&event);
    }

private:
    const terminal::Screen& screen() const { return static_cast<TerminalView*>(widget())->screen(); }

    QString textUpTo(terminal::Position end) const
    {
        const qint64 top = screen().firstRowNumber();
        return textIn(screen(), {{top, 0}, {top + end.row, end.col}});
    }

    QString content() const override
    {
        QString all = textUpTo({screen().rows() - 1, screen().cols()});
        while (all.endsWith('\n'))
            all.chop(1);
        return all;
    }

    QString m_announced;
};

QAccessibleInterface* makeAccessibleTerminal(const QString& /*className*/, QObject* object)
{
    auto* view = qobject_cast<TerminalView*>(object);
    return view ? new AccessibleTerminal(view) : nullptr;
}

} // namespace

void installTerminalAccessibility()
{
    QAccessible::installFactory(makeAccessibleTerminal);
}

void announceTerminalText(TerminalView* view)
{
    if (!QAccessible::isActive())
        return;
    if (auto* accessible = dynamic_cast<AccessibleTerminal*>(QAccessible::queryAccessibleInterface(view)))
        accessible->announce();
}

} // namespace paddock::ui
