#include "ui/pages/scenarios_view.h"

#include "ui/client/state.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/forms.h"
#include "ui/pages/rows_model.h"
#include "ui/pages/run_chart.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDateTime>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStackedWidget>
#include <QTimer>
#include <algorithm>
#include <set>

namespace paddock::ui {
namespace {

/// A point's pass rate is that of its agent's last so many runs.
constexpr int passRateRuns = 10;

QString scenarioKeyOf(const api::EvalRun& run)
{
    return wireOf(run.project + '\n' + run.scenario);
}

std::string keyOfRun(const api::EvalRun& run)
{
    return run.evaluation + '-' + std::to_string(run.number);
}

Cell outcomeOf(api::EvalState state)
{
    using theme::Color;
    switch (state) {
    case api::EvalState::Queued:
        return {.text = ScenariosView::tr("Queued"), .symbol = Symbol::Ring};
    case api::EvalState::Running:
        return {.text = ScenariosView::tr("Running"), .symbol = Symbol::Dot, .symbolInk = Color::Accent};
    case api::EvalState::Scoring:
        return {.text = ScenariosView::tr("Scoring"), .symbol = Symbol::Dot, .symbolInk = Color::Accent};
    case api::EvalState::Passed:
        return {.text = ScenariosView::tr("Passed"), .symbol = Symbol::Tick, .symbolInk = Color::Good};
    case api::EvalState::Failed:
        return {.text = ScenariosView::tr("Failed"), .symbol = Symbol::Cross, .symbolInk = Color::Bad};
    case api::EvalState::Cancelled:
        return {.text = ScenariosView::tr("Cancelled"), .symbol = Symbol::Square};
    case api::EvalState::Interrupted:
        return {.text = ScenariosView::tr("Interrupted"), .symbol = Symbol::Square};
    case api::EvalState::Error:
        break;
    }
    return {.text = ScenariosView::tr("Error"), .symbol = Symbol::Warning, .symbolInk = Color::Bad};
}

RowsModel::Row rowOfRun(const api::EvalRun& run)
{
    const bool ended = run.exitCode.has_value();
    return {keyOfRun(run),
            {outcomeOf(run.state),
             {shown(run.agent)},
             {shown(keyOfRun(run))},
             {QLocale().toString(QDateTime::fromMSecsSinceEpoch(run.started.ms), "d MMM hh:mm")},
             {ended ? shownDuration(run.durationMs) : QString()},
             {ended ? QString::number(run.denials) : QString()}}};
}

QString storyOfRun(const api::EvalRun& run)
{
    QStringList sentences;
    if (!run.error.empty())
        sentences << sentence(run.error);
    for (const api::EvalScore& score : run.scores)
        if (score.exitCode != 0)
            sentences << ScenariosView::tr("“%1” gave status %2: %3")
                             .arg(shown(score.name).left(80), QString::number(score.exitCode),
                                  shown(bytesOf(wireOf(score.output).trimmed().right(160))));
    if (!run.altered.empty())
        sentences
            << ScenariosView::tr("These changes did not count: %1.").arg(shownCommand(run.altered).left(160));
    return sentences.mid(0, 3).join(' ');
}

} // namespace

ScenariosView::ScenariosView(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_launcher(launcher), m_scenario(new QComboBox),
      m_run(new QPushButton(tr("Run a scenario…"))), m_cancel(new QPushButton(tr("Cancel runs"))),
      m_remove(new QPushButton(tr("Delete evaluation…"))), m_open(new QPushButton(tr("Open run"))),
      m_legend(new QHBoxLayout),
      m_passRate(new RunChart(tr("Pass rate, last 10 runs"), 100,
                              [](double rate) { return tr("%1%").arg(qRound(rate)); })),
      m_time(new RunChart(tr("Time"), 1000, [](double ms) { return shownDuration(qRound64(ms)); })),
      m_denials(new RunChart(tr("Denials"), 1, [](double count) { return QString::number(count); })),
      m_model(new RowsModel({{tr("Outcome"), 16},
                             {tr("Agent")},
                             {tr("Run"), 13},
                             {tr("Started"), 15},
                             {tr("Time"), 11, Qt::AlignRight},
                             {tr("Denials"), 10, Qt::AlignRight}},
                            this)),
      m_table(new Table(m_model, tr("Runs"))),
      m_details(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_error(new Notice),
      m_placeholder(new Placeholder), m_stack(new QStackedWidget), m_reload(new QTimer(this))
{
    layOut();
    m_placeholder->showLoading(tr("Loading…"));
    m_reload->setSingleShot(true);
    connect(m_reload, &QTimer::timeout, this, &ScenariosView::load);
    connect(m_placeholder, &Placeholder::retry, this, &ScenariosView::load);
    connect(&api, &Api::connected, this, &ScenariosView::load);
    api.on<api::EvalChanged>(this, [this](const api::EvalChanged&) {
        if (!m_reload->isActive())
            m_reload->start(200);
    });
    connect(m_scenario, &QComboBox::activated, this, &ScenariosView::showScenario);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ScenariosView::showSelected);
    const auto openSelected = [this] { openRun(selected()); };
    connect(m_table, &Table::activated, this, openSelected);
    connect(m_open, &QPushButton::clicked, this, openSelected);
    for (auto* chart : {m_passRate, m_time, m_denials})
        connect(chart, &RunChart::opened, this, &ScenariosView::openRun);
    connect(m_run, &QPushButton::clicked, this, &ScenariosView::askToRun);
    connect(m_remove, &QPushButton::clicked, this, &ScenariosView::askToRemove);
    connect(m_cancel, &QPushButton::clicked, this, [this] {
        std::set<std::string> evaluations;
        for (const api::EvalRun& run : m_runs)
            if (!run.isOver() && scenarioKeyOf(run) == m_scenario->currentData())
                evaluations.insert(run.evaluation);
        for (const auto& id : evaluations)
            m_api.call(api::EvalCancel{.evaluation = id});
    });
    theme::onChange(this, [this] { showScenario(); });
    showScenario();
}

void ScenariosView::layOut()
{
    theme::makePrimary(m_run);
    m_scenario->setAccessibleName(tr("Scenario"));
    m_scenario->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_error->addDismissButton();
    auto* top = new QHBoxLayout;
    top->addWidget(m_scenario);
    top->addStretch();
    top->addWidget(m_cancel);
    top->addWidget(m_run);

    auto* charts = new QHBoxLayout;
    for (auto* chart : {m_passRate, m_time, m_denials})
        charts->addWidget(chart, 1);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(m_details, 1);
    bottom->addWidget(m_remove, 0, Qt::AlignBottom);
    bottom->addWidget(m_open, 0, Qt::AlignBottom);
    auto* results = new QVBoxLayout(new QWidget);
    results->setContentsMargins({});
    results->addLayout(charts);
    results->addLayout(m_legend);
    results->addWidget(m_table, 1);
    results->addLayout(bottom);
    m_stack->addWidget(m_placeholder);
    m_stack->addWidget(results->parentWidget());

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(3));
    layout->addLayout(top);
    layout->addWidget(m_error);
    layout->addWidget(m_stack, 1);
    setFocusProxy(m_run);
}

void ScenariosView::showEvent(QShowEvent*)
{
    load();
}

void ScenariosView::load()
{
    if (!isVisible())
        return;
    m_api.call(api::EvalSubscribe{});
    m_api.call(api::EvalList{}, this, [this](const Result<api::EvalList::Reply>& reply) {
        m_runs = reply.value_or(api::EvalList::Reply());
        if (reply)
            m_placeholder->showEmpty(
                tr("No results yet"),
                tr("A scenario is a file with a task and the commands that score it. Paddock "
                   "runs it several times for each agent, unattended."));
        else
            m_placeholder->showError(tr("The results cannot be listed"), sentence(reply.error()), true);
        listScenarios();
        showScenario();
    });
}

void ScenariosView::listScenarios()
{
    QMap<QString, QString> titles;
    for (const api::EvalRun& run : m_runs)
        titles[scenarioKeyOf(run)] =
            shown(run.scenario) + " · " + shown(run.project.substr(run.project.rfind('/') + 1));
    for (int item = m_scenario->count() - 1; item >= 0; --item)
        if (titles.remove(m_scenario->itemData(item).toString()) == 0)
            m_scenario->removeItem(item);
    for (const auto& [key, title] : titles.asKeyValueRange())
        m_scenario->addItem(title, key);
    // A scenario that has just appeared is the one that the user is waiting for.
    if (!titles.isEmpty())
        m_scenario->setCurrentIndex(m_scenario->findData(scenarioKeyOf(m_runs.back())));
}

void ScenariosView::showScenario()
{
    std::vector<api::EvalRun> runs;
    QList<RowsModel::Row> rows;
    for (const api::EvalRun& run : m_runs) {
        if (scenarioKeyOf(run) == m_scenario->currentData()) {
            runs.push_back(run);
            rows.prepend(rowOfRun(run));
        }
    }
    m_model->setRows(rows);
    plot(runs);
    m_scenario->setVisible(!runs.empty());
    m_cancel->setVisible(!std::ranges::all_of(runs, &api::EvalRun::isOver));
    m_stack->setCurrentIndex(runs.empty() ? 0 : 1);
    showSelected();
}

void ScenariosView::plot(const std::vector<api::EvalRun>& runs)
{
    QStringList agents;
    QHash<int, QList<bool>> passes;
    QList<RunChart::Point> rates;
    QList<RunChart::Point> times;
    QList<RunChart::Point> denials;
    for (const auto& run : runs) {
        if (!run.isScored())
            continue;
        if (!agents.contains(shown(run.agent)))
            agents << shown(run.agent);
        const int series = static_cast<int>(agents.indexOf(shown(run.agent)));
        auto& recent = passes[series] << (run.state == api::EvalState::Passed);
        if (recent.size() > passRateRuns)
            recent.removeFirst();
        rates << RunChart::Point{run, series,
                                 100.0 * static_cast<double>(recent.count(true)) /
                                     static_cast<double>(recent.size())};
        times << RunChart::Point{run, series, static_cast<double>(run.durationMs)};
        denials << RunChart::Point{run, series, static_cast<double>(run.denials)};
    }
    m_passRate->setPoints(rates);
    m_time->setPoints(times);
    m_denials->setPoints(denials);

    clearLayout(*m_legend);
    for (int series = 0; series < agents.size(); ++series) {
        auto* mark = new Label;
        mark->setPixmap(RunChart::markOf(series, devicePixelRatio()));
        m_legend->addWidget(mark);
        m_legend->addWidget(new Label(tr("%1 passed %2 of its last %3")
                                          .arg(agents[series], QString::number(passes[series].count(true)),
                                               QString::number(passes[series].size()))));
    }
    m_legend->addStretch();
}

api::EvalRun ScenariosView::selected() const
{
    const auto found = std::ranges::find(m_runs, m_model->selectedIn(*m_table), keyOfRun);
    return found == m_runs.end() ? api::EvalRun() : *found;
}

void ScenariosView::showSelected()
{
    const auto run = selected();
    m_details->setText(storyOfRun(run));
    m_open->setEnabled(!run.sandbox.empty());
    m_remove->setEnabled(!run.evaluation.empty());
}

void ScenariosView::openRun(const api::EvalRun& run)
{
    m_error->hide();
    if (m_state.findSandbox(run.sandbox))
        emit sandboxWanted(wireOf(run.sandbox));
    else if (!run.sandbox.empty())
        m_error->inform(tr("The sandbox of that run, %1, has been removed.").arg(shown(run.sandbox)));
}

void ScenariosView::askToRun()
{
    auto* dialog = new Dialog(tr("Run a scenario"), tr("Run"), this);
    auto& form = addForm(*dialog);
    auto* project = &addProjectRow(form, m_state);
    auto* file = &addFileRow(form, tr("Scenario file"), FileUse::Open);
    auto* agents = new QLineEdit;
    agents->setPlaceholderText(tr("As in the file, or such as: claude codex"));
    addFormRow(form, tr("Agents"), agents);
    auto* runs = new QSpinBox;
    runs->setRange(0, api::mostEvalRuns);
    runs->setSpecialValueText(tr("As in the file"));
    addFormRow(form, tr("Runs for each"), runs);
    file->setFocus();
    dialog->actionButton().setEnabled(false);
    connect(file, &QLineEdit::textChanged, dialog,
            [=] { dialog->actionButton().setEnabled(project->count() > 0 && !file->text().isEmpty()); });
    connect(dialog, &Dialog::submitted, dialog, [=, this] {
        dialog->showFinishing(tr("Starting…"));
        api::EvalStart start{.file = file->text().toStdString()};
        for (const QString& agent : agents->text().replace(',', ' ').split(' ', Qt::SkipEmptyParts))
            start.agents.push_back(agent.toStdString());
        if (runs->value() > 0)
            start.runs = runs->value();
        m_launcher.call(bytesOf(project->currentData().toString()), start, dialog, closeOrComplain(*dialog));
    });
    dialog->open();
}

void ScenariosView::askToRemove()
{
    const auto id = selected().evaluation;
    const auto runs = std::ranges::count(m_runs, id, &api::EvalRun::evaluation);
    auto* dialog = new Dialog(tr("Delete the evaluation %1?").arg(shown(id)), tr("Delete"), this);
    dialog->body().addWidget(new Paragraph(
        counted(runs, tr("Its result and its sandbox will be lost, with the agent's changes."),
                tr("Its %1 results and their sandboxes will be lost, with the agents' changes."))));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, dialog, [=, this] {
        dialog->showFinishing(tr("Deleting…"));
        m_api.call(api::EvalRemove{.evaluation = id}, dialog, closeOrComplain(*dialog));
    });
    connect(dialog, &QDialog::accepted, this, &ScenariosView::load);
    dialog->open();
}

} // namespace paddock::ui
