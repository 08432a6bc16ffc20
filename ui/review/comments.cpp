#include "ui/review/comments.h"

#include "ui/kit/wording.h"
#include "ui/review/comment_editor.h"
#include "ui/review/file_pane.h"
#include "ui/viewers/diff_view.h"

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
    connect(&pane, &FilePane::fileShown, this, &Comments::save);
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
    save();
    const qsizetype index = indexAt(selected.back());
    m_edited = index >= 0 ? m_review.comments()[index]
                          : commentOn(m_pane.shownPath(), m_pane.diff().document(), selected);
    m_editor = new CommentEditor(placeOf(m_edited), m_edited.text);
    connect(m_editor, &CommentEditor::saved, this, &Comments::save);
    connect(m_editor, &CommentEditor::cancelled, this, &Comments::close);
    m_pane.diff().openEditor(selected.back(), m_editor);
}

void Comments::save()
{
    if (!m_editor)
        return;
    auto comments = m_review.comments();
    if (!comments.contains(m_edited))
        comments << m_edited;
    const qsizetype at = comments.indexOf(m_edited);
    comments[at].text = m_editor->text();
    if (comments[at].text.isEmpty())
        comments.removeAt(at);
    close();
    m_review.setComments(comments);
}

void Comments::close()
{
    m_editor = nullptr;
    m_pane.diff().closeEditor();
}

QString Comments::message(const QList<Progress::Comment>& comments)
{
    QString text = tr("Please address these review comments.");
    for (const auto& comment : comments)
        text += "\n\n" + placeOf(comment) + '\n' + comment.quote + comment.text;
    return text;
}

} // namespace paddock::ui
