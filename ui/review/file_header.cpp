#include "ui/review/file_header.h"

#include "ui/kit/label.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>

namespace paddock::ui {

FileHeader::FileHeader(const ReviewState& review, QMenu* layoutMenu, QMenu* moreMenu, QWidget* parent)
    : QWidget(parent), m_review(review), m_path(new Label({}, theme::Font::Mono)),
      m_particulars(new Label({}, theme::Font::Small, theme::Color::Muted)),
      m_warnings(new Label({}, theme::Font::Small, theme::Color::Bad)),
      m_activity(new QPushButton(tr("Show in Activity"))), m_layout(new QPushButton),
      m_viewed(new QCheckBox(tr("Viewed")))
{
    m_path->setElide(Qt::ElideMiddle);
    m_particulars->setElide(Qt::ElideRight);
    m_warnings->setWordWrap(true);
    m_layout->setMenu(layoutMenu);
    auto* more = new QPushButton(tr("More"));
    more->setMenu(moreMenu);
    connect(m_viewed, &QCheckBox::clicked, this, &FileHeader::viewedClicked);

    theme::makeLink(m_activity);
    m_activity->setFont(theme::font(theme::Font::Small));
    // The diff beneath must not move when the origin arrives.
    m_particulars->setMinimumHeight(m_activity->sizeHint().height());
    connect(m_activity, &QPushButton::clicked, this, [this] {
        if (!m_origin.commands.empty())
            emit activityRequested(static_cast<qint64>(m_origin.commands.front().seq));
    });

    auto* second = new QHBoxLayout;
    second->addWidget(m_particulars, 1);
    second->addWidget(m_activity);
    auto* top = new QHBoxLayout;
    top->setSpacing(theme::space(2));
    top->addWidget(m_path, 1);
    top->addWidget(m_viewed);
    top->addWidget(m_layout);
    top->addWidget(more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(4), theme::space(2), theme::space(3), theme::space(1));
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addLayout(second);
    layout->addWidget(m_warnings);
}

void FileHeader::showChange(const Change& change)
{
    m_path->setText(shown(bytesOf(change.path)));
    const Change* unexported = m_review.find(change.path);
    const QString version = unexported ? unexported->version : QString();
    if (change.path != m_change.path || version != m_change.version)
        askOrigin(change.path);
    m_change = change;
    m_change.version = version;
    showParticulars();
    QStringList warnings = change.flags;
    if (change.conflict)
        warnings.prepend(
            m_review.extras().destination.empty()
                ? tr("Your own edit conflicts with this one. Export shows both and lets you choose.")
                : tr("The branch has other lines here. Export shows both and lets you choose."));
    m_warnings->setText(QStringLiteral("⚠ ") + warnings.join(QStringLiteral("\n⚠ ")));
    m_warnings->setVisible(!warnings.isEmpty() && !m_isOnePage);
    m_viewed->setVisible(unexported && !m_isOnePage);
    m_viewed->setChecked(unexported && m_review.isViewed(*unexported));
}

void FileHeader::askOrigin(const QString& path)
{
    m_origin = {};
    m_asking = std::make_unique<QObject>();
    if (!m_review.work().isEmpty())
        return;
    // Files that the user only passes over are not asked about.
    QTimer::singleShot(80, m_asking.get(), [this, path] {
        m_review.call(api::ReviewOrigin{.path = bytesOf(path)}, m_asking.get(),
                      [this](const Result<api::ReviewOrigin::Reply>& reply) {
                          m_origin = reply.value_or(api::ReviewOrigin::Reply{});
                          showParticulars();
                      });
    });
}

void FileHeader::showParticulars()
{
    QStringList parts{m_change.particulars(), shown(m_origin.summary)};
    parts.removeAll(QString());
    m_particulars->setText(parts.join(QStringLiteral(" · ")));
    m_activity->setVisible(!m_origin.commands.empty());
}

void FileHeader::resizeEvent(QResizeEvent*)
{
    // Too narrow for two sides, and the file's name needs the room.
    m_layout->setVisible(width() > 24 * fontMetrics().height());
}

void FileHeader::setLayoutName(const QString& name)
{
    m_layout->setText(name);
}

} // namespace paddock::ui
