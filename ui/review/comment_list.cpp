#include "ui/review/comment_list.h"

#include "ui/kit/label.h"
#include "ui/review/comment_card.h"
#include "ui/review/comment_store.h"

#include <QBoxLayout>
#include <algorithm>

namespace paddock::ui {

CommentList::CommentList(CommentStore& store, QWidget* parent)
    : ScrollColumn(parent), m_store(store),
      m_none(new Label(tr("There are no comments."), theme::Font::Body, theme::Color::Muted))
{
    setAccessibleName(tr("All comments"));
    rows().setContentsMargins(theme::space(4), theme::space(3), theme::space(4), theme::space(3));
    rows().addWidget(m_none);
    connect(&store, &CommentStore::changed, this, &CommentList::refresh);
}

void CommentList::showEvent(QShowEvent* event)
{
    refresh();
    ScrollColumn::showEvent(event);
}

void CommentList::refresh()
{
    if (!isVisible())
        return;
    const auto& comments = m_store.all();
    std::erase_if(m_cards, [&](const auto& entry) {
        const bool isGone = std::ranges::count(comments, entry.first, &api::Comment::id) == 0;
        if (isGone)
            entry.second->deleteLater();
        return isGone;
    });
    for (const auto& comment : comments) {
        auto*& card = m_cards[comment.id];
        if (!card) {
            card = new CommentCard(m_store, CommentCard::Setting::List);
            connect(card, &CommentCard::placeChosen, this, &CommentList::placeChosen);
            rows().addWidget(card);
        }
        card->setComment(comment);
    }
    m_none->setVisible(comments.empty());
}

} // namespace paddock::ui
