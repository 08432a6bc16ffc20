#include "ui/window/reveal_row.h"

#include "ui/client/api.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/wording.h"

#include <QApplication>
#include <QBoxLayout>
#include <QJsonArray>
#include <QMenu>
#include <QPushButton>
#include <QTimer>

namespace paddock::ui {
namespace {

constexpr qsizetype mostRevealLinks = 4;
constexpr int widestRevealedName = 150;

} // namespace

RevealRow::RevealRow(Api& api, QWidget* parent) : QWidget(parent), m_api(api), m_layout(new QHBoxLayout(this))
{
    m_layout->setContentsMargins(theme::space(2), 0, theme::space(2), 0);
    m_layout->setSpacing(theme::space(1));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void RevealRow::setSandbox(const QJsonObject& sandbox)
{
    QStringList paths;
    for (const auto file : sandbox["hidden"].toArray())
        paths << file[u"path"].toString();
    m_sandbox = sandbox["name"].toString();
    if (paths == m_paths)
        return;
    m_paths = paths;

    clearLayout(*m_layout);
    const auto addLink = [this](QString words) {
        auto* link = new QPushButton(words.replace('&', "&&"));
        theme::makeLink(link);
        link->setAutoDefault(false);
        link->setFocusPolicy(Qt::TabFocus);
        m_layout->addWidget(link);
        return link;
    };
    for (const auto& path : paths.mid(0, mostRevealLinks)) {
        auto* link = addLink(
            tr("Reveal %1").arg(fontMetrics().elidedText(shown(path), Qt::ElideLeft, widestRevealedName)));
        link->setToolTip(plainToolTip(
            tr("Let this sandbox, and every later one of the project, read all of %1").arg(shown(path))));
        connect(link, &QPushButton::clicked, this, [this, path] { reveal(path); });
    }
    if (paths.size() > mostRevealLinks) {
        auto* more = addLink(tr("Reveal another…"));
        auto* menu = new QMenu(more);
        for (const auto& path : paths.mid(mostRevealLinks))
            menu->addAction(shown(path).replace('&', "&&"), this, [this, path] { reveal(path); });
        connect(more, &QPushButton::clicked, menu,
                [=] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    }
    m_layout->addStretch();
}

void RevealRow::reveal(const QString& path)
{
    // The next file's link moves under the pointer, and the second half of a double click must not reach it.
    setEnabled(false);
    m_api.call("policy.reveal", {{"sandbox", m_sandbox}, {"files", QJsonArray{path}}}, this,
               [this](const Api::Reply& reply) {
                   QTimer::singleShot(QApplication::doubleClickInterval(), this,
                                      [this] { setEnabled(true); });
                   emit finished(reply ? QString() : sentence(reply.error()));
               });
}

} // namespace paddock::ui
