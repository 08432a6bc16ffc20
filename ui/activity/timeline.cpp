#include "ui/activity/timeline.h"

#include "core/base/text/bytes.h"
#include "ui/activity/event_times.h"
#include "ui/activity/history_model.h"
#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace paddock::ui {
namespace {

/// Whatever the event holds, since it may be damaged or of a later release.
QString fieldLines(const api::Event& event)
{
    const api::Any fields = api::encodeAny(event);
    QStringList lines;
    for (const auto& field : fields.json().items()) {
        const Json& value = field.value();
        if (value.is_null())
            continue;
        QString words =
            shown(value.is_string() ? value.get<std::string>() : text::fromWire(text::encodeJson(value)));
        if (field.key() == "argv")
            if (const auto argv = api::decode<std::vector<std::string>>(value))
                words = shownCommand(*argv);
        lines << shown(field.key()) + ": " + words;
    }
    return lines.join('\n');
}

} // namespace

Timeline::Timeline(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_model(new HistoryModel(api, this)), m_tools(new QWidget(this)),
      m_search(new QLineEdit), m_kinds(new QComboBox), m_pauseButton(new QPushButton),
      m_table(new Table(m_model, tr("Recorded events"))), m_span(new Notice), m_status(new Notice),
      m_details(new QPlainTextEdit)
{
    addFilters();
    layOut();
    setPause(Pause::None);
    m_typing.setSingleShot(true);
    m_typing.setInterval(150);
    connect(m_search, &QLineEdit::textChanged, &m_typing, qOverload<>(&QTimer::start));
    connect(m_search, &QLineEdit::textChanged, this, &Timeline::widenForSearch);
    connect(m_kinds, &QComboBox::activated, this, [this] { m_widened = false; });
    connect(m_span->addButton(tr("Show all times")), &QPushButton::clicked, this, [this] {
        dropSpan();
        reload();
    });
    connect(m_search, &QLineEdit::returnPressed, this, &Timeline::reload);
    connect(&m_typing, &QTimer::timeout, this, &Timeline::reload);
    connect(m_kinds, &QComboBox::currentIndexChanged, this, &Timeline::reload);
    connect(&api, &Api::connected, this, &Timeline::reload);
    connect(m_model, &HistoryModel::unseenChanged, this, &Timeline::showStatus);
    connect(m_model, &HistoryModel::settled, this, [this](const QString& error) {
        m_error = error;
        m_table->setEmptyText(error.isEmpty() ? tr("No event matches.") : QString());
        showStatus();
    });

    const auto holdStill = [this] {
        if (m_pause == Pause::None)
            setPause(Pause::Reading);
    };
    connect(m_pauseButton, &QPushButton::clicked, this,
            [this] { setPause(m_pause == Pause::None ? Pause::Asked : Pause::None); });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this, holdStill] {
        showDetails();
        if (m_table->selectionModel()->hasSelection())
            holdStill();
    });
    connect(m_table->verticalScrollBar(), &QScrollBar::actionTriggered, this, [this, holdStill] {
        if (m_table->verticalScrollBar()->sliderPosition() > 0)
            holdStill();
    });
    connect(m_table, &Table::activated, this,
            [this](const QModelIndex& index) { emit activated(m_model->eventAt(index.row())); });
}

void Timeline::addFilters()
{
    using enum api::EventKind;
    const auto offer = [this](const QString& title, std::initializer_list<api::EventKind> kinds,
                              bool denied = false) {
        api::AuditSearch filter{.denied = denied};
        for (const auto kind : kinds)
            filter.kinds.emplace_back(api::nameOf(kind));
        m_filters.push_back(std::move(filter));
        m_kinds->addItem(title);
    };
    offer(tr("Highlights"), {});
    // Most of these are an agent's housekeeping, or the screen being drawn.
    constexpr std::array routine{Exec, Exit, Disconnect, Terminal, Output};
    for (const std::string_view name : api::namesOf(api::EventKind{}))
        if (std::ranges::none_of(routine, [&](auto kind) { return api::nameOf(kind) == name; }))
            m_filters.back().kinds.emplace_back(name);
    offer(tr("Everything"), {});
    offer(tr("Denied"), {}, true);
    offer(tr("Commands"), {Exec, Command, Signal});
    offer(tr("Network"), {Connect, Disconnect, Http, Secret, Listen, Forward});
    offer(tr("Decisions"), {Request, Decision, Revoke, Path});
    offer(tr("Agent"), {Agent, Given});
    offer(tr("Policy"), {Policy, Limits, Limit, Mount, Unmount});
    offer(tr("Exports"),
          {Export, Patch, Push, PullRequest, Download, Undo, Update, Discard, Undiscard, Edit, Keep});
    offer(tr("Terminal"), {Terminal, Output, OutputLimit});
    m_kinds->setMaxVisibleItems(m_kinds->count());
}

/// Words are looked for everywhere, unless the user has chosen where.
void Timeline::widenForSearch()
{
    const bool searches = !m_search->text().isEmpty();
    if (m_kinds->currentIndex() != (searches ? Highlights : Everything) || (!searches && !m_widened))
        return;
    m_widened = searches;
    m_kinds->setCurrentIndex(searches ? Everything : Highlights);
}

void Timeline::layOut()
{
    m_search->setPlaceholderText(tr("Search events and output"));
    m_search->setAccessibleName(tr("Search the history"));
    m_search->setMaxLength(250);
    m_kinds->setAccessibleName(tr("Kind of event"));
    m_pauseButton->setToolTip(tr("Holds this list still. The sandbox goes on, and so does its record."));
    // So that the row does not move when the button's text changes.
    m_pauseButton->setText(tr("Resume timeline"));
    m_pauseButton->setMinimumWidth(m_pauseButton->sizeHint().width());
    auto* tools = new QHBoxLayout(m_tools);
    tools->setContentsMargins({});
    tools->addWidget(m_search, 1);
    tools->addWidget(m_kinds);
    tools->addWidget(m_pauseButton);
    m_tools->setFocusProxy(m_search);

    m_details->setReadOnly(true);
    m_details->setTabChangesFocus(true);
    m_details->setAccessibleName(tr("Details of the event"));
    m_details->setFont(theme::font(theme::Font::Mono));
    m_details->setFixedHeight(8 * m_details->fontMetrics().lineSpacing());
    m_details->hide();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_span);
    column->addWidget(m_table, 1);
    column->addWidget(m_details);
    column->addWidget(m_status);
    setFocusProxy(m_table);
}

void Timeline::setSandbox(const std::string& name)
{
    m_name = name;
    dropSpan();
    setPause(Pause::None);
    reload();
}

void Timeline::showCommands(api::Time from, api::Time to, const QString& title)
{
    m_findingSpan = std::make_unique<QObject>();
    m_span->inform(title);
    m_search->clear();
    m_kinds->setCurrentIndex(Commands);
    setPause(Pause::None);
    reload();
    const auto found = [this](const Result<qint64>& first, const Result<qint64>& last, bool ends) {
        m_findingSpan.release()->deleteLater();
        m_after = first.value_or(0);
        m_before = ends && last ? std::optional(*last + 1) : std::nullopt;
        if (!first || !last)
            dropSpan();
        reload();
    };
    findEventBefore(m_api, m_name, from, m_findingSpan.get(), [=, this](const Result<qint64>& first) {
        findEventBefore(m_api, m_name, {to.ms + 1}, m_findingSpan.get(),
                        [=](const Result<qint64>& last) { found(first, last, static_cast<bool>(to)); });
    });
}

void Timeline::dropSpan()
{
    m_findingSpan.reset();
    m_after = 0;
    m_before.reset();
    m_span->hide();
}

void Timeline::showEvent(QShowEvent*)
{
    if (m_stale)
        reload();
    m_model->setActive(true);
}

void Timeline::hideEvent(QHideEvent*)
{
    m_model->setActive(false);
}

void Timeline::reload()
{
    m_typing.stop();
    m_error.clear();
    setPause(m_pause == Pause::Asked ? Pause::Asked : Pause::None);
    m_stale = !isVisible() || m_name.empty() || m_findingSpan;
    auto query = m_filters.at(m_kinds->currentIndex());
    query.sandbox = m_name;
    query.after = m_after;
    query.cursor = m_before;
    query.text = m_search->text().toStdString();
    m_table->setEmptyText(m_search->text().isEmpty() ? tr("Loading…") : tr("Searching…"));
    m_model->search(m_stale ? api::AuditSearch() : query);
    showDetails();
}

void Timeline::setPause(Pause pause)
{
    m_pause = pause;
    m_model->setPaused(pause != Pause::None);
    m_pauseButton->setText(pause == Pause::None ? tr("Pause timeline") : tr("Resume timeline"));
    if (pause == Pause::None) {
        m_table->selectionModel()->clear();
        m_table->scrollToTop();
    }
    showStatus();
}

void Timeline::showStatus()
{
    if (!m_error.isEmpty())
        m_status->complain(m_error);
    else if (m_model->isCutOff())
        m_status->inform(tr("These are the newest %1. Search or filter to find older events.")
                             .arg(QLocale().toString(m_model->rowCount())));
    else if (m_model->unseen() > 0)
        m_status->inform(counted(m_model->unseen(), tr("The timeline is paused. 1 event has come since."),
                                 tr("The timeline is paused. %1 events have come since.")));
    else
        m_status->hide();
}

void Timeline::showDetails()
{
    const auto rows = m_table->selectionModel()->selectedRows();
    m_details->setPlainText(rows.isEmpty() ? QString() : fieldLines(m_model->eventAt(rows.first().row())));
    m_details->setVisible(!rows.isEmpty());
}

} // namespace paddock::ui
