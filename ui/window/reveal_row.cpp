#include "ui/window/reveal_row.h"

#include "core/api/types/inbound.h"
#include "ui/client/api.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/wording.h"

#include <QApplication>
#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QTimer>
#include <span>

namespace paddock::ui {
namespace {

constexpr std::size_t mostRevealLinks = 4;
constexpr int widestRevealedName = 150;

} // namespace

RevealRow::RevealRow(Api& api, QWidget* parent) : QWidget(parent), m_api(api), m_layout(new QHBoxLayout(this))
{
    m_layout->setContentsMargins(theme::space(2), 0, theme::space(2), 0);
    m_layout->setSpacing(theme::space(1));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void RevealRow::setSandbox(const api::Sandbox& sandbox)
{
    std::vector<std::string> paths;
    std::ranges::transform(sandbox.hidden, std::back_inserter(paths), &api::HiddenFile::path);
    m_sandbox = sandbox.name;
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
    for (const auto& path : std::span(paths).first(std::min(paths.size(), mostRevealLinks))) {
        auto* link = addLink(
            tr("Reveal %1").arg(fontMetrics().elidedText(shown(path), Qt::ElideLeft, widestRevealedName)));
        link->setToolTip(plainToolTip(
            tr("Let this sandbox, and every later one of the project, read all of %1").arg(shown(path))));
        connect(link, &QPushButton::clicked, this, [this, path] { reveal(path); });
    }
    if (paths.size() > mostRevealLinks) {
        auto* more = addLink(tr("Reveal another…"));
        auto* menu = new QMenu(more);
        for (const auto& path : std::span(paths).subspan(mostRevealLinks))
            menu->addAction(shown(path).replace('&', "&&"), this, [this, path] { reveal(path); });
        connect(more, &QPushButton::clicked, menu,
                [=] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    }
    m_layout->addStretch();
}

void RevealRow::reveal(const std::string& path)
{
    // The next file's link moves under the pointer, and the second half of a double click must not reach it.
    setEnabled(false);
    m_api.call(api::PolicyReveal{m_sandbox, {path}}, this, [this](const Result<api::Empty>& reply) {
        QTimer::singleShot(QApplication::doubleClickInterval(), this, [this] { setEnabled(true); });
        emit finished(reply ? QString() : sentence(reply.error()));
    });
}

} // namespace paddock::ui
