#include "ui/review/comment_card.h"

#include "core/base/text/words.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/shown_lines.h"
#include "ui/kit/wording.h"
#include "ui/review/comment_editor.h"
#include "ui/review/comment_store.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {

using theme::Color;
using theme::Font;
using theme::space;

CommentCard::CommentCard(CommentStore& store, Setting setting, QWidget* parent)
    : QWidget(parent), m_store(store), m_setting(setting), m_box(new Box(Color::Panel, Color::Border)),
      m_place(new QPushButton), m_state(new Label({}, Font::Small, Color::Muted)),
      m_edit(new QPushButton(tr("Edit"))), m_resolve(new QPushButton),
      m_quote(new Paragraph({}, Font::Mono, Color::Muted)), m_text(new Paragraph),
      m_problem(new Paragraph({}, Font::Small, Color::Bad))
{
    setCursor(Qt::ArrowCursor);
    m_state->setElide(Qt::ElideRight);
    for (auto* button : {m_place, m_edit, m_resolve}) {
        theme::makeLink(button);
        button->setFont(theme::font(Font::Small));
        button->setFocusPolicy(Qt::TabFocus);
    }
    m_edit->setAccessibleName(tr("Edit the comment"));
    auto* head = new QHBoxLayout;
    head->setSpacing(space(3));
    head->addWidget(m_place);
    head->addWidget(m_state, 1);
    head->addWidget(m_edit);
    head->addWidget(m_resolve);
    auto* inside = new QVBoxLayout(m_box);
    inside->setContentsMargins(space(3), space(2), space(3), space(2));
    inside->setSpacing(space(1));
    inside->addLayout(head);
    for (auto* paragraph : {m_quote, m_text, m_problem})
        inside->addWidget(paragraph);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_box);
    m_place->setVisible(setting == Setting::List);
    m_problem->hide();

    connect(m_place, &QPushButton::clicked, this, [this] { emit placeChosen(wireOf(m_comment.path)); });
    connect(m_edit, &QPushButton::clicked, this, &CommentCard::edit);
    connect(m_resolve, &QPushButton::clicked, this, [this] {
        m_store.edit({.id = m_comment.id, .resolved = !m_comment.resolved}, this,
                     [this](const QString& problem) { showProblem(problem); });
    });
}

void CommentCard::setComment(const api::Comment& comment)
{
    if (std::exchange(m_comment, comment) == comment)
        return;
    const bool isAway = comment.fate == api::LinesFate::Changed || comment.fate == api::LinesFate::Gone;
    const bool isOneLine = comment.quote.size() == 1;
    QStringList state{comment.resolved ? tr("✓ Resolved") : comment.sent ? tr("sent") : tr("not sent")};
    if (comment.fate == api::LinesFate::Changed)
        state << (isOneLine ? tr("its line has changed") : tr("its lines have changed"));
    if (comment.fate == api::LinesFate::Gone)
        state << (isOneLine ? tr("its line is gone") : tr("its lines are gone"));
    const QString words = shownLines(comment.text, 1000, 10'000);
    setAccessibleName(tr("Comment: %1 (%2)").arg(words.simplified(), state.join(", ")));

    // Between lines of code, a resolved comment keeps to one.
    const bool isBrief = comment.resolved && m_setting == Setting::Diff;
    if (isBrief)
        state = {state.first(), words.simplified()};
    else if (!comment.resolved)
        state.prepend(tr("Your comment"));
    m_state->setText(state.join(QStringLiteral(" · ")));
    m_place->setText(
        fontMetrics().elidedText(shown(placeOf(comment)), Qt::ElideMiddle, space(80)).replace('&', "&&"));
    const QString quote = shownLines(text::join(comment.quote, "\n"), 6, 2000);
    m_quote->setText(!isAway ? quote : isOneLine ? tr("was: %1").arg(quote) : tr("were:") + '\n' + quote);
    m_quote->setVisible(!isBrief && (isAway || m_setting == Setting::List));
    m_text->setText(words);
    m_text->setVisible(!isBrief);
    m_edit->setVisible(!isBrief);
    m_resolve->setText(comment.resolved ? tr("Reopen") : tr("Resolve"));
    m_box->setColors(Color::Panel, comment.isUnsent() ? Color::Accent : Color::Border);
    updateGeometry();
}

void CommentCard::edit()
{
    m_editor = new CommentEditor(shown(placeOf(m_comment)), wireOf(m_comment.text));
    connect(m_editor, &CommentEditor::saved, this, &CommentCard::save);
    connect(m_editor, &CommentEditor::cancelled, this, &CommentCard::closeEditor);
    connect(&m_store, &CommentStore::aboutToSend, m_editor, &CommentEditor::save);
    layout()->addWidget(m_editor);
    m_editor->show();
    m_editor->setFocus();
    m_box->hide();
}

void CommentCard::save(const QString& text)
{
    const auto done = [this](const QString& problem) {
        problem.isEmpty() ? closeEditor() : m_editor->showProblem(problem);
    };
    if (text.isEmpty())
        m_store.remove(m_comment.id, m_editor, done);
    else
        m_store.edit({.id = m_comment.id, .text = bytesOf(text)}, m_editor, done);
}

void CommentCard::closeEditor()
{
    m_box->show();
    if (m_editor->isAncestorOf(window()->focusWidget()))
        parentWidget()->setFocus();
    m_editor->hide();
    m_store.disconnect(m_editor);
    m_editor->deleteLater();
}

void CommentCard::showProblem(const QString& problem)
{
    m_problem->setText(problem);
    m_problem->setVisible(!problem.isEmpty());
}

} // namespace paddock::ui
