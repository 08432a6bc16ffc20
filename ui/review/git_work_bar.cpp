#include "ui/review/git_work_bar.h"

#include "ui/kit/label.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/wording.h"
#include "ui/review/review_state.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

namespace paddock::ui {

GitWorkBar::GitWorkBar(ReviewState& review, QWidget* parent)
    : QWidget(parent), m_review(review), m_choice(new QComboBox),
      m_remark(new Label({}, theme::Font::Body, theme::Color::Muted)), m_discard(new QPushButton)
{
    m_choice->setAccessibleName(tr("Work to review"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_choice->setMaximumWidth(26 * fontMetrics().height());
    m_remark->setElide(Qt::ElideRight);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(theme::space(3), theme::space(2), theme::space(3), theme::space(2));
    row->setSpacing(theme::space(2));
    row->addWidget(new Label(tr("Review")));
    row->addWidget(m_choice);
    row->addWidget(m_remark, 1);
    row->addWidget(m_discard);
    m_discard->setToolTip(tr("It stays in the sandbox, but no longer counts as unexported work"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(row);
    layout->addWidget(makeRule(Qt::Horizontal));
    present({});

    connect(m_choice, &QComboBox::activated, this, [this] {
        const QString id = m_choice->currentData().toString();
        m_choice->setCurrentIndex(m_choice->findData(m_review.work()));
        emit chosen(id);
    });
    connect(m_discard, &QPushButton::clicked, this, [this] {
        m_review.call(api::ReviewDiscardWork{.undo = !m_isWork}, this,
                      [this](const Result<api::Empty>& reply) {
                          if (!reply)
                              return m_remark->setText(sentence(reply.error()));
                          m_discarded = m_isWork;
                          stop();
                          watch();
                      });
    });
    // An edit of a worktree or a new commit raises no revision.
    m_again.setSingleShot(true);
    m_again.setInterval(std::chrono::seconds(5));
    connect(&m_again, &QTimer::timeout, this, &GitWorkBar::watch);
}

void GitWorkBar::watch()
{
    // Git is not asked at every change that a running agent makes.
    if (m_again.isActive() && m_review.sandbox().state == api::SandboxState::Running)
        return;
    m_askAgain = std::exchange(m_asking, true);
    if (m_askAgain)
        return;
    m_review.call(api::ReviewWork{}, this, [this](const Result<api::ReviewWork::Reply>& reply) {
        m_asking = false;
        if (reply && *reply != m_pieces)
            present(*reply);
        if (!parentWidget()->isVisible())
            return;
        if (m_review.sandbox().state == api::SandboxState::Running)
            m_again.start();
        else if (m_askAgain)
            watch();
    });
}

void GitWorkBar::present(const std::vector<api::GitWork>& pieces)
{
    m_pieces = pieces;
    m_choice->clear();
    m_choice->addItem(tr("The sandbox's files"), QString(""));
    qint64 others = 0;
    for (const auto& piece : pieces) {
        const QString id = wireOf(piece.id);
        const bool isShown = id == m_review.work();
        if (isShown && std::exchange(m_version, piece.version) != piece.version)
            m_review.reload();
        if (isShown)
            m_isWork = piece.unexported;
        if (!isShown && !piece.unexported)
            continue;
        others += isShown ? 0 : 1;
        QString title = shown(piece.title);
        m_choice->addItem(title.replace(0, 1, title.left(1).toUpper()), id);
    }
    if (m_choice->findData(m_review.work()) < 0)
        m_choice->addItem(tr("Work that git no longer has"), m_review.work());
    m_choice->setCurrentIndex(m_choice->findData(m_review.work()));
    m_remark->setText(others == 0 ? QString()
                                  : counted(others, tr("1 other place has work that was not exported"),
                                            tr("%1 other places have work that was not exported")));
    m_discard->setText(m_isWork ? tr("Not needed") : tr("Needed after all"));
    m_discard->setVisible(m_isWork || m_discarded);
    setVisible(m_choice->count() > 1);
}

} // namespace paddock::ui
