#include "ui/policy/outcome_pane.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/policy/policy_draft.h"
#include "ui/policy/reach_summary.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QProcess>

namespace paddock::ui {

OutcomePane::OutcomePane(PolicyDraft& draft, QWidget* parent)
    : Box(theme::Color::Panel, {}, parent), m_draft(draft), m_kind(new QComboBox), m_subject(new QLineEdit),
      m_mark(new Mark), m_verdict(new Paragraph({}, theme::Font::Strong)),
      m_reason(new Paragraph({}, theme::Font::Small, theme::Color::Muted)), m_changes(new QVBoxLayout),
      m_summary(new ReachSummary)
{
    m_kind->setAccessibleName(tr("What to try"));
    m_kind->addItem(tr("Host"), "host");
    m_kind->addItem(tr("Path"), "path");
    m_kind->addItem(tr("Command"), "command");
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
    connect(&draft, &PolicyDraft::saved, this, [this](const QJsonArray& changes) { m_saved = changes; });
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

QJsonObject OutcomePane::premise() const
{
    QJsonObject params{{"blueprint", m_blueprint}};
    if (!m_agent.isEmpty())
        params["agent"] = m_agent;
    return params;
}

void OutcomePane::follow()
{
    if (m_draft.isChanged() || m_draft.checked().isEmpty())
        m_saved = {};
    if (m_draft.isChecking())
        return;
    const bool inForce = m_draft.file()["trusted"].toBool();
    if (m_draft.isChanged())
        showChanges(inForce ? tr("When you save") : tr("When you save and trust it"),
                    m_draft.checked()["changes"].toArray());
    else
        showChanges(inForce ? tr("Saved") : tr("Saved, for when you trust it"), m_saved);
    summarise();
    ask();
}

void OutcomePane::summarise()
{
    m_summarising = std::make_unique<QObject>();
    if (m_draft.checked().isEmpty())
        return m_summary->say(tr("Reading the policy…"));
    if (m_draft.checked()["problem"].isObject())
        return m_summary->say(tr("The summary is back once the fault is mended."));
    m_draft.call("policy.preview", premise(), m_summarising.get(), [this](const Api::Reply& reply) {
        reply ? m_summary->present(reply->toObject()) : m_summary->say(sentence(reply.error()));
    });
}

void OutcomePane::ask()
{
    const QString kind = m_kind->currentData().toString();
    const QString subject = m_subject->text().trimmed();
    m_subject->setPlaceholderText(kind == "host"   ? tr("docs.rs, or a URL")
                                  : kind == "path" ? "~/.ssh"
                                                   : "git push");
    m_asking = std::make_unique<QObject>();
    if (subject.isEmpty() || m_draft.checked().isEmpty() || m_draft.checked()["problem"].isObject())
        return showAnswer({});
    QJsonObject params = premise();
    params[kind] = subject;
    if (kind == "command")
        params[kind] =
            QJsonArray::fromStringList(QProcess::splitCommand(QString(subject).replace('\'', '"')));
    m_draft.call("policy.preview", params, m_asking.get(), [this](const Api::Reply& reply) {
        showAnswer(reply ? (*reply)["answer"] : QJsonValue(QJsonObject{{"note", sentence(reply.error())}}));
    });
}

void OutcomePane::showAnswer(const QJsonValue& answer)
{
    using theme::Color;
    struct Look {
        QString words;
        Symbol symbol = Symbol::None;
        Color ink = Color::Muted;
    };
    const QHash<QString, Look> looks{
        {"allow", {tr("Allowed"), Symbol::Tick, Color::Good}},
        {"ask", {tr("It must ask you"), Symbol::Ring}},
        {"deny", {tr("Denied"), Symbol::Cross, Color::Bad}},
        {"mock", {tr("It gets a made-up reply"), Symbol::Dash}},
        {"write", {tr("It can read and change that"), Symbol::Tick, Color::Good}},
        {"read", {tr("It can only read that"), Symbol::Tick, Color::Good}},
        {"own", {tr("It has its own"), Symbol::Dash}},
        {"hidden", {tr("It cannot see yours"), Symbol::Cross, Color::Bad}}};
    const Look look = looks.value(answer["verdict"].toString());
    m_mark->set(look.symbol, look.ink);
    m_verdict->setText(look.words);
    m_mark->setVisible(!look.words.isEmpty());
    m_verdict->setVisible(!look.words.isEmpty());
    QStringList lines{answer["rule"].isString() ? tr("Decided by: %1").arg(shown(answer["rule"])) : QString(),
                      shown(answer["note"])};
    lines.removeAll(QString());
    if (lines.isEmpty())
        lines
            << (m_agent.isEmpty()
                    ? tr("For a new sandbox, with your changes so far.")
                    : tr("For a new sandbox of the agent %1, with your changes so far.").arg(shown(m_agent)));
    m_reason->setText(lines.join('\n'));
}

void OutcomePane::showChanges(const QString& heading, const QJsonArray& changes)
{
    constexpr int mostListed = 30;
    clearLayout(*m_changes);
    if (changes.isEmpty())
        return;
    m_changes->addWidget(makeRule(Qt::Horizontal));
    m_changes->addSpacing(theme::space(1));
    m_changes->addWidget(new Label(heading, theme::Font::Caption, theme::Color::Muted));
    for (const auto& [moment, title] : {std::pair{"now", tr("At once, in running sandboxes too")},
                                        {"next-command", tr("For each new shell or run")},
                                        {"mixed", tr("Hosts and commands at once, the rest later")},
                                        {"next-start", tr("At a sandbox's next start")},
                                        {"new-sandbox", tr("Only in new sandboxes")}}) {
        int count = 0;
        for (const QJsonValue change : changes) {
            if (change["applies"] != moment || ++count > mostListed)
                continue;
            if (count == 1)
                m_changes->addWidget(new Paragraph(title, theme::Font::Strong));
            const bool widens = change["widens"].toBool();
            auto* row = new QHBoxLayout;
            row->addWidget(new Mark(widens ? Symbol::Warning : Symbol::Dash,
                                    widens ? theme::Color::Bad : theme::Color::Muted),
                           0, Qt::AlignTop);
            row->addWidget(new Paragraph(widens ? tr("More access: %1").arg(shown(change["sentence"]))
                                                : shown(change["sentence"])),
                           1);
            m_changes->addLayout(row);
        }
        if (count > mostListed)
            m_changes->addWidget(new Label(tr("And %1 more.").arg(count - mostListed)));
    }
}

} // namespace paddock::ui
