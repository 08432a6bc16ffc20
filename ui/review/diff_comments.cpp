#include "ui/review/diff_comments.h"

#include "ui/kit/wording.h"
#include "ui/review/comment_card.h"
#include "ui/review/comment_editor.h"
#include "ui/review/comment_store.h"

#include <algorithm>
#include <cstdlib>

namespace paddock::ui {
namespace {

/// The line that a comment stands beneath, or -1 if the document lacks its file.
int lineFor(const api::Comment& comment, const DiffDocument& document)
{
    const auto [first, end] = document.linesOf(wireOf(comment.path));
    const bool isAbsent = comment.fate == api::LinesFate::Removed || comment.fate == api::LinesFate::Gone;
    const bool mayBeRemoved = isAbsent && !comment.quote.empty();
    const QString quoted = mayBeRemoved ? wireOf(comment.quote.back()) : QString();
    const bool isCut = mayBeRemoved && comment.quote.back().size() > 190;
    const auto distance = [&](int index) {
        return std::abs(document.lines[index].newNumber - comment.line - 1);
    };
    int above = first < end ? first : -1;
    int removed = -1;
    for (int index = first; index < end; ++index) {
        const DiffLine& line = document.lines[index];
        if (line.kind != DiffLine::Removed && line.newNumber <= comment.line)
            above = index;
        else if (line.kind == DiffLine::Removed && mayBeRemoved &&
                 (isCut ? line.text.startsWith(quoted) : line.text == quoted) &&
                 (removed < 0 || distance(index) < distance(removed)))
            removed = index;
    }
    return removed >= 0 ? removed : above;
}

/// One side of a file as the user sees it. Lines that the document lacks are stood in for.
std::string sideShown(const DiffDocument& document, const QString& path, bool isOld)
{
    const auto [first, end] = document.linesOf(path);
    QString content;
    int next = 1;
    for (int index = first; index < end; ++index) {
        const DiffLine& line = document.lines[index];
        if (line.kind == DiffLine::Heading || line.kind == (isOld ? DiffLine::Added : DiffLine::Removed))
            continue;
        const int number = isOld ? line.oldNumber : line.newNumber;
        content += QStringLiteral("…\n").repeated(number - next) + line.text;
        content += line.ending == DiffLine::CrLf ? "\r\n" : line.ending == DiffLine::Newline ? "\n" : "";
        next = number + 1;
    }
    return bytesOf(content);
}

} // namespace

DiffComments::DiffComments(CommentStore& store, DiffView& view, std::string work)
    : QObject(&view), m_store(store), m_view(view), m_work(std::move(work))
{
    view.addInsetSource([this](const DiffDocument& document) { return insetsFor(document); });
    connect(&view, &DiffView::commentRequested, this, &DiffComments::write);
    connect(&store, &CommentStore::changed, &view, &DiffView::refreshInsets);
    connect(&store, &CommentStore::aboutToSend, this, &DiffComments::saveDrafts);
}

std::vector<DiffView::Inset> DiffComments::insetsFor(const DiffDocument& document)
{
    const auto& comments = m_store.all();
    std::erase_if(m_cards, [&](const auto& entry) {
        const bool isGone = std::ranges::count(comments, entry.first, &api::Comment::id) == 0;
        if (isGone)
            entry.second->deleteLater();
        return isGone;
    });
    std::vector<DiffView::Inset> insets;
    for (const auto& comment : comments) {
        const int line =
            comment.work == m_work && comment.fate != api::LinesFate::Later ? lineFor(comment, document) : -1;
        if (line < 0)
            continue;
        auto*& card = m_cards[comment.id];
        if (!card)
            card = new CommentCard(m_store, CommentCard::Setting::Diff);
        card->setComment(comment);
        insets.push_back({line, card});
    }
    for (const auto& [editor, path, line] : m_drafts) {
        if (const auto [first, end] = document.linesOf(path); first < end)
            insets.push_back({document.locate(line, path), editor});
        else
            QMetaObject::invokeMethod(editor, &CommentEditor::save, Qt::QueuedConnection);
    }
    return insets;
}

void DiffComments::write()
{
    auto selected = m_view.selectedLines();
    if (selected.empty() || !m_view.isVisible())
        return;
    const DiffDocument& document = m_view.document();
    const DiffLine last = document.lines[selected.back()];
    std::erase_if(selected, [&](int index) { return document.lines[index].file != last.file; });
    const DiffLine& first = document.lines[selected.front()];
    const QString path = document.pathOf(last);
    const bool isOld = last.kind == DiffLine::Removed;
    const int firstLine = std::min(isOld ? first.oldNumber : first.newNumber, last.number());
    const api::CommentAdd params{.work = m_work,
                                 .path = bytesOf(path),
                                 .line = last.number(),
                                 .firstLine = firstLine,
                                 .removed = isOld,
                                 .content = api::Bytes{sideShown(document, path, isOld)}};
    saveDrafts();

    auto* editor = new CommentEditor(
        shown(placeOf(api::Comment{.path = params.path, .firstLine = firstLine, .line = params.line})) +
            (isOld ? tr(" (removed)") : QString()),
        {});
    connect(editor, &CommentEditor::cancelled, this, [this, editor] { close(editor); });
    connect(editor, &CommentEditor::saved, this, [this, editor, params](const QString& text) {
        if (text.isEmpty())
            return close(editor);
        auto whole = params;
        whole.text = bytesOf(text);
        m_store.add(whole, editor, [this, editor](const QString& problem) {
            if (problem.isEmpty())
                return close(editor);
            editor->showProblem(problem);
            emit failed(problem);
        });
    });
    m_drafts.push_back({editor, path, last});
    m_view.refreshInsets();
    m_view.showInset(*editor);
    editor->setFocus();
}

void DiffComments::saveDrafts()
{
    for (const auto& draft : std::vector(m_drafts))
        draft.editor->save();
}

void DiffComments::close(CommentEditor* editor)
{
    std::erase_if(m_drafts, [editor](const Draft& draft) { return draft.editor == editor; });
    m_view.refreshInsets();
    editor->disconnect(this);
    editor->deleteLater();
}

} // namespace paddock::ui
