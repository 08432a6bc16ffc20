#include "ui/pages/secrets_page.h"

#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/pages/keyring_dialogs.h"
#include "ui/pages/secret_model.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>
#include <algorithm>

namespace paddock::ui {

SecretsPage::SecretsPage(Api& api, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_model(new SecretModel(this)), m_table(new Table(m_model, tr("Secrets"))),
      m_placeholder(new Placeholder), m_stack(new QStackedWidget), m_story(new Paragraph),
      m_problems(new Notice), m_inMemory(new Notice), m_add(new QPushButton(tr("Add to keyring…"))),
      m_remove(new QPushButton(tr("Remove from keyring…"))), m_clock(new QTimer(this))
{
    layOut();
    m_placeholder->showLoading(tr("Loading…"));
    m_clock->setInterval(std::chrono::seconds(2));
    connect(m_clock, &QTimer::timeout, this, &SecretsPage::refresh);
    connect(m_placeholder, &Placeholder::retry, this, &SecretsPage::refresh);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &SecretsPage::showSelected);
    connect(m_add, &QPushButton::clicked, this,
            [this, &launcher] { open(makeAddSecretDialog(launcher, this)); });
    connect(m_remove, &QPushButton::clicked, this,
            [this, &launcher] { open(makeRemoveSecretDialog(launcher, selectedName(), this)); });
    showSelected();
}

void SecretsPage::layOut()
{
    using theme::space;
    theme::makePrimary(m_add);
    auto* title = new QHBoxLayout;
    title->setSpacing(space(2));
    title->addWidget(new Label(tr("Secrets"), theme::Font::Title));
    title->addStretch();
    title->addWidget(m_remove);
    title->addWidget(m_add);
    auto* header = new QVBoxLayout;
    header->setContentsMargins(space(5), space(4), space(5), space(3));
    header->setSpacing(space(1));
    header->addLayout(title);
    header->addWidget(
        new Paragraph(tr("A sandbox gets a placeholder. Paddock puts the real value in on the way "
                         "out, only for the hosts that you named."),
                      theme::Font::Body, theme::Color::Muted));
    header->addWidget(m_problems);
    header->addWidget(m_inMemory);

    m_stack->addWidget(m_placeholder);
    m_stack->addWidget(m_table);
    auto* body = new QVBoxLayout;
    body->setContentsMargins(space(5), space(3), space(5), space(4));
    body->addWidget(m_stack, 1);
    body->addWidget(m_story);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addLayout(body, 1);
    setFocusProxy(m_add);
}

void SecretsPage::showEvent(QShowEvent*)
{
    refresh();
    m_clock->start();
}

void SecretsPage::hideEvent(QHideEvent*)
{
    m_clock->stop();
}

void SecretsPage::refresh()
{
    m_api.call(api::SecretList{}, this, [this](const auto& reply) {
        if (reply)
            return present(*reply);
        present({});
        m_placeholder->showError(tr("The secrets cannot be listed"), sentence(reply.error()), true);
    });
}

void SecretsPage::present(const api::SecretList::Reply& listed)
{
    m_model->setSecrets(listed.secrets);
    const bool empty = m_model->rowCount() == 0;
    if (empty)
        m_placeholder->showEmpty(tr("No secrets yet"),
                                 tr("Add one to a project's policy. Its value can come from "
                                    "your keyring, a variable or a command."));
    m_stack->setCurrentWidget(empty ? static_cast<QWidget*>(m_placeholder) : m_table);
    if (std::ranges::any_of(listed.secrets, &api::Secret::inMemory))
        m_inMemory->inform(
            tr("No keyring answered, so what is marked “in memory” lasts only until Paddock's "
               "daemon ends. To keep it, start GNOME Keyring, KWallet or KeePassXC, and add it again."));
    else
        m_inMemory->hide();
    if (const auto& problems = listed.problems; problems.empty())
        m_problems->hide();
    else
        m_problems->inform(
            counted(std::ssize(problems), tr("1 policy is not listed."), tr("%1 policies are not listed.")) +
            ' ' + sentence(problems.front()));
    showSelected();
}

void SecretsPage::showSelected()
{
    const auto rows = m_table->selectionModel()->selectedRows();
    m_story->setText(rows.isEmpty() ? QString() : m_model->story(rows.first().row()));
    m_remove->setEnabled(!selectedName().empty());
}

std::string SecretsPage::selectedName() const
{
    const auto rows = m_table->selectionModel()->selectedRows();
    return rows.isEmpty() ? std::string() : m_model->keyringName(rows.first().row());
}

void SecretsPage::open(Dialog* dialog)
{
    connect(dialog, &QDialog::accepted, this, &SecretsPage::refresh);
    dialog->open();
}

} // namespace paddock::ui
