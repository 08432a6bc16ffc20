#include "ui/policy/policy_dialog.h"

#include "core/api/types/policy_edit.h"
#include "ui/client/api.h"
#include "ui/kit/label.h"
#include "ui/kit/painting.h"
#include "ui/kit/wording.h"
#include "ui/policy/policy_editor.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QPushButton>
#include <QScreen>

namespace paddock::ui {

PolicyDialog::PolicyDialog(Api& api, const QString& project, QWidget* parent,
                           std::optional<api::PolicyLayer> layer, const QString& blueprint)
    : QDialog(parent), m_project(project), m_editor(new PolicyEditor(api, project))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Policy of %1").arg(shown(bytesOf(project.section('/', -1)))));
    resize((QSize(70, 46) * fontMetrics().height()).boundedTo(screen()->availableSize() - QSize(40, 60)));
    auto* title = new Label(windowTitle(), theme::Font::Title);
    title->setElide(Qt::ElideRight);
    auto* top = new QVBoxLayout;
    top->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), 0);
    top->addWidget(title);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(1, 1, 1, 1);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(m_editor, 1);

    auto* close = new QPushButton(tr("Close"));
    connect(close, &QPushButton::clicked, this, &PolicyDialog::reject);
    m_editor->addButton(close);
    m_editor->setFocus();
    if (layer) {
        m_editor->open(*layer, blueprint);
        return;
    }
    using enum api::PolicyLayer;
    api.call(api::PolicyRead{{api::Context{.cwd = bytesOf(project)}, Repository}}, this,
             [this, blueprint](const auto& reply) {
                 m_editor->open(reply && !reply->digest.empty() ? Repository : Project, blueprint);
             });
}

PolicyDialog* PolicyDialog::present(Api& api, const QString& project, QWidget* parent,
                                    const QString& blueprint)
{
    const auto all = parent->findChildren<PolicyDialog*>(Qt::FindDirectChildrenOnly);
    const auto open = std::ranges::find_if(
        all, [&](const PolicyDialog* each) { return each->isVisible() && each->m_project == project; });
    auto* dialog = open != all.end() ? *open : new PolicyDialog(api, project, parent, {}, blueprint);
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
    return dialog;
}

void PolicyDialog::reject()
{
    m_editor->whenFree([this] { QDialog::reject(); });
}

void PolicyDialog::keyPressEvent(QKeyEvent* event)
{
    // Enter in a field has no default button to press.
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)
        QDialog::keyPressEvent(event);
    else if (auto* button = qobject_cast<QPushButton*>(focusWidget()))
        button->click();
}

void PolicyDialog::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawBox(painter, rect(), Qt::transparent, theme::color(theme::Color::Border), 0);
}

} // namespace paddock::ui
