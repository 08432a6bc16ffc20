#include "ui/turns/entry_diff.h"

#include "ui/kit/label.h"
#include "ui/kit/wording.h"
#include "ui/review/comment_store.h"
#include "ui/review/diff_comments.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QHideEvent>

namespace paddock::ui {

EntryDiff::EntryDiff(Api& api, QWidget* parent)
    : ComparisonPane(api, parent), m_comments(new CommentStore(api, this)),
      m_inDiff(new DiffComments(*m_comments, diff())), m_title(new Label({}, theme::Font::Strong)),
      m_choice(new QWidget), m_from(new QComboBox), m_to(new QComboBox)
{
    m_title->setElide(Qt::ElideRight);
    auto* points = new QHBoxLayout(m_choice);
    points->setContentsMargins({});
    points->addWidget(m_from, 1);
    points->addWidget(new Label(tr("to"), theme::Font::Body, theme::Color::Muted));
    points->addWidget(m_to, 1);
    m_from->setAccessibleName(tr("Compare from"));
    m_to->setAccessibleName(tr("Compare to"));
    for (auto* box : {m_from, m_to}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(1);
        connect(box, &QComboBox::activated, this, [this, box] {
            (box == m_from ? m_wanted.from : m_wanted.to) = bytesOf(box->currentData().toString());
            compareIfChanged();
        });
    }
    heading().addWidget(m_title, 1);
    heading().addWidget(m_choice, 1);
    m_choice->hide();
}

void EntryDiff::follow(const api::Sandbox& sandbox, const Entry& open, const std::vector<Entry>& entries,
                       const std::vector<api::Sandbox>& others)
{
    const bool isTurn = open.kind == Entry::Kind::Turn;
    const bool isNew = std::exchange(m_open, open.key) != open.key || m_wanted.sandbox != sandbox.name;
    if (isNew)
        m_inDiff->saveDrafts();
    const std::string point = bytesOf(open.key);
    if (isTurn)
        m_wanted = {sandbox.name, open.turn.from, open.turn.to};
    else if (isNew && open.kind == Entry::Kind::OtherSandbox)
        m_wanted = {sandbox.name, "now", point};
    else if (isNew)
        m_wanted = {sandbox.name, open.kind == Entry::Kind::Now ? "start" : point, "now"};
    if (isNew && open.kind == Entry::Kind::OtherSandbox)
        setSideBySide(true);

    m_title->setVisible(isTurn);
    m_choice->setVisible(!isTurn);
    m_title->setText((open.turn.state == api::TurnState::Working ? tr("What turn %1 has changed so far")
                                                                 : tr("What turn %1 changed"))
                         .arg(open.turn.number));
    m_revisions.clear();
    for (const auto& other : others)
        m_revisions[other.name == sandbox.name ? "now" : wireOf(other.name) + ":now"] =
            QString("%1 %2").arg(api::nameOf(other.state)).arg(other.revision);
    if (!isTurn)
        fillPoints(entries, others);
    const bool takesComments = isTurn && !open.turn.to.empty();
    m_comments->load(takesComments ? sandbox.name : "", open.turn.to);
    diff().setControls({.comment = takesComments});
    compareIfChanged();
}

/// Comments are sent from another tab.
void EntryDiff::hideEvent(QHideEvent* event)
{
    if (!event->spontaneous())
        m_inDiff->saveDrafts();
}

void EntryDiff::fillPoints(const std::vector<Entry>& entries, const std::vector<api::Sandbox>& others)
{
    QList<std::pair<QString, QString>> points;
    for (const auto& entry : entries)
        if (entry.kind == Entry::Kind::Turn && !entry.turn.to.empty() && entry.turn.to != "now")
            points.append({tr("After turn %1").arg(entry.name), wireOf(entry.turn.to)});
        else if (entry.kind != Entry::Kind::Turn && entry.kind != Entry::Kind::OtherSandbox)
            points.append({entry.name, entry.key});
    for (const auto& other : others)
        if (other.name != m_wanted.sandbox && other.state != api::SandboxState::Starting)
            points.append({tr("Sandbox %1").arg(shown(other.name)), wireOf(other.name) + ":now"});
    const auto fill = [&](QComboBox& box, std::string& point, const char* otherwise) {
        if (box.view()->isVisible())
            return;
        box.clear();
        for (const auto& [title, each] : std::as_const(points))
            box.addItem(title, each);
        if (box.findData(wireOf(point)) < 0)
            point = otherwise;
        box.setCurrentIndex(box.findData(wireOf(point)));
    };
    fill(*m_from, m_wanted.from, "start");
    fill(*m_to, m_wanted.to, "now");
}

void EntryDiff::compareIfChanged()
{
    const QString from = wireOf(m_wanted.from);
    const QString to = wireOf(m_wanted.to);
    const QString state = QStringList{wireOf(m_wanted.sandbox), m_open, from,
                                      m_revisions.value(from),  to,     m_revisions.value(to)}
                              .join('\n');
    if (std::exchange(m_compared, state) == state)
        return;
    if (from.isEmpty() || to.isEmpty())
        showNothing(tr("This turn's diff is not kept"), tr("A checkpoint at one of its ends is missing."));
    else
        compare(m_wanted);
}

} // namespace paddock::ui
