#include "ui/launch/welcome_page.h"

#include "ui/common/notice.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"
#include "ui/launch/launcher.h"

#include <QDir>
#include <QPushButton>

namespace paddock::ui {

WelcomePage::WelcomePage(Launcher& launcher, QWidget* parent) : StartPage(parent)
{
    m_title->setText(tr("Let an agent work, and keep the last word"));
    m_text->setText(tr("Paddock runs a coding agent on a copy of your project. You see what it runs and "
                       "contacts, answer when it asks for more, and export only the changes you want."));
    m_footnote->setText(tr("Try it runs a short script, not an AI agent, on a sample project in a real "
                           "sandbox. It needs no account, key or internet."));
    connect(addButton(tr("Open a project")), &QPushButton::clicked, this, &WelcomePage::openProjectWanted);

    auto* demo = addButton(tr("Try it"));
    connect(demo, &QPushButton::clicked, this, [this, demo, &launcher] {
        demo->setEnabled(false);
        m_notice->inform(tr("Making the sample project…"));
        launcher.start("demo.create", QDir::homePath(), {}, this, [this, demo](const Api::Reply& reply) {
            demo->setEnabled(true);
            reply ? m_notice->hide() : m_notice->complain(sentence(reply.error()));
        });
    });
}

} // namespace paddock::ui
