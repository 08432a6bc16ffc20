#include "ui/review/scope_bar.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/shown_lines.h"
#include "ui/review/comment_store.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {

using Scope = ShownChanges::Scope;
using theme::space;

ScopeBar::ScopeBar(ShownChanges& changes, QWidget* parent)
    : QWidget(parent), m_changes(changes), m_comments(new QPushButton),
      m_onePage(new QCheckBox(tr("One page"))), m_answer(new QWidget),
      m_title(new Label({}, theme::Font::Small, theme::Color::Muted)), m_words(new Paragraph),
      m_more(new QPushButton)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(space(2), space(1), space(3), space(1));
    row->setSpacing(space(1));
    for (const auto& name :
         {tr("Unexported"), tr("Last turn"), tr("Since I last looked"), tr("Everything")}) {
        const auto scope = static_cast<Scope>(m_scopes.size());
        m_scopes << new QPushButton(name);
        connect(m_scopes.last(), &QPushButton::toggled, this, [this, scope](bool on) {
            if (on)
                choose(scope);
        });
    }
    m_scopes.last()->setToolTip(tr("All since the start, exported or not"));
    connect(m_comments, &QPushButton::toggled, this, [this](bool on) {
        if (on)
            showComments(true);
    });
    for (auto* button : m_scopes + QList{m_comments}) {
        button->setCheckable(true);
        button->setAutoExclusive(true);
        button->setFocusPolicy(Qt::TabFocus);
        button->setMinimumWidth(space(10));
        row->addWidget(button);
    }
    // A piece of git work has no turns of its own.
    for (auto* button : changes.review().work().isEmpty() ? QList<QPushButton*>() : m_scopes.mid(1))
        button->hide();
    m_onePage->setToolTip(tr("Scroll through all files, in place of one at a time"));
    m_onePage->setFocusPolicy(Qt::TabFocus);
    row->addStretch();
    row->addWidget(m_onePage);

    m_title->setElide(Qt::ElideRight);
    theme::makeLink(m_more);
    m_more->setFont(theme::font(theme::Font::Small));
    connect(m_more, &QPushButton::clicked, this, [this] {
        m_showsAllWords = !m_showsAllWords;
        showWords();
    });
    auto* head = new QHBoxLayout;
    head->addWidget(m_title, 1);
    head->addWidget(m_more);
    auto* answer = new QVBoxLayout(m_answer);
    answer->setContentsMargins(space(4), space(1), space(4), space(2));
    answer->setSpacing(space(1));
    answer->addLayout(head);
    answer->addWidget(m_words);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(row);
    layout->addWidget(m_answer);
    layout->addWidget(makeRule(Qt::Horizontal));

    connect(&changes, &ShownChanges::changed, this, &ScopeBar::refresh);
    connect(&changes.review().comments(), &CommentStore::changed, this, &ScopeBar::refresh);
    refresh();
}

void ScopeBar::choose(Scope scope)
{
    m_changes.setScope(scope);
    showComments(false);
}

void ScopeBar::showComments(bool shows)
{
    if (std::exchange(m_showsComments, shows) != shows)
        emit showsCommentsChanged();
    refresh();
}

void ScopeBar::refresh()
{
    QPushButton* current = m_showsComments ? m_comments : m_scopes.at(static_cast<int>(m_changes.scope()));
    const QSignalBlocker quiet(current);
    current->setChecked(true);
    for (auto* button : m_scopes + QList{m_comments})
        theme::makeEntry(button, button == current);
    const auto& all = m_changes.review().comments().all();
    const auto open = std::ranges::count(all, false, &api::Comment::resolved);
    m_comments->setText(open == 0 ? tr("Comments") : tr("Comments · %1 open").arg(open));
    m_comments->setVisible(!all.empty() || m_showsComments);
    showWords();
}

void ScopeBar::showWords()
{
    const auto& points = m_changes.points();
    const bool isTurn = m_changes.scope() == Scope::LastTurn;
    const bool isShown = !m_showsComments && m_changes.isLoaded() &&
                         (isTurn ? points.turn > 0 : m_changes.scope() == Scope::SinceLooked);
    m_answer->setVisible(isShown);
    if (!isShown)
        return;
    const std::string reply = isTurn || points.answered ? points.reply : "";
    QStringList title{isTurn                    ? tr("Turn %1").arg(points.turn)
                      : points.sinceComments    ? tr("Since you sent your comments")
                      : points.since == "start" ? tr("Since the start")
                                                : tr("Since you last looked")};
    if (points.working)
        title << tr("the agent is still at work");
    else if (!reply.empty())
        title << tr("the agent says");
    m_title->setText(title.join(QStringLiteral(" · ")));
    const QString brief = shownLines(reply, 3, 400);
    const QString longer = shownLines(reply, 12, 1200);
    m_words->setText(m_showsAllWords ? longer : brief);
    m_words->setVisible(!reply.empty());
    m_more->setText(m_showsAllWords ? tr("Show less") : tr("Show more"));
    m_more->setVisible(brief != longer);
}

} // namespace paddock::ui
