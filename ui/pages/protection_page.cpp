#include "ui/pages/protection_page.h"

#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

namespace paddock::ui {

using theme::Color;
using theme::Font;
using theme::space;

ProtectionPage::ProtectionPage(Api& api, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_launcher(launcher), m_verdict(new Badge), m_run(new QPushButton(tr("Check again"))),
      m_machine(new Paragraph({}, Font::Body, Color::Muted)), m_error(new Notice), m_checks(new ScrollColumn)
{
    auto* title = new QHBoxLayout;
    title->setSpacing(space(2));
    title->addWidget(new Label(tr("Protection"), Font::Title));
    title->addWidget(m_verdict);
    title->addStretch();
    title->addWidget(m_run);
    auto* header = new QVBoxLayout;
    header->setContentsMargins(space(5), space(4), space(5), space(3));
    header->setSpacing(space(1));
    header->addLayout(title);
    header->addWidget(m_machine);
    header->addWidget(m_error);

    m_checks->setAccessibleName(tr("Checks"));
    m_checks->rows().setContentsMargins(space(5), 0, space(5), space(5));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_checks, 1);
    setFocusProxy(m_checks);

    setMachine({});
    connect(m_run, &QPushButton::clicked, this, &ProtectionPage::run);
    api.on<api::DoctorCheck>(this, [this](const api::DoctorCheck& progress) { takeProgress(progress); });
}

void ProtectionPage::setMachine(const api::MachineStatus& machine)
{
    QStringList words;
    if (!machine.summary.empty())
        words << sentence(machine.summary);
    if (machine.ok)
        words << (machine.privilege == api::Privilege::Service
                      ? tr("Sandboxes are set up by Paddock's system service.")
                      : tr("Sandboxes are set up without any privilege."));
    words << tr(
        "Each check tries something in a real sandbox, and again outside to show that the attempt can work.");
    m_machine->setText(words.join(' '));
}

void ProtectionPage::showEvent(QShowEvent*)
{
    if (!m_hasResult && m_run->isEnabled())
        run();
}

void ProtectionPage::run()
{
    m_run->setEnabled(false);
    m_error->hide();
    m_verdict->set(tr("checking…"), Color::Text, Color::Selection, Symbol::Ring);
    m_verdict->show();
    showResult({});
    auto* waiting = new Placeholder;
    waiting->showLoading(tr("Starting a sandbox to check…"));
    m_checks->rows().addWidget(waiting);
    m_launcher.call(bytesOf(QDir::homePath()), api::DoctorRun{}, this,
                    [this](const Result<api::DoctorRun::Reply>& reply) {
                        m_run->setEnabled(true);
                        m_hasResult = reply.has_value();
                        m_verdict->setVisible(m_hasResult);
                        if (!reply) {
                            showResult({});
                            return m_error->complain(sentence(reply.error()));
                        }
                        const auto& checks = reply->checks;
                        const auto failed = std::ranges::count(checks, false, &api::Finding::ok);
                        if (failed == 0)
                            m_verdict->set(tr("all %1 checks pass").arg(checks.size()), Color::Good,
                                           Color::Selection, Symbol::Tick);
                        else
                            m_verdict->set(tr("%1 of %2 checks failed").arg(failed).arg(checks.size()),
                                           Color::Bad, Color::BadFill, Symbol::Cross);
                        showResult(checks);
                    });
}

void ProtectionPage::takeProgress(const api::DoctorCheck& progress)
{
    if (m_run->isEnabled())
        return;
    m_verdict->set(tr("checking, %1 of %2").arg(progress.done).arg(progress.total), Color::Text,
                   Color::Selection, Symbol::Ring);
    if (m_lastHeading.isEmpty())
        showResult({});
    addCheck(progress.check, shown(progress.check.group));
}

void ProtectionPage::showResult(const std::vector<api::Finding>& checks)
{
    clearLayout(m_checks->rows());
    m_lastHeading.clear();
    for (const auto& check : checks)
        if (!check.ok)
            addCheck(check, tr("Needs attention"));
    for (const auto& check : checks)
        if (check.ok)
            addCheck(check, shown(check.group));
}

void ProtectionPage::addCheck(const api::Finding& check, const QString& heading)
{
    auto& rows = m_checks->rows();
    if (std::exchange(m_lastHeading, heading) != heading) {
        rows.addSpacing(space(4));
        rows.addWidget(new Label(heading, Font::Caption, Color::Muted));
    }
    const bool ok = check.ok;
    auto* title = new Paragraph(shown(check.title), ok ? Font::Body : Font::Strong);
    title->setAccessibleName((ok ? tr("Passed: %1") : tr("Failed: %1")).arg(title->text()));
    auto* row = new QGridLayout;
    row->setVerticalSpacing(0);
    row->addWidget(new Mark(ok ? Symbol::Tick : Symbol::Cross, ok ? Color::Good : Color::Bad), 0, 0,
                   Qt::AlignTop);
    row->addWidget(title, 0, 1);
    row->addWidget(new Paragraph(shown(check.detail), Font::Small, ok ? Color::Muted : Color::Bad), 1, 1);
    if (!ok)
        row->addWidget(new Paragraph(tr("To fix it: %1").arg(shown(check.fix))), 2, 1);
    rows.addLayout(row);
}

} // namespace paddock::ui
