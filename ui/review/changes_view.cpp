#include "ui/review/changes_view.h"

#include "core/api/types/sandbox_methods.h"
#include "core/api/types/state.h"
#include "ui/client/caller.h"
#include "ui/kit/wording.h"
#include "ui/review/review_page.h"
#include "ui/review/review_state.h"

namespace paddock::ui {

ChangesView::ChangesView(Api& api, QWidget* parent)
    : QStackedWidget(parent), m_api(api), m_caller(new Caller(this))
{
    addWidget(new QWidget);
    api.on<api::StateRemoved>(this, [this](const api::StateRemoved& removed) {
        forget(wireOf(removed.name));
        if (removed.recoverable)
            return;
        // It may only have been renamed.
        m_api.call(api::SandboxList{}, this, [this, name = removed.name](const auto& listed) {
            if (listed)
                ProgressFile::removeAll(m_api.places().state, name, *listed);
        });
    });
}

void ChangesView::setSandbox(const api::Sandbox& sandbox)
{
    const QString name = wireOf(sandbox.name);
    if (m_pages.contains(name) && m_pages[name].byWork[""]->review().sandbox().created != sandbox.created)
        forget(name);
    showPage(sandbox);
}

void ChangesView::showPage(const api::Sandbox& sandbox)
{
    ReviewPage* page = nullptr;
    if (const QString name = wireOf(sandbox.name); !name.isEmpty()) {
        auto& [byWork, work] = m_pages[name];
        if (!byWork.contains(work))
            byWork[work] = makePage(sandbox, work);
        page = byWork[work];
    }
    if (page)
        page->setSandbox(sandbox);
    const bool hadFocus = !focusProxy() && window()->focusWidget() == this;
    setCurrentWidget(page ? page : widget(0));
    setFocusProxy(page);
    if (hadFocus)
        setFocus();
}

ReviewPage* ChangesView::makePage(const api::Sandbox& sandbox, const QString& work)
{
    auto* page = new ReviewPage(std::make_unique<ReviewState>(m_api, *m_caller, sandbox, work));
    addWidget(page);
    connect(page, &ReviewPage::activityRequested, this, &ChangesView::activityRequested);
    connect(page, &ReviewPage::workChosen, this, [this, page](const QString& id) {
        const api::Sandbox now = page->review().sandbox();
        m_pages[wireOf(now.name)].shown = id;
        showPage(now);
    });
    return page;
}

void ChangesView::forget(const QString& name)
{
    const auto pages = m_pages.take(name).byWork;
    for (ReviewPage* page : pages) {
        if (page == currentWidget())
            setCurrentIndex(0);
        delete page;
    }
}

} // namespace paddock::ui
