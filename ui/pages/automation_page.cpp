#include "ui/pages/automation_page.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/tab_bar.h"
#include "ui/pages/pools_view.h"
#include "ui/pages/scenarios_view.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>
#include <QStackedWidget>

namespace paddock::ui {

AutomationPage::AutomationPage(Api& api, State& state, Launcher& launcher, QWidget* parent) : QWidget(parent)
{
    using theme::space;
    auto* scenarios = new ScenariosView(api, state, launcher);
    auto* pools = new PoolsView(api, state, launcher);
    connect(scenarios, &ScenariosView::sandboxWanted, this, &AutomationPage::sandboxWanted);
    connect(pools, &PoolsView::sandboxWanted, this, &AutomationPage::sandboxWanted);

    auto* tabs = new TabBar;
    auto* views = new QStackedWidget;
    views->setContentsMargins(space(5), space(3), space(5), space(4));
    for (const auto& [title, view] : {std::pair<QString, QWidget*>{tr("Scenarios"), scenarios},
                                      {tr("Pools"), pools},
                                      {tr("Connect"), makeConnectView(api)}}) {
        tabs->addTab(title);
        views->addWidget(view);
    }
    connect(tabs, &QTabBar::currentChanged, views, &QStackedWidget::setCurrentIndex);

    auto* header = new QVBoxLayout;
    header->setContentsMargins(space(5), space(4), space(5), 0);
    header->setSpacing(space(2));
    header->addWidget(new Label(tr("Automation"), theme::Font::Title));
    header->addWidget(tabs);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(views, 1);
    setFocusProxy(tabs);
}

QWidget* AutomationPage::makeConnectView(const Api& api)
{
    auto* layout = new QVBoxLayout(new QWidget);
    layout->setContentsMargins({});
    const auto addPart = [&](const QString& title, const QString& words, const QString& text) {
        auto* copy = new QPushButton(tr("Copy"));
        copy->setAccessibleName(tr("Copy: %1").arg(title));
        connect(copy, &QPushButton::clicked, copy, [text] { QGuiApplication::clipboard()->setText(text); });
        auto* line = new QHBoxLayout;
        line->addWidget(new Paragraph(text, theme::Font::Mono), 1);
        line->addWidget(copy);
        layout->addWidget(new Label(title, theme::Font::Strong));
        layout->addWidget(new Paragraph(words, theme::Font::Body, theme::Color::Muted));
        layout->addLayout(line);
        layout->addSpacing(theme::space(4));
    };
    addPart(tr("An agent outside"),
            tr("With this in its MCP settings, an agent can run code in sandboxes of the project that it was "
               "started "
               "in. It gets no tool to approve, to widen a policy or to export."),
            R"({"mcpServers": {"paddock": {"command": "paddock", "args": ["mcp"]}}})");
    addPart(tr("Your scripts"),
            tr("This socket speaks JSON-RPC 2.0, one message a line. The method rpc.discover describes all "
               "the others."),
            QString::fromStdString(api.places().apiSocket()));
    layout->addStretch();
    return layout->parentWidget();
}

} // namespace paddock::ui
