#include "ui/requests/requests_panel.h"

#include "ui/kit/label.h"
#include "ui/kit/scroll_column.h"
#include "ui/requests/request_list.h"

#include <QBoxLayout>

namespace paddock::ui {

RequestsPanel::RequestsPanel(Api& api, const State& state, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent),
      m_list(new RequestList(api, state, [](const api::Request& request) { return request.waiting > 0; }))
{
    setAccessibleName(tr("Requests"));
    setFixedWidth(19 * fontMetrics().height());

    auto* count = new Badge;
    auto* title = new QHBoxLayout;
    title->addWidget(new Label(tr("Waiting for you"), theme::Font::Caption, theme::Color::Muted));
    title->addWidget(count);
    title->addStretch();
    auto* scroll = new ScrollColumn;
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->rows().setContentsMargins(theme::space(3), theme::space(4), theme::space(3), theme::space(4));
    scroll->rows().addLayout(title);
    scroll->rows().addWidget(m_list);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeRule(Qt::Vertical));
    layout->addWidget(scroll);

    connect(m_list, &RequestList::left, this, &RequestsPanel::left);
    connect(m_list, &RequestList::failed, this, &RequestsPanel::failed);
    connect(m_list, &RequestList::sandboxWanted, this, &RequestsPanel::sandboxWanted);
    connect(m_list, &RequestList::changesWanted, this, &RequestsPanel::changesWanted);
    connect(m_list, &RequestList::changed, this, [this, count](int waiting) {
        count->set(QString::number(waiting), theme::Color::Waiting, theme::Color::WaitingFill);
        if (waiting == 0 && isAncestorOf(window()->focusWidget()))
            emit left();
        setHidden(waiting == 0);
    });
    hide();
}

bool RequestsPanel::enter()
{
    if (!isHidden())
        m_list->enter();
    return !isHidden();
}

} // namespace paddock::ui
