#include "ui/review/file_delegate.h"

#include "ui/kit/painting.h"
#include "ui/kit/wording.h"
#include "ui/review/file_model.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QPainter>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;
using theme::space;

const FileModel& modelOf(const QModelIndex& index)
{
    return *static_cast<const FileModel*>(index.model());
}

int heightOfText(Font font)
{
    static const std::array heights{QFontMetrics(theme::font(Font::Body)).height(),
                                    QFontMetrics(theme::font(Font::Small)).height()};
    return heights[font == Font::Small ? 1 : 0];
}

QRect firstLineOf(const QRect& area, const FileModel::Row& row)
{
    const int above = row.kind == FileModel::Row::Section ? space(2) : 0;
    return {area.left() + space(4) + std::min(row.depth, 6) * space(3), area.top() + above,
            area.width() - space(7) - std::min(row.depth, 6) * space(3), heightOfText(Font::Body) + space(3)};
}

/// Draws at the right end of `line`, and takes that room from it.
void drawAtEnd(QPainter& painter, QRect& line, const QString& text, Font font, Color ink)
{
    drawText(painter, line, text, font, ink, Qt::AlignRight);
    line.setRight(line.right() - QFontMetrics(theme::font(font)).horizontalAdvance(text) - space(2));
}

QString filesIn(qint64 count)
{
    return counted(count, FileDelegate::tr("1 file"), FileDelegate::tr("%1 files"));
}

void drawFile(QPainter& painter, QRect line, const QModelIndex& index, const Change& change)
{
    const auto& row = modelOf(index).row(index.row());
    const ReviewState& review = modelOf(index).review();
    const Change* unexported = review.find(change.path);
    const bool viewed = unexported && review.isViewed(*unexported);
    if (!row.warning.isEmpty()) {
        QRect remark(line.left() + space(4), line.bottom() - space(1), line.width() - space(4),
                     heightOfText(Font::Small));

        drawSymbol(painter, {remark.left() - space(4) - 2, remark.top(), space(3), remark.height()},
                   Symbol::Warning, theme::color(Color::Bad));
        drawText(painter, remark, row.warning, Font::Small, Color::Muted);
    }
    if (change.ignored)
        drawAtEnd(painter, line, filesIn(change.files), Font::Small, Color::Muted);
    if (change.removed > 0)
        drawAtEnd(painter, line, QString("-%1").arg(change.removed), Font::Mono, Color::Bad);
    if (change.added > 0)
        drawAtEnd(painter, line, QString("+%1").arg(change.added), Font::Mono, Color::Good);
    // On the same line, so that rows do not move each time the agent saves.
    if (modelOf(index).isExported(change.path))
        drawAtEnd(painter, line, FileDelegate::tr("exported"), Font::Small, Color::Muted);
    else if (unexported && review.changedSinceSeen(*unexported))
        drawAtEnd(painter, line, FileDelegate::tr("changed"), Font::Small, Color::Accent);
    else if (viewed)
        drawAtEnd(painter, line, FileDelegate::tr("viewed"), Font::Small, Color::Muted);
    const Color ink = change.status == api::ChangeStatus::Added     ? Color::Good
                      : change.status == api::ChangeStatus::Deleted ? Color::Bad
                                                                    : Color::Muted;
    drawText(painter, line, change.letter(), Font::Mono, ink);
    drawText(painter, line.adjusted(space(4), 0, 0, 0), index.data().toString(), Font::Mono,
             viewed || change.ignored ? Color::Muted : Color::Text, Qt::AlignLeft, Qt::ElideMiddle);
}

} // namespace

QRect FileDelegate::boxRect(const QRect& area, const QModelIndex& index)
{
    const QRect line = firstLineOf(area, modelOf(index).row(index.row()));
    return {line.left(), line.center().y() - space(2) + 1, space(4), space(4)};
}

void FileDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const
{
    const FileModel& model = modelOf(index);
    const auto& row = model.row(index.row());
    QRect line = firstLineOf(option.rect, row);
    if (option.state & QStyle::State_Selected) {
        const bool ring =
            (option.state & QStyle::State_HasFocus) && (option.state & QStyle::State_KeyboardFocusChange);
        drawBox(*painter,
                QRect(QPoint(space(2), line.top()), option.rect.bottomRight() - QPoint(space(1), 0)),
                theme::color(Color::Selection), theme::color(ring ? Color::Accent : Color::Selection));
    }
    if (const QVariant choice = index.data(Qt::CheckStateRole); choice.isValid()) {
        constexpr std::array states{QStyle::State_Off, QStyle::State_NoChange, QStyle::State_On};
        QStyleOption box;
        box.rect = boxRect(option.rect, index);
        box.state = QStyle::State_Enabled | states.at(choice.toInt());
        QApplication::style()->drawPrimitive(QStyle::PE_IndicatorCheckBox, &box, painter);
    }
    if (!row.paths.isEmpty())
        line.setLeft(line.left() + space(6));

    if (row.kind == FileModel::Row::Section) {
        drawText(*painter, line, index.data().toString(), Font::Caption, Color::Muted);
    } else if (row.kind == FileModel::Row::Note) {
        painter->setFont(theme::font(Font::Small));
        painter->setPen(theme::color(Color::Muted));
        painter->drawText(option.rect.adjusted(space(4), 0, -space(3), 0), Qt::TextWordWrap, row.label);
    } else if (row.kind == FileModel::Row::Folder) {
        drawAtEnd(*painter, line, filesIn(row.paths.size()), Font::Small, Color::Muted);
        drawSymbol(*painter, {line.left(), line.top(), space(2), line.height()},
                   model.isFolded(row) ? Symbol::Right : Symbol::Down, theme::color(Color::Muted));
        drawText(*painter, line.adjusted(space(4), 0, 0, 0), index.data().toString(), Font::Mono,
                 Color::Muted, Qt::AlignLeft, Qt::ElideMiddle);
    } else if (const Change* change = model.changes().find(row.key)) {
        drawFile(*painter, line, index, *change);
    }
}

QSize FileDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const
{
    const auto& row = modelOf(index).row(index.row());
    if (row.kind == FileModel::Row::Note) {
        const QRect room(0, 0, static_cast<QAbstractItemView*>(parent())->viewport()->width() - space(7), 0);
        return {
            0,
            QFontMetrics(theme::font(Font::Small)).boundingRect(room, Qt::TextWordWrap, row.label).height() +
                space(2)};
    }
    return {0, firstLineOf({}, row).bottom() + 1 + (row.warning.isEmpty() ? 0 : heightOfText(Font::Small))};
}

} // namespace paddock::ui
