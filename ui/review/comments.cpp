#include "ui/review/comments.h"

#include "ui/kit/dialog.h"
#include "ui/kit/label.h"
#include "ui/kit/wording.h"
#include "ui/review/file_pane.h"
#include "ui/review/framed.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>

namespace paddock::ui {
namespace {

QString placeOf(const Progress::Comment& comment)
{
    const int last = comment.line.number();
    const QString lines = comment.firstNumber < last ? QString("%1-%2").arg(comment.firstNumber).arg(last)
                                                     : QString::number(last);
    return shown(bytesOf(comment.path)) + ':' + lines +
           (comment.line.kind == DiffLine::Removed ? Comments::tr(" (removed)") : QString());
}

Progress::Comment commentOn(const QString& path, const DiffDocument& document,
                            const std::vector<int>& selected)
{
    constexpr std::size_t mostQuoted = 6;
    const DiffLine& first = document.lines[selected.front()];
    const DiffLine& last = document.lines[selected.back()];
    Progress::Comment comment{path, last, last.kind == DiffLine::Removed ? first.oldNumber : first.newNumber};
    for (std::size_t index = 0; index < std::min(selected.size(), mostQuoted); ++index)
        comment.quote +=
            "> " + shown(bytesOf(document.lines[selected[index]].text.left(200).replace('\t', "    "))) +
            '\n';
    return comment;
}

} // namespace

Comments::Comments(ReviewState& review, FilePane& pane, QObject* parent)
    : QObject(parent), m_review(review), m_pane(pane)
{
    connect(&review, &ReviewState::marksChanged, this, &Comments::showInDiff);
    connect(&pane, &FilePane::contentShown, this, &Comments::showInDiff);
    connect(&pane.diff(), &DiffView::commentRequested, this, &Comments::edit);
}

void Comments::showInDiff()
{
    QMap<int, QString> byLine;
    for (const auto& comment : m_review.comments()) {
        const int line =
            comment.path == m_pane.shownPath() ? m_pane.diff().document().locate(comment.line) : -1;
        if (line >= 0)
            byLine[line] += (byLine.value(line).isEmpty() ? "" : "\n") + comment.text;
    }
    m_pane.diff().setComments(byLine);
}

qsizetype Comments::indexAt(int line) const
{
    const auto& comments = m_review.comments();
    const auto found = std::ranges::find_if(comments, [&](const Progress::Comment& comment) {
        return comment.path == m_pane.shownPath() && m_pane.diff().document().locate(comment.line) == line;
    });
    return found == comments.end() ? -1 : found - comments.begin();
}

void Comments::edit()
{
    const auto selected = m_pane.diff().selectedLines();
    if (selected.empty() || !m_pane.diff().isVisible() || m_pane.shownPath().isEmpty())
        return;
    const qsizetype index = indexAt(selected.back());
    const auto comment = index >= 0 ? m_review.comments()[index]
                                    : commentOn(m_pane.shownPath(), m_pane.diff().document(), selected);

    auto* dialog = new Dialog(tr("Comment for the agent"), tr("Save"), &m_pane);
    auto* place = new Label(placeOf(comment), theme::Font::Mono, theme::Color::Muted);
    place->setElide(Qt::ElideMiddle);
    auto* text = new QPlainTextEdit(comment.text);
    text->setAccessibleName(tr("Comment"));
    text->setPlaceholderText(index >= 0 ? tr("Saving an empty comment removes it.")
                                        : tr("Ctrl+Enter saves."));
    text->setTabChangesFocus(true);
    text->setFixedHeight(7 * dialog->fontMetrics().height());
    text->moveCursor(QTextCursor::End);
    dialog->body().addWidget(place);
    dialog->body().addWidget(framed(text));
    text->setFocus();
    new QShortcut(Qt::CTRL | Qt::Key_Return, dialog, [dialog] { dialog->actionButton().click(); });

    connect(dialog, &Dialog::submitted, this, [this, dialog, text, index, comment] {
        auto comments = m_review.comments();
        if (index < 0)
            comments << comment;
        const qsizetype at = index < 0 ? comments.size() - 1 : index;
        comments[at].text = text->toPlainText().trimmed();
        if (comments[at].text.isEmpty())
            comments.removeAt(at);
        m_review.setComments(comments);
        dialog->accept();
    });
    dialog->open();
}

QString Comments::message(const QList<Progress::Comment>& comments)
{
    QString text = tr("Please address these review comments.");
    for (const auto& comment : comments)
        text += "\n\n" + placeOf(comment) + '\n' + comment.quote + comment.text;
    return text;
}

} // namespace paddock::ui
