#include "ui/changes/changes_view.h"

#include "ui/changes/review_page.h"
#include "ui/changes/review_state.h"
#include "ui/common/caller.h"

namespace paddock::ui {

ChangesView::ChangesView(Api& api, QWidget* parent)
    : QStackedWidget(parent), m_api(api), m_caller(new Caller(this))
{
    addWidget(new QWidget);
    connect(&api, &Api::notification, this, [this](const QString& method, const QJsonObject& params) {
        if (method == "state.removed")
            forget(params["name"].toString());
    });
}

void ChangesView::setSandbox(const QJsonObject& sandbox)
{
    const QString name = sandbox["name"].toString();
    if (m_pages.contains(name) && m_pages[name]->review().sandbox()["created"] != sandbox["created"])
        forget(name);
    if (!name.isEmpty() && !m_pages.contains(name))
        m_pages[name] = makePage(sandbox);
    ReviewPage* page = m_pages.value(name);
    if (page)
        page->setSandbox(sandbox);
    const bool hadFocus = !focusProxy() && window()->focusWidget() == this;
    setCurrentWidget(page ? page : widget(0));
    setFocusProxy(page);
    if (hadFocus)
        setFocus();
}

ReviewPage* ChangesView::makePage(const QJsonObject& sandbox)
{
    auto* page = new ReviewPage(std::make_unique<ReviewState>(m_api, *m_caller, sandbox));
    addWidget(page);
    connect(page, &ReviewPage::replyRequested, this, &ChangesView::replyRequested);
    connect(page, &ReviewPage::activityRequested, this, &ChangesView::activityRequested);
    return page;
}

void ChangesView::forget(const QString& name)
{
    ReviewPage* page = m_pages.take(name);
    if (page == currentWidget())
        setCurrentIndex(0);
    delete page;
    ReviewState::forget(m_api, name);
}

} // namespace paddock::ui
