#include "ui/kit/click_guard.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QEvent>
#include <QWidget>
#include <algorithm>

namespace paddock::ui {
namespace {

class ClickGuard : public QObject {
public:
    explicit ClickGuard(QWidget& button) : QObject(&button)
    {
        setObjectName(name);
        button.installEventFilter(this);
        // Qt moves the focus before a filter sees the click.
        button.setFocusPolicy(Qt::TabFocus);
    }

    static ClickGuard* of(const QWidget& button)
    {
        return dynamic_cast<ClickGuard*>(button.findChild<QObject*>(name, Qt::FindDirectChildrenOnly));
    }

    bool eventFilter(QObject*, QEvent* event) override
    {
        return (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick) &&
               !end.hasExpired();
    }

    QDeadlineTimer end;

private:
    static constexpr const char* name = "click guard";
};

} // namespace

void ignoreClicksForAMoment(QWidget& button)
{
    constexpr int shortestMs = 600;
    auto* guard = ClickGuard::of(button);
    if (!guard)
        guard = new ClickGuard(button);
    guard->end.setRemainingTime(std::max(shortestMs, QApplication::doubleClickInterval()));
}

bool takesClicks(const QWidget& button)
{
    const auto* guard = ClickGuard::of(button);
    return !guard || guard->end.hasExpired();
}

} // namespace paddock::ui
