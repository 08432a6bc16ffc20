#include "ui/policy/outcome_pane.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/policy/policy_draft.h"
#include "ui/policy/reach_summary.h"

#include "ui/kit/typed_command.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QMap>

namespace paddock::ui {

OutcomePane::OutcomePane(PolicyDraft& draft, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent), m_draft(draft), m_kind(new QComboBox), m_subject(new QLineEdit),
      m_mark(new Mark), m_verdict(new Paragraph({}, theme::Font::Strong)),
      m_reason(new Paragraph({}, theme::Font::Small, theme::Color::Muted)), m_changes(new QVBoxLayout),
      m_summary(new ReachSummary)
{
    m_kind->setAccessibleName(tr("What to try"));
    m_kind->addItems({tr("Host"), tr("Path"), tr("Command")});
    m_subject->setAccessibleName(tr("Would this be allowed?"));
    auto* question = new QHBoxLayout;
    question->addWidget(m_kind);
    question->addWidget(m_subject, 1);
    auto* answer = new QHBoxLayout;
    answer->addWidget(m_mark, 0, Qt::AlignTop);
    answer->addWidget(m_verdict, 1);

    auto* column = new ScrollColumn;
    column->setAccessibleName(tr("What the policy comes to"));
    column->rows().setContentsMargins(theme::space(4), theme::space(3), theme::space(4), theme::space(3));
    column->rows().addWidget(
        new Label(m_subject->accessibleName(), theme::Font::Caption, theme::Color::Muted));
    column->rows().addLayout(question);
    column->rows().addLayout(answer);
    column->rows().addWidget(m_reason);
    column->rows().addLayout(m_changes);
    column->rows().addWidget(makeRule(Qt::Horizontal));
    column->rows().addWidget(m_summary);
    m_changes->setSpacing(theme::space(1));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(column);

    m_typing.setSingleShot(true);
    m_typing.setInterval(250);
    connect(&m_typing, &QTimer::timeout, this, &OutcomePane::ask);
    connect(m_subject, &QLineEdit::textChanged, &m_typing, qOverload<>(&QTimer::start));
    connect(m_kind, &QComboBox::currentIndexChanged, this, &OutcomePane::ask);
    connect(&draft, &PolicyDraft::changed, this, &OutcomePane::follow);
    connect(&draft, &PolicyDraft::saved, this,
            [this](const PolicyDraft::Changes& changes) { m_saved = changes; });
    ask();
}

void OutcomePane::setBlueprint(const QString& name)
{
    if (std::exchange(m_blueprint, name) != name)
        follow();
}

void OutcomePane::setAgent(const QString& id)
{
    if (std::exchange(m_agent, id) != id)
        follow();
}

api::PolicyPreview OutcomePane::premise() const
{
    api::PolicyPreview params{.blueprint = bytesOf(m_blueprint)};
    if (!m_agent.isEmpty())
        params.agent = bytesOf(m_agent);
    return params;
}

void OutcomePane::follow()
{
    if (m_draft.isChanged() || !m_draft.isChecked())
        m_saved = {};
    if (m_draft.isChecking())
        return;
    const bool inForce = m_draft.file().trusted;
    if (m_draft.isChanged())
        showChanges(inForce ? tr("When you save") : tr("When you save and trust it"),
                    m_draft.checked().changes);
    else
        showChanges(inForce ? tr("Saved") : tr("Saved, for when you trust it"), m_saved);
    summarise();
    ask();
}

void OutcomePane::summarise()
{
    m_summarising = std::make_unique<QObject>();
    if (!m_draft.isChecked())
        return m_summary->say(tr("Reading the policy…"));
    if (m_draft.checked().problem)
        return m_summary->say(tr("The summary is back once the fault is mended."));
    m_draft.preview(premise(), m_summarising.get(), [this](const Result<api::PolicyPreview::Reply>& reply) {
        reply ? m_summary->present(*reply) : m_summary->say(sentence(reply.error()));
    });
}

void OutcomePane::ask()
{
    const auto kind = static_cast<Subject>(m_kind->currentIndex());
    const QString subject = m_subject->text().trimmed();
    m_subject->setPlaceholderText(kind == Subject::Host   ? tr("docs.rs, or a URL")
                                  : kind == Subject::Path ? "~/.ssh"
                                                          : "git push");
    m_asking = std::make_unique<QObject>();
    if (subject.isEmpty() || !m_draft.isChecked() || m_draft.checked().problem)
        return showAnswer({});
    auto params = premise();
    if (kind == Subject::Command) {
        for (const auto& word : wordsOf(subject))
            params.command.push_back(bytesOf(word));
    } else {
        (kind == Subject::Host ? params.host : params.path) = bytesOf(subject);
    }
    m_draft.preview(params, m_asking.get(), [this](const Result<api::PolicyPreview::Reply>& reply) {
        reply ? showAnswer(reply->answer) : showAnswer({}, sentence(reply.error()));
    });
}

void OutcomePane::showAnswer(const std::optional<api::PolicyPreview::Answer>& answer, const QString& problem)
{
    using theme::Color;
    using Verdict = api::PreviewVerdict;
    struct Look {
        QString words;
        Symbol symbol = Symbol::None;
        Color ink = Color::Muted;
    };
    const QMap<Verdict, Look> looks{
        {Verdict::Allow, {tr("Allowed"), Symbol::Tick, Color::Good}},
        {Verdict::Ask, {tr("It must ask you"), Symbol::Ring}},
        {Verdict::Deny, {tr("Denied"), Symbol::Cross, Color::Bad}},
        {Verdict::Mock, {tr("It gets a made-up reply"), Symbol::Dash}},
        {Verdict::Write, {tr("It can read and change that"), Symbol::Tick, Color::Good}},
        {Verdict::Read, {tr("It can only read that"), Symbol::Tick, Color::Good}},
        {Verdict::Own, {tr("It has its own"), Symbol::Dash}},
        {Verdict::Hidden, {tr("It cannot see yours"), Symbol::Cross, Color::Bad}}};
    const Look look = answer ? looks.value(answer->verdict) : Look();
    m_mark->set(look.symbol, look.ink);
    m_verdict->setText(look.words);
    m_mark->setVisible(!look.words.isEmpty());
    m_verdict->setVisible(!look.words.isEmpty());
    QStringList lines{problem};
    if (answer)
        lines << tr("Decided by: %1").arg(shown(answer->rule)) << shown(answer->note);
    lines.removeAll(QString());
    if (lines.isEmpty())
        lines << (m_agent.isEmpty() ? tr("For a new sandbox, with your changes so far.")
                                    : tr("For a new sandbox of the agent %1, with your changes so far.")
                                          .arg(shown(bytesOf(m_agent))));
    m_reason->setText(lines.join('\n'));
}

void OutcomePane::showChanges(const QString& heading, const PolicyDraft::Changes& changes)
{
    constexpr int mostListed = 30;
    clearLayout(*m_changes);
    if (changes.empty())
        return;
    m_changes->addWidget(makeRule(Qt::Horizontal));
    m_changes->addSpacing(theme::space(1));
    m_changes->addWidget(new Label(heading, theme::Font::Caption, theme::Color::Muted));
    for (const auto& [moment, title] :
         {std::pair{api::Applies::Now, tr("At once, in running sandboxes too")},
          {api::Applies::NextCommand, tr("For each new shell or run")},
          {api::Applies::Mixed, tr("Hosts and commands at once, the rest later")},
          {api::Applies::NextStart, tr("At a sandbox's next start")},
          {api::Applies::NewSandbox, tr("Only in new sandboxes")}}) {
        int count = 0;
        for (const auto& change : changes) {
            if (change.applies != moment || ++count > mostListed)
                continue;
            if (count == 1)
                m_changes->addWidget(new Paragraph(title, theme::Font::Strong));
            const bool widens = change.widens;
            auto* row = new QHBoxLayout;
            row->addWidget(new Mark(widens ? Symbol::Warning : Symbol::Dash,
                                    widens ? theme::Color::Bad : theme::Color::Muted),
                           0, Qt::AlignTop);
            row->addWidget(new Paragraph(widens ? tr("More access: %1").arg(shown(change.sentence))
                                                : shown(change.sentence)),
                           1);
            m_changes->addLayout(row);
        }
        if (count > mostListed)
            m_changes->addWidget(new Label(tr("And %1 more.").arg(count - mostListed)));
    }
}

} // namespace paddock::ui
