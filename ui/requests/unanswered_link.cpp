#include "ui/requests/unanswered_link.h"

#include "ui/kit/dialog.h"
#include "ui/kit/notice.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/requests/request_list.h"

#include <QBoxLayout>
#include <QPointer>
#include <algorithm>

namespace paddock::ui {

UnansweredLink::UnansweredLink(Api& api, const State& state, QWidget* parent)
    : QPushButton(parent), m_api(api), m_state(state)
{
    theme::makeLink(this);
    setFocusPolicy(Qt::TabFocus);
    connect(this, &QPushButton::clicked, this, &UnansweredLink::open);
    connect(&state, &State::requestsChanged, this, &UnansweredLink::refresh);
    hide();
}

void UnansweredLink::setSandbox(const std::string& name)
{
    m_sandbox = name;
    refresh();
}

bool UnansweredLink::covers(const api::Request& request) const
{
    return request.waiting == 0 && (m_sandbox.empty() || request.sandbox == m_sandbox);
}

void UnansweredLink::refresh()
{
    const auto count = std::ranges::count_if(m_state.allRequests(),
                                             [this](const api::Request& request) { return covers(request); });
    setText(counted(count, tr("1 unanswered request"), tr("%1 unanswered requests")));
    setVisible(count > 0);
}

void UnansweredLink::open()
{
    auto* dialog = new Dialog(tr("Not answered"), {}, window());
    auto* list = new RequestList(m_api, m_state, [link = QPointer(this)](const api::Request& request) {
        return link && link->covers(request);
    });
    auto* failure = new Notice;
    auto* none = new Notice;
    auto* scroll = new ScrollColumn;
    scroll->rows().addWidget(list);
    for (auto* part : std::initializer_list<QWidget*>{failure, none, scroll})
        dialog->body().addWidget(part);
    dialog->actionButton().hide();
    dialog->cancelButton().setText(tr("Close"));
    dialog->makeCancelTheDefault();
    connect(list, &RequestList::failed, failure, &Notice::complain);
    connect(list, &RequestList::left, dialog, &Dialog::makeCancelTheDefault);
    connect(list, &RequestList::changesWanted, dialog, &Dialog::close);
    connect(list, &RequestList::changesWanted, this, &UnansweredLink::changesWanted);
    // It stays open, since an answer may still fail.
    connect(list, &RequestList::changed, none,
            [none](int count) { count == 0 ? none->inform(tr("No request is left.")) : none->hide(); });
    dialog->open();
}

} // namespace paddock::ui
