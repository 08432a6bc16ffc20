#include "ui/turns/entry_list.h"

#include "ui/kit/paragraph.h"
#include "ui/turns/entry_card.h"
#include "ui/turns/entry_row.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QScrollBar>
#include <algorithm>

namespace paddock::ui {

EntryList::EntryList(QWidget* parent)
    : ScrollColumn(parent), m_introduction(new QWidget), m_title(new Paragraph({}, theme::Font::Strong)),
      m_detail(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_unseen(new QWidget),
      m_card(new EntryCard)
{
    setAccessibleName(tr("Turns and snapshots"));
    setFocusPolicy(Qt::StrongFocus);
    widget()->setFocusProxy(this);
    // A bar that came and went would change where lines wrap.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    rows().setContentsMargins(theme::space(4), theme::space(3), theme::space(1), theme::space(3));
    rows().setSpacing(theme::space(1) + 2);

    auto* introduction = new QVBoxLayout(m_introduction);
    introduction->setContentsMargins(theme::space(4), theme::space(2), theme::space(4), theme::space(3));
    introduction->setSpacing(theme::space(1));
    introduction->addWidget(m_title);
    introduction->addWidget(m_detail);
    auto* unseen = new QHBoxLayout(m_unseen);
    unseen->setContentsMargins({});
    unseen->addWidget(makeRule(Qt::Horizontal), 1);
    unseen->addWidget(new Label(tr("since you last looked"), theme::Font::Small, theme::Color::Muted));
    unseen->addWidget(makeRule(Qt::Horizontal), 1);
    for (auto* part : std::initializer_list<QWidget*>{m_introduction, m_unseen, m_card}) {
        rows().addWidget(part);
        part->hide();
    }

    m_card->installEventFilter(this);
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this, &EntryList::revealCard);
    connect(verticalScrollBar(), &QScrollBar::actionTriggered, this, [this] { m_holdsCard = false; });
}

QSize EntryList::minimumSizeHint() const
{
    const int content = widget()->minimumSizeHint().width() + verticalScrollBar()->sizeHint().width();
    return {std::max(content, 25 * fontMetrics().height()), 0};
}

void EntryList::setIntroduction(const QString& title, const QString& detail)
{
    m_title->setText(title);
    m_detail->setText(detail);
    m_introduction->setVisible(!title.isEmpty());
}

void EntryList::setContent(const Content& content)
{
    const auto& entries = content.entries;
    rows().removeWidget(m_unseen);
    rows().removeWidget(m_card);
    for (; m_entryRows.size() > entries.size(); m_entryRows.pop_back()) {
        rows().removeWidget(m_entryRows.back());
        m_entryRows.back()->hide();
        m_entryRows.back()->deleteLater();
    }
    // Showing a widget lays out the whole column, which is done once at the end.
    widget()->layout()->setEnabled(false);
    m_keys.clear();
    for (const auto& entry : entries) {
        const qsizetype at = m_keys.size();
        m_keys << entry.key;
        if (at == std::ssize(m_entryRows)) {
            m_entryRows.push_back(new EntryRow);
            rows().addWidget(m_entryRows.back());
            connect(m_entryRows.back(), &QAbstractButton::clicked, this,
                    [this, at] { emit chosen(m_keys.value(at)); });
        }
        m_entryRows[at]->setEntry(entry);
        m_entryRows[at]->setVisible(entry.key != content.open);
    }
    const auto open = static_cast<int>(m_keys.indexOf(content.open));
    if (open >= 0) {
        m_holdsCard = m_holdsCard || content.open != m_card->entry().key;
        m_card->setEntry(entries[open], content.hasAgent);
    }
    place(m_unseen, static_cast<int>(m_keys.indexOf(content.firstUnseen)));
    place(m_card, open);
    widget()->layout()->setEnabled(true);
    widget()->layout()->invalidate();
}

void EntryList::place(QWidget* widget, int before)
{
    rows().insertWidget(before < 0 ? -1 : rows().indexOf(m_entryRows[before]), widget);
    widget->setVisible(before >= 0);
}

void EntryList::revealCard()
{
    if (!m_holdsCard)
        return;
    // With a line of what is above and below, if there is room.
    const int margin = entryHeadHeight() + theme::space(6);
    auto* bar = verticalScrollBar();
    const int lowest = m_card->geometry().bottom() + margin - viewport()->height();
    bar->setValue(std::min(std::max(bar->value(), lowest), m_card->y() - margin));
}

bool EntryList::eventFilter(QObject* watched, QEvent* event)
{
    if ((event->type() == QEvent::Move || event->type() == QEvent::Resize) &&
        qobject_cast<EntryCard*>(watched))
        revealCard();
    return ScrollColumn::eventFilter(watched, event);
}

void EntryList::keyPressEvent(QKeyEvent* event)
{
    const qsizetype open = m_keys.indexOf(m_card->entry().key);
    const qsizetype wanted = event->key() == Qt::Key_Up     ? open - 1
                             : event->key() == Qt::Key_Down ? open + 1
                             : event->key() == Qt::Key_Home ? 0
                             : event->key() == Qt::Key_End  ? m_keys.size() - 1
                                                            : -1;
    if (wanted >= 0 && wanted < m_keys.size())
        emit chosen(m_keys[wanted]);
    else
        ScrollColumn::keyPressEvent(event);
}

} // namespace paddock::ui
