#pragma once

#include "ui/kit/scroll_column.h"

#include <cstdint>
#include <map>

namespace paddock::ui {

class CommentCard;
class CommentStore;
class Label;

/// All comments, the oldest first, including those on files that have no change left.
class CommentList : public ScrollColumn {
    Q_OBJECT
public:
    explicit CommentList(CommentStore& store, QWidget* parent = nullptr);

    /// It takes the room that there is.
    bool hasHeightForWidth() const override { return false; }

signals:
    void placeChosen(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    CommentStore& m_store;
    Label* m_none;
    std::map<std::int64_t, CommentCard*> m_cards;
};

} // namespace paddock::ui
