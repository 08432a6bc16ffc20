#include "ui/pages/attempts_view.h"

#include "core/api/types/removal.h"
#include "ui/client/state.h"
#include "ui/kit/dialog.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/pages/attempt_card.h"
#include "ui/pages/test_output_dialog.h"

#include <QGridLayout>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {
namespace {

/// Of those that pass without an edit to the tests, the smallest. Null if there is none.
const api::Attempt* bestAttemptOf(const std::vector<api::Attempt>& attempts)
{
    const api::Attempt* best = nullptr;
    const auto size = [](const api::Attempt& one) { return one.lines.added + one.lines.removed; };
    for (const auto& attempt : attempts)
        if (attempt.state == api::AttemptState::Passed && attempt.testsEdited.empty() && attempt.files > 0 &&
            (!best || size(attempt) < size(*best)))
            best = &attempt;
    return best;
}

} // namespace

AttemptsView::AttemptsView(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_launcher(launcher), m_notice(new Notice),
      m_undo(m_notice->addButton(tr("Undo"))), m_list(new QVBoxLayout)
{
    m_notice->addDismissButton();
    m_list->setSpacing(theme::space(6));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, theme::space(3), 0, 0);
    layout->setSpacing(theme::space(4));
    layout->addWidget(m_notice);
    layout->addLayout(m_list);

    const auto subscribe = [this] {
        m_api.call(api::AttemptSubscribe{}, this, [this](const auto& reply) {
            if (reply)
                load();
        });
    };
    connect(&api, &Api::connected, this, subscribe);
    if (api.isConnected())
        subscribe();
    api.on<api::AttemptChanged>(this, [this](const api::AttemptChanged&) { load(); });
    connect(&state, &State::sandboxesChanged, this, &AttemptsView::present);
    connect(m_undo, &QPushButton::clicked, this, &AttemptsView::undo);
}

void AttemptsView::setFilter(const QString& words)
{
    m_filter = words;
    present();
}

QWidget* AttemptsView::sectionOf(const std::string& attemptOf) const
{
    const auto found = m_sections.find(attemptOf);
    return found == m_sections.end() ? nullptr : found->second.widget;
}

void AttemptsView::resizeEvent(QResizeEvent*)
{
    present();
}

void AttemptsView::load()
{
    m_isStale = std::exchange(m_isLoading, true);
    if (m_isStale)
        return;
    m_api.call(api::AttemptList{}, this, [this](Result<std::vector<api::Attempt>> reply) {
        m_isLoading = false;
        if (reply)
            m_attempts = std::move(*reply);
        present();
        if (m_isStale)
            load();
    });
}

void AttemptsView::present()
{
    std::vector<std::vector<api::Attempt>> tasks;
    for (const auto& attempt : m_attempts) {
        const auto* sandbox = m_state.findSandbox(attempt.sandbox);
        if (!sandbox || !m_state.hasRivals(*sandbox))
            continue;
        auto task = std::ranges::find_if(
            tasks, [&](const auto& known) { return known.front().attemptOf == attempt.attemptOf; });
        if (task == tasks.end())
            task = tasks.emplace(tasks.begin());
        task->push_back(attempt);
    }
    std::erase_if(m_sections, [&](const auto& entry) {
        if (std::ranges::any_of(tasks,
                                [&](const auto& task) { return task.front().attemptOf == entry.first; }))
            return false;
        m_list->removeWidget(entry.second.widget);
        entry.second.widget->hide();
        entry.second.widget->deleteLater();
        return true;
    });
    for (int place = 0; place < std::ssize(tasks); ++place) {
        const auto& first = tasks[place].front();
        if (!m_sections.contains(first.attemptOf))
            m_list->insertWidget(
                place,
                m_sections.emplace(first.attemptOf, makeSection(first.attemptOf)).first->second.widget);
        Section& section = m_sections.at(first.attemptOf);
        fill(section, tasks[place], place == 0);
        section.widget->setVisible(section.title->text().contains(m_filter, Qt::CaseInsensitive));
    }
}

AttemptsView::Section AttemptsView::makeSection(const std::string& attemptOf)
{
    const Section section{new QWidget, new Label({}, theme::Font::Strong),
                          new Paragraph({}, theme::Font::Body, theme::Color::Muted), new QGridLayout};
    section.title->setElide(Qt::ElideRight);
    auto* compare = new QPushButton(tr("Compare diffs"));
    connect(compare, &QPushButton::clicked, this,
            [this, attemptOf] { emit comparisonWanted(wireOf(attemptOf)); });
    auto* head = new QGridLayout;
    head->setHorizontalSpacing(theme::space(3));
    head->setVerticalSpacing(0);
    head->setColumnStretch(0, 1);
    head->addWidget(section.title, 0, 0);
    head->addWidget(section.about, 1, 0);
    head->addWidget(compare, 0, 1, 2, 1, Qt::AlignBottom);
    section.grid->setSpacing(theme::space(3));
    auto* layout = new QVBoxLayout(section.widget);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    layout->addLayout(head);
    layout->addLayout(section.grid);
    return section;
}

AttemptCard* AttemptsView::makeCard(const std::string& name, QWidget* section)
{
    auto* card = new AttemptCard(section);
    connect(card, &AttemptCard::keepWanted, this, [this, name] { keep(name); });
    connect(card, &AttemptCard::showWanted, this, [this, name] { emit sandboxWanted(wireOf(name)); });
    connect(card, &AttemptCard::outputWanted, this, [this, name] {
        if (const auto found = std::ranges::find(m_attempts, name, &api::Attempt::sandbox);
            found != m_attempts.end())
            makeTestOutputDialog(m_launcher, *found, this)->open();
    });
    return card;
}

void AttemptsView::fill(Section& section, const std::vector<api::Attempt>& attempts, bool mayHavePrimary)
{
    const auto& first = attempts.front();
    const int count = static_cast<int>(attempts.size());
    section.title->setText(shown(first.task));
    section.about->compose(
        first.test.empty() ? tr("%1 attempts, with no command to test them")
                           : tr("%1 attempts, each tested with %2 in a fresh sandbox"),
        {{QString::number(count), theme::Font::Body}, {shown(first.test), theme::Font::Mono}});

    bool moved = std::erase_if(section.cards, [&](const auto& entry) {
                     if (std::ranges::count(attempts, entry.first, &api::Attempt::sandbox) > 0)
                         return false;
                     section.grid->removeWidget(entry.second);
                     entry.second->hide();
                     entry.second->deleteLater();
                     return true;
                 }) > 0;
    const auto* best = mayHavePrimary ? bestAttemptOf(attempts) : nullptr;
    for (const auto& attempt : attempts) {
        auto& card = section.cards[attempt.sandbox];
        moved = moved || !card;
        if (!card)
            card = makeCard(attempt.sandbox, section.widget);
        card->present(attempt, *m_state.findSandbox(attempt.sandbox), &attempt == best);
    }

    const int fitting = std::max(1, width() / (14 * fontMetrics().height()));
    const int rows = (count + fitting - 1) / fitting;
    const int columns = (count + rows - 1) / rows;
    if (std::exchange(section.columns, columns) == columns && !moved)
        return;
    for (int place = 0; place < count; ++place) {
        auto* card = section.cards.at(attempts[place].sandbox);
        section.grid->removeWidget(card);
        section.grid->addWidget(card, place / columns, place % columns);
    }
    for (int column = 0; column < section.grid->columnCount(); ++column)
        section.grid->setColumnStretch(column, column < columns ? 1 : 0);
}

void AttemptsView::keep(const std::string& name)
{
    if (std::exchange(m_isKeeping, true))
        return;
    m_undo->hide();
    m_notice->inform(tr("Keeping %1, and removing the others…").arg(shown(name)));
    m_api.call(api::AttemptKeep{name}, this, [this, name](const Result<api::AttemptKeep::Reply>& reply) {
        m_isKeeping = false;
        if (!reply)
            return m_notice->complain(sentence(reply.error()));
        m_removed = reply->removed;
        m_undo->show();
        m_notice->inform(tr("Kept %1, and removed %2.")
                             .arg(shown(name), counted(std::ssize(m_removed), tr("the other attempt"),
                                                       tr("the other %1 attempts"))));
    });
}

void AttemptsView::undo()
{
    m_notice->hide();
    m_undo->hide();
    for (const auto& name : std::exchange(m_removed, {}))
        m_api.call(api::SandboxRecover{name}, this, [this](const Result<api::Sandbox>& reply) {
            if (!reply)
                m_notice->complain(sentence(reply.error()));
        });
}

} // namespace paddock::ui
