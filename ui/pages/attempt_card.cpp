#include "ui/pages/attempt_card.h"

#include "ui/client/packages.h"
#include "ui/client/status.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {

/// One line in several colours. Its label's text is for screen readers.
class SpanLine : public Label {
public:
    SpanLine() { setElide(Qt::ElideRight); }

    void set(const QList<Span>& spans, const std::vector<std::string>& details = {})
    {
        m_spans = spans;
        setText(joined(spans));
        QStringList tip{text()};
        for (const auto& detail : details)
            tip << shown(detail);
        setToolTip(plainToolTip(tip.join('\n')));
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        drawSpans(painter, contentsRect(), m_spans);
    }

private:
    QList<Span> m_spans;
};

namespace {

QString quotedLastWords(const std::string& words)
{
    constexpr qsizetype longest = 140;
    auto line = shown(wireOf(words).simplified());
    if (const auto blank = line.lastIndexOf(' ', longest); line.size() > longest)
        line = line.left(blank > 0 ? blank : longest) + u'…';
    return line.isEmpty() ? line : AttemptCard::tr("“%1”").arg(line);
}

} // namespace

AttemptCard::AttemptCard(QWidget* parent)
    : Box(theme::Color::Surface, theme::Color::Border, parent), m_agent(new Label({}, theme::Font::Strong)),
      m_name(new Label({}, theme::Font::Small, theme::Color::Muted)), m_stateMark(new Mark),
      m_state(new Label({}, theme::Font::Small, theme::Color::Muted)), m_verdictMark(new Mark),
      m_verdict(new SpanLine), m_output(new QPushButton(tr("Output"))), m_size(new SpanLine),
      m_packages(new SpanLine), m_tokens(new SpanLine), m_denials(new SpanLine),
      m_words(new Paragraph({}, theme::Font::Small)), m_keep(new QPushButton(tr("Keep this one"))),
      m_show(new QPushButton(tr("Show")))
{
    using theme::space;
    m_agent->setElide(Qt::ElideRight);
    m_name->setElide(Qt::ElideLeft);
    theme::makeLink(m_output);
    auto* head = new QHBoxLayout;
    head->setSpacing(space(1));
    head->addWidget(m_agent);
    head->addSpacing(space(1));
    head->addWidget(m_name, 1);
    head->addWidget(m_stateMark);
    head->addWidget(m_state);
    auto* verdict = new QHBoxLayout;
    verdict->setSpacing(space(1));
    verdict->addWidget(m_verdictMark);
    verdict->addWidget(m_verdict, 1);
    auto* size = new QHBoxLayout;
    size->addWidget(m_size, 1);
    size->addWidget(m_output);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(space(2));
    buttons->addWidget(m_keep);
    buttons->addWidget(m_show);
    buttons->addStretch();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space(3), space(3), space(3), space(3));
    layout->setSpacing(space(1));
    layout->addLayout(head);
    layout->addSpacing(space(1));
    layout->addLayout(verdict);
    layout->addLayout(size);
    layout->addWidget(m_packages);
    layout->addWidget(m_tokens);
    layout->addWidget(m_denials);
    layout->addWidget(m_words);
    layout->addStretch();
    layout->addSpacing(space(1));
    layout->addLayout(buttons);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    connect(m_keep, &QPushButton::clicked, this, &AttemptCard::keepWanted);
    connect(m_show, &QPushButton::clicked, this, &AttemptCard::showWanted);
    connect(m_output, &QPushButton::clicked, this, &AttemptCard::outputWanted);
}

void AttemptCard::present(const api::Attempt& attempt, const api::Sandbox& sandbox, bool isBest)
{
    const auto name = shown(attempt.sandbox);
    m_agent->setText(shown(sandbox.program));
    m_name->setText(name);
    setAccessibleName(tr("Attempt %1").arg(name));

    const Status status = Status::of(sandbox);
    const bool works = attempt.state == api::AttemptState::Working;
    const auto time = works                    ? status.age
                      : attempt.durationMs > 0 ? shownDuration(attempt.durationMs)
                                               : QString();
    m_stateMark->set(status.symbol, status.ink);
    m_stateMark->setVisible(status.symbol != Symbol::Tick);
    // "failed" would be read as the tests' verdict.
    const auto word = status.symbol == Symbol::Cross ? status.detail : status.word;
    m_state->setText(time.isEmpty() ? word : word + " · " + time);
    m_state->setInk(status.asks() ? status.ink : theme::Color::Muted);
    presentVerdict(attempt);

    api::Sandbox measured;
    measured.lines = attempt.lines;
    QList<Span> size{{attempt.files > 0 ? counted(attempt.files, tr("1 file"), tr("%1 files")) + ' '
                      : works           ? tr("No change yet")
                                        : tr("No change")}};
    size << Status::linesOf(measured, theme::Font::Small);
    if (!attempt.testsAdded.empty())
        size << Span{" · " + counted(std::ssize(attempt.testsAdded), tr("1 new test"), tr("%1 new tests"))};
    m_size->set(size, attempt.testsAdded);

    constexpr std::size_t mostPackagesNamed = 10;
    std::vector<std::string> sentences;
    for (std::size_t at = 0; at < std::min(attempt.dependencies.size(), mostPackagesNamed); ++at)
        sentences.push_back(attempt.dependencies[at].sentence);
    const QString packages = shownPackages(attempt.packages);
    m_packages->set({{packages}}, sentences);
    m_packages->setVisible(!packages.isEmpty());

    m_tokens->set({{Status::tokensOf(sandbox)}});
    m_tokens->setVisible(sandbox.tokens > 0);
    const auto& denials = attempt.denials;
    m_denials->set({{denials.size() > 1 ? tr("%1 denials").arg(denials.size())
                     : denials.empty()  ? tr("Nothing denied")
                                        : tr("Denied: %1").arg(shown(denials.front()))}},
                   denials.size() > 1 ? denials : std::vector<std::string>());
    // They are known only once a command has been seen to end.
    m_denials->setVisible(!denials.empty() || (!works && attempt.durationMs > 0));
    m_words->setText(quotedLastWords(attempt.lastWords));
    m_words->setVisible(!m_words->text().isEmpty());

    m_keep->setVisible(!works);
    isBest ? theme::makePrimary(m_keep) : theme::makePlain(m_keep);
    m_output->setVisible(!attempt.test.empty() && attempt.isOver());
    m_keep->setAccessibleName(tr("Keep this one: %1").arg(name));
    m_show->setAccessibleName(tr("Show %1").arg(name));
    m_output->setAccessibleName(tr("Test output of %1").arg(name));
}

void AttemptCard::presentVerdict(const api::Attempt& attempt)
{
    using theme::Color;
    using State = api::AttemptState;
    const State state = attempt.state;
    const Color ink = state == State::Passed                            ? Color::Good
                      : state == State::Failed || state == State::Error ? Color::Bad
                                                                        : Color::Muted;
    const QString words = state == State::Passed ? tr("Tests pass")
                          : state == State::Failed && attempt.testExitCode == 0
                              ? tr("It failed, and changed nothing")
                          : state == State::Failed                           ? tr("Tests fail")
                          : state == State::Error                            ? tr("The tests could not run")
                          : state == State::Untested || attempt.test.empty() ? tr("Not tested")
                          : state == State::Testing                          ? tr("Testing…")
                                                                             : tr("Not tested yet");
    m_verdictMark->set(state == State::Passed   ? Symbol::Tick
                       : state == State::Failed ? Symbol::Cross
                                                : Symbol::Warning,
                       ink);
    m_verdictMark->setVisible(ink != Color::Muted);
    QList<Span> verdict{{words, theme::Font::Body, ink}};
    if (!attempt.testsEdited.empty())
        verdict << Span{" · "}
                << Span{counted(std::ssize(attempt.testsEdited), tr("it edited 1 test"),
                                tr("it edited %1 tests")),
                        theme::Font::Small, Color::Bad};
    m_verdict->set(verdict, attempt.testsEdited);
}

} // namespace paddock::ui
