#include "ui/window/destination_link.h"

#include "core/api/types/destination.h"
#include "ui/client/api.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"

#include <QMenu>

namespace paddock::ui {

DestinationLink::DestinationLink(Api& api, QWidget* parent) : QPushButton(parent), m_api(api)
{
    theme::makeLink(this);
    setFocusPolicy(Qt::TabFocus);
    connect(this, &QPushButton::clicked, this, &DestinationLink::openMenu);
}

void DestinationLink::setSandbox(const api::Sandbox& sandbox)
{
    m_sandbox = sandbox.name;
    const QString place = sandbox.destination.empty() ? tr("your checkout") : shown(sandbox.destination);
    setText(tr("Goes to %1")
                .arg(fontMetrics().elidedText(place, Qt::ElideMiddle, theme::space(40)).replace('&', "&&")));
    setAccessibleName(tr("Destination: %1").arg(place));
}

void DestinationLink::openMenu()
{
    m_api.call(api::ReviewDestination{.sandbox = m_sandbox}, this,
               [this, name = m_sandbox](const Result<api::ReviewDestination::Reply>& reply) {
                   if (!reply)
                       emit failed(sentence(reply.error()));
                   else if (name == m_sandbox)
                       showChoices(reply->destination, reply->branch);
               });
}

void DestinationLink::showChoices(const std::string& destination, const std::string& branch)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setAccessibleName(tr("Destinations"));
    const auto add = [&](const QString& text, const std::string& choice) {
        auto* action = menu->addAction(text, this, [this, name = m_sandbox, choice] {
            m_api.call(api::ReviewDestination{.sandbox = name, .branch = choice}, this,
                       [this](const Result<api::ReviewDestination::Reply>& reply) {
                           if (!reply)
                               emit failed(sentence(reply.error()));
                       });
        });
        action->setCheckable(true);
        action->setChecked(choice == destination);
    };
    add(tr("Your checkout"), {});
    if (branch.empty())
        menu->addAction(tr("A branch, once you export to one"))->setEnabled(false);
    else
        add(tr("The branch %1").arg(shown(branch).replace('&', "&&")), branch);
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

} // namespace paddock::ui
