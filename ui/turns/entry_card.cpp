#include "ui/turns/entry_card.h"

#include "ui/kit/click_guard.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/shown_lines.h"
#include "ui/kit/wording.h"
#include "ui/turns/entry_row.h"
#include "ui/turns/sighting.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace paddock::ui {
namespace {

Label* makeCardCaption(const QString& text)
{
    auto* caption = new Label(text, theme::Font::Caption, theme::Color::Muted);
    caption->setContentsMargins(0, theme::space(2), 0, 0);
    return caption;
}

void makeSmallLink(QPushButton* button)
{
    theme::makeLink(button);
    button->setFont(theme::font(theme::Font::Small));
}

} // namespace

EntryCard::EntryCard(QWidget* parent)
    : Box(theme::Color::Surface, theme::Color::Accent, parent), m_head(new Label),
      m_prompt(new Paragraph({}, theme::Font::Strong)), m_says(new QWidget), m_reply(new Paragraph),
      m_more(new QPushButton), m_sightings(new QVBoxLayout),
      m_caution(new Paragraph({}, theme::Font::Small, theme::Color::Muted))
{
    // It holds the place of the line that paintEvent() draws, and speaks it.
    m_head->setFixedHeight(entryHeadHeight());
    m_turnPart = makeTurnPart();
    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(0, theme::space(2), 0, 0);
    buttons->setSpacing(theme::space(2));
    buttons->addWidget(addButton(Action::Rewind, {}));
    buttons->addWidget(addButton(Action::TryAnotherWay, tr("Try another way")));
    buttons->addWidget(addButton(Action::Restore, tr("Restore…")));
    buttons->addWidget(addButton(Action::Fork, tr("Fork…")));
    buttons->addWidget(addButton(Action::Delete, tr("Delete…")));
    buttons->addWidget(addButton(Action::Open, tr("Go to it")));
    buttons->addStretch();
    m_buttons[Action::TryAnotherWay]->setToolTip(tr("Makes a new sandbox that stands just before this turn"));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(4), theme::space(5) / 2, theme::space(4), theme::space(3));
    layout->setSpacing(0);
    layout->addWidget(m_head);
    layout->addWidget(m_turnPart);
    layout->addLayout(buttons);
    connect(m_more, &QPushButton::clicked, this, [this] {
        m_showsAll = !m_showsAll;
        showWords();
    });
}

QWidget* EntryCard::makeTurnPart()
{
    // The rule shows where the agent's words end, whatever they imitate.
    auto* rule = new Box(theme::Color::Border);
    rule->setFixedWidth(2);
    auto* quote = new QHBoxLayout;
    quote->setSpacing(theme::space(2));
    quote->addWidget(rule);
    quote->addWidget(m_reply, 1);
    auto* caption = makeCardCaption(tr("The agent says"));
    caption->setToolTip(tr("Its own words, which Paddock has not checked"));
    auto* says = new QVBoxLayout(m_says);
    says->setContentsMargins({});
    says->setSpacing(theme::space(1));
    says->addWidget(caption);
    says->addLayout(quote);

    auto* commands = addButton(Action::ShowCommands, {});
    makeSmallLink(commands);
    makeSmallLink(m_more);
    m_sightings->setSpacing(2);
    auto* part = new QWidget;
    auto* layout = new QVBoxLayout(part);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(1));
    layout->addWidget(m_prompt);
    layout->addWidget(m_says);
    layout->addWidget(m_more, 0, Qt::AlignLeft);
    layout->addWidget(makeCardCaption(tr("Paddock saw")));
    layout->addLayout(m_sightings);
    layout->addWidget(commands, 0, Qt::AlignLeft);
    layout->addWidget(m_caution);
    return part;
}

QPushButton* EntryCard::addButton(Action action, const QString& text)
{
    auto* button = m_buttons[action] = new QPushButton(text);
    button->setFocusPolicy(Qt::TabFocus);
    connect(button, &QPushButton::clicked, this, [this, action] { emit wanted(action); });
    return button;
}

void EntryCard::setEntry(const Entry& entry, bool hasAgent)
{
    if (entry == m_entry && hasAgent == m_hasAgent)
        return;
    if (entry.key != m_entry.key) {
        m_showsAll = false;
        // These two ask nothing first, and may have come up under a double click.
        ignoreClicksForAMoment(*m_buttons[Action::Rewind]);
        ignoreClicksForAMoment(*m_buttons[Action::TryAnotherWay]);
    }
    m_entry = entry;
    m_hasAgent = hasAgent;
    m_head->setAccessibleName(entry.spoken());
    m_turnPart->setVisible(entry.kind == Entry::Kind::Turn);
    showWords();
    showSightings();
    offerActions();
    update();
}

void EntryCard::setBusy(bool busy)
{
    m_busy = busy;
    offerActions();
}

void EntryCard::showWords()
{
    const api::Turn& turn = m_entry.turn;
    const auto words = [&](bool all) {
        return all ? std::pair(shownLines(turn.prompt, 200, 10000), shownLines(turn.reply, 200, 10000))
                   : std::pair(shownLines(turn.prompt, 4, 240), shownLines(turn.reply, 7, 400));
    };
    const auto [prompt, reply] = words(m_showsAll);
    m_prompt->setText(prompt.isEmpty() ? m_entry.brief : prompt);
    m_reply->setText(reply);
    m_says->setVisible(!reply.isEmpty());
    m_more->setVisible(words(true) != words(false));
    m_more->setText(m_showsAll ? tr("Show less") : tr("Show more"));
}

void EntryCard::showSightings()
{
    clearLayout(*m_sightings);
    const api::Turn& turn = m_entry.turn;
    const auto sightings = Sighting::listOf(turn);
    for (const auto& sighting : sightings) {
        auto* line = new QHBoxLayout;
        line->setSpacing(theme::space(1));
        m_sightings->addLayout(line);
        line->addWidget(new Mark(sighting.symbol, sighting.ink));
        if (!sighting.subject.isEmpty()) {
            auto* subject = new Label(sighting.subject, theme::Font::Mono);
            subject->setElide(sighting.elide);
            line->addWidget(subject);
        }
        if (!sighting.note.isEmpty())
            line->addWidget(new Label(sighting.subject.isEmpty() ? sighting.note : "· " + sighting.note,
                                      theme::Font::Small, theme::Color::Muted));
        line->addStretch();
    }
    if (sightings.isEmpty())
        m_sightings->addWidget(new Label(turn.state == api::TurnState::Working
                                             ? tr("Nothing of note yet")
                                             : tr("No command or host of note"),
                                         theme::Font::Small, theme::Color::Muted));
    auto* commands = m_buttons[Action::ShowCommands];
    commands->setText(counted(turn.programs, tr("1 command in all"), tr("All %1 commands")));
    commands->setVisible(turn.programs > 0 && !m_entry.isInherited);
}

void EntryCard::offerActions()
{
    using enum Entry::Kind;
    const api::Turn& turn = m_entry.turn;
    const auto offer = [this](Action action, bool shown, bool possible = true) {
        auto* button = m_buttons[action];
        // Left to itself the keyboard would move on to the next button.
        if (button->hasFocus() && (!shown || !possible || m_busy))
            parentWidget()->setFocus();
        button->setVisible(shown);
        button->setEnabled(possible && !m_busy);
    };
    const auto kind = m_entry.kind;
    offer(Action::Rewind, kind == Turn, turn.canRewind);
    offer(Action::TryAnotherWay, kind == Turn, turn.canRewind);
    offer(Action::Restore, kind == Start || kind == Snapshot);
    offer(Action::Fork, kind == Start || kind == Snapshot || kind == Now);
    offer(Action::Delete, kind == Snapshot);
    offer(Action::Open, kind == OtherSandbox);

    const bool onlyFiles = turn.canRewind && !turn.rewindsConversation;
    m_buttons[Action::Rewind]->setText(onlyFiles ? tr("Rewind files only") : tr("Rewind to before this"));
    m_caution->setText(!turn.problem.empty() ? sentence(turn.problem)
                       : !turn.canRewind     ? tr("This sandbox keeps no checkpoint from before this turn.")
                       : onlyFiles && m_hasAgent
                           ? tr("The conversation cannot go back, so the agent may still remember this turn.")
                           : QString());
    m_caution->setVisible(!m_caution->text().isEmpty());
}

void EntryCard::paintEvent(QPaintEvent* event)
{
    Box::paintEvent(event);
    QPainter painter(this);
    drawBox(painter, rect().adjusted(1, 1, -1, -1), Qt::transparent, theme::color(theme::Color::Accent),
            theme::radius + 1);
    drawEntryHead(painter, m_head->geometry(), m_entry);
}

} // namespace paddock::ui
