#include "ui/pages/pools_view.h"

#include "ui/client/state.h"
#include "ui/kit/notice.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/forms.h"
#include "ui/pages/rows_model.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStackedWidget>
#include <algorithm>

namespace paddock::ui {

void PoolsView::change(const auto& params)
{
    m_api.call(params, this, [this](const auto& reply) {
        if (!reply)
            m_error->complain(sentence(reply.error()));
    });
}

PoolsView::PoolsView(Api& api, State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_launcher(launcher),
      m_model(new RowsModel(
          {{tr("Pool"), 20}, {tr("Ready"), 14}, {tr("Taken"), 9}, {tr("Blueprint"), 16}, {tr("Project")}},
          this)),
      m_table(new Table(m_model, tr("Pools"))), m_error(new Notice), m_placeholder(new Placeholder),
      m_stack(new QStackedWidget)
{
    auto* top = new QHBoxLayout;
    const auto addAction = [&](const QString& title, auto act) {
        m_actions << new QPushButton(title);
        top->addWidget(m_actions.last());
        connect(m_actions.last(), &QPushButton::clicked, this, act);
    };
    const auto resizeBy = [this](int step) {
        const auto pool = selected();
        change(api::PoolResize{.pool = pool.name, .size = pool.size + step});
    };
    addAction(tr("Take one"), [this] { takeOne(); });
    addAction(tr("Refresh"), [this] { change(api::PoolRefresh{.pool = selected().name}); });
    addAction(tr("One more"), [=] { resizeBy(1); });
    addAction(tr("One fewer"), [=] { resizeBy(-1); });
    addAction(tr("Remove"), [this] { change(api::PoolRemove{.pool = selected().name}); });
    auto* create = new QPushButton(tr("New pool…"));
    theme::makePrimary(create);
    top->addStretch();
    top->addWidget(create);
    m_stack->addWidget(m_placeholder);
    m_stack->addWidget(m_table);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(3));
    layout->addLayout(top);
    layout->addWidget(m_error);
    layout->addWidget(m_stack, 1);
    setFocusProxy(create);

    m_placeholder->showLoading(tr("Loading…"));
    connect(create, &QPushButton::clicked, this, &PoolsView::askToCreate);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &PoolsView::showSelected);
    connect(m_placeholder, &Placeholder::retry, this, &PoolsView::load);
    connect(&api, &Api::connected, this, &PoolsView::load);
    api.on<api::PoolChanged>(this, [this](const api::PoolChanged& changed) { present(changed.pools); });
    showSelected();
}

void PoolsView::showEvent(QShowEvent*)
{
    load();
}

void PoolsView::load()
{
    if (!isVisible())
        return;
    m_api.call(api::PoolSubscribe{}, this, [this](const Result<std::vector<api::Pool>>& reply) {
        present(reply.value_or(std::vector<api::Pool>()));
        if (!reply)
            m_placeholder->showError(tr("The pools cannot be listed"), sentence(reply.error()), true);
    });
}

void PoolsView::present(const std::vector<api::Pool>& pools)
{
    m_pools = pools;
    QList<RowsModel::Row> rows;
    for (const api::Pool& pool : pools) {
        const bool fails = pool.error.has_value();
        const Cell ready{.text = tr("%1 of %2").arg(pool.ready.size()).arg(pool.size),
                         .symbol = fails ? Symbol::Warning : Symbol::Dot,
                         .symbolInk = fails ? theme::Color::Bad : theme::Color::Good};
        rows << RowsModel::Row{pool.name,
                               {{shown(pool.name)},
                                ready,
                                {QString::number(pool.taken)},
                                {shown(pool.blueprint)},
                                {shownPath(pool.project), theme::Font::Mono}}};
    }
    m_model->setRows(rows);
    m_placeholder->showEmpty(tr("No pools"),
                             tr("A pool keeps fresh sandboxes started, so that a script or an agent "
                                "outside gets one without waiting."));
    m_stack->setCurrentIndex(rows.isEmpty() ? 0 : 1);
    if (!m_table->selectionModel()->hasSelection())
        m_table->setCurrentIndex(m_model->index(0, 0));
    showSelected();
}

api::Pool PoolsView::selected() const
{
    const auto found = std::ranges::find(m_pools, m_model->selectedIn(*m_table), &api::Pool::name);
    return found == m_pools.end() ? api::Pool() : *found;
}

void PoolsView::showSelected()
{
    const auto pool = selected();
    for (auto* action : m_actions)
        action->setVisible(!pool.name.empty());
    if (pool.error)
        m_error->complain(sentence(*pool.error));
    else
        m_error->hide();
}

void PoolsView::takeOne()
{
    m_api.call(api::PoolTake{.pool = selected().name}, this, [this](const Result<api::Sandbox>& taken) {
        if (!taken)
            return m_error->complain(sentence(taken.error()));
        m_state.learn(*taken);
        emit sandboxWanted(wireOf(taken->name));
    });
}

void PoolsView::askToCreate()
{
    auto* dialog = new Dialog(tr("New pool"), tr("Create"), this);
    auto& form = addForm(*dialog);
    auto* name = new QLineEdit;
    addFormRow(form, tr("Name"), name);
    auto* project = &addProjectRow(form, m_state);
    auto* blueprint = new QLineEdit;
    blueprint->setPlaceholderText(tr("None, or such as offline"));
    addFormRow(form, tr("Blueprint"), blueprint);
    auto* count = new QSpinBox;
    count->setRange(1, api::largestPool);
    count->setValue(2);
    addFormRow(form, tr("Kept ready"), count);
    name->setFocus();
    dialog->actionButton().setEnabled(project->count() > 0);
    connect(dialog, &Dialog::submitted, dialog, [=, this] {
        dialog->showFinishing(tr("Starting…"));
        m_launcher.call(bytesOf(project->currentData().toString()),
                        api::PoolCreate{.pool = name->text().trimmed().toStdString(),
                                        .size = count->value(),
                                        .options = {.blueprint = blueprint->text().trimmed().toStdString()}},
                        dialog, closeOrComplain(*dialog));
    });
    dialog->open();
}

} // namespace paddock::ui
