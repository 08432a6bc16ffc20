#include "ui/policy/policy_editor.h"

#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/form_pane.h"
#include "ui/policy/outcome_pane.h"
#include "ui/policy/policy_draft.h"
#include "ui/policy/table_editor.h"
#include "ui/policy/trust_dialog.h"
#include "ui/policy/values.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>

namespace paddock::ui {

PolicyEditor::PolicyEditor(Api& api, const QString& project, QWidget* parent)
    : QWidget(parent), m_api(api),
      m_draft(new PolicyDraft(api, project.isEmpty() ? QDir::homePath() : project, this)),
      m_form(new FormPane(*m_draft)), m_outcome(new OutcomePane(*m_draft)), m_layer(new QComboBox),
      m_scope(new QComboBox), m_untrusted(new Notice), m_problem(new Notice), m_error(new Notice),
      m_status(new Label({}, theme::Font::Small, theme::Color::Muted))
{
    m_middle = new QHBoxLayout;
    m_middle->addWidget(m_form, 5);
    m_middle->addWidget(m_outcome, 3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(makeTop(!project.isEmpty()));
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addLayout(m_middle, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    for (auto* notice : {m_untrusted, m_problem, m_error}) {
        notice->makeBanner();
        layout->addWidget(notice);
    }
    layout->addLayout(makeBottom());
    setFocusProxy(m_form);

    m_trust = m_untrusted->addButton(tr("Trust…"));
    m_merge = m_error->addButton(tr("Apply my changes to the new version"));
    m_retry = m_error->addButton(tr("Try again"));
    connect(m_trust, &QPushButton::clicked, this, &PolicyEditor::trust);
    connect(m_merge, &QPushButton::clicked, m_draft, &PolicyDraft::merge);
    connect(m_retry, &QPushButton::clicked, m_draft, &PolicyDraft::refresh);
    connect(m_problem->addButton(tr("Show")), &QPushButton::clicked, this, &PolicyEditor::goToProblem);
    connect(m_draft, &PolicyDraft::replaced, this, &PolicyEditor::listBlueprints);
    connect(m_draft, &PolicyDraft::replaced, m_error, &QWidget::hide);
    connect(m_draft, &PolicyDraft::saved, m_error, &QWidget::hide);
    connect(m_draft, &PolicyDraft::changed, this, &PolicyEditor::follow);
    connect(m_draft, &PolicyDraft::failed, this, &PolicyEditor::complain);
    connect(&api, &Api::connected, m_error, &QWidget::hide);
    new QShortcut(QKeySequence::Save, this, m_save, &QPushButton::click, Qt::WidgetWithChildrenShortcut);
    listBlueprints();
    follow();
}

QPushButton* PolicyEditor::makeButton(const QString& text, const std::function<void()>& action)
{
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, action);
    return button;
}

QLayout* PolicyEditor::makeTop(bool hasProject)
{
    m_layer->setAccessibleName(tr("File to edit"));
    m_layer->addItem(tr("This project, for me alone"), QVariant::fromValue(api::PolicyLayer::Project));
    m_layer->addItem(tr("This project, shared through git"),
                     QVariant::fromValue(api::PolicyLayer::Repository));
    m_layer->addItem(tr("All my projects"), QVariant::fromValue(api::PolicyLayer::Global));
    m_scope->setAccessibleName(tr("Sandboxes to edit the settings of"));
    m_scope->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_new = makeButton(tr("New blueprint…"), [this] { addBlueprint(); });
    m_remove = makeButton(tr("Remove blueprint"), [this] {
        m_draft->setValue({"blueprints", m_blueprint}, QVariant());
        m_scope->setFocus();
        listBlueprints();
    });

    auto* top = new QHBoxLayout;
    top->setContentsMargins(theme::space(5), theme::space(3), theme::space(5), theme::space(3));
    top->setSpacing(theme::space(2));
    top->addWidget(new Label(hasProject ? tr("Settings for") : tr("In all projects")));
    for (auto* control : std::initializer_list<QWidget*>{m_layer, m_scope, m_new, m_remove})
        top->addWidget(control);
    top->addStretch();
    if (!hasProject)
        m_layer->hide();

    connect(m_layer, &QComboBox::activated, this, [this](int row) {
        const auto layer = m_layer->itemData(row).value<api::PolicyLayer>();
        if (const auto opened = m_draft->layer())
            m_layer->setCurrentIndex(m_layer->findData(QVariant::fromValue(*opened)));
        if (layer != m_draft->layer())
            whenFree([this, layer] { open(layer); });
    });
    connect(m_scope, &QComboBox::activated, this,
            [this] { chooseBlueprint(m_scope->currentData().toString()); });
    return top;
}

QLayout* PolicyEditor::makeBottom()
{
    m_status->setElide(Qt::ElideMiddle);
    m_revert = makeButton(tr("Revert"), [this] { whenFree([this] { revert(); }); });
    m_save = makeButton(tr("Save"), [this] {
        if (m_save->hasFocus())
            m_form->setFocus();
        m_draft->save();
    });
    m_save->setToolTip(QKeySequence(QKeySequence::Save).toString(QKeySequence::NativeText));
    theme::makePrimary(m_save);
    m_buttons = new QHBoxLayout;
    m_buttons->setContentsMargins(theme::space(5), theme::space(2), theme::space(5), theme::space(2));
    m_buttons->setSpacing(theme::space(2));
    m_buttons->addWidget(m_status, 1);
    m_buttons->addWidget(m_revert);
    m_buttons->addWidget(m_save);
    return m_buttons;
}

void PolicyEditor::addButton(QPushButton* button)
{
    button->setAutoDefault(false);
    m_buttons->insertWidget(1, button);
}

void PolicyEditor::open(api::PolicyLayer layer, const QString& blueprint)
{
    m_blueprint = blueprint;
    m_layer->setCurrentIndex(m_layer->findData(QVariant::fromValue(layer)));
    m_draft->open(layer);
}

void PolicyEditor::setAgent(const QString& id)
{
    m_outcome->setAgent(id);
}

bool PolicyEditor::hasUnsavedChanges() const
{
    return m_draft->isChanged();
}

void PolicyEditor::revert()
{
    if (const auto layer = m_draft->layer())
        open(*layer, m_blueprint);
}

void PolicyEditor::whenFree(const std::function<void()>& go)
{
    if (!m_draft->isChanged())
        return go();
    auto* dialog = new Dialog(tr("Discard your changes?"), tr("Discard"), window());
    dialog->body().addWidget(
        new Paragraph(tr("What you changed in %1 is not saved.").arg(shownPath(m_draft->file().file))));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, dialog, &QDialog::accept);
    connect(dialog, &QDialog::accepted, this, go);
    dialog->open();
}

void PolicyEditor::listBlueprints()
{
    const QStringList names = tableIn(m_draft->value({"blueprints"})).keys();
    m_scope->clear();
    m_scope->addItem(tr("Every sandbox"), QString());
    for (const auto& name : names)
        m_scope->addItem(tr("Blueprint %1").arg(shown(bytesOf(name)).left(40)), name);
    if (m_draft->hasValues())
        chooseBlueprint(names.contains(m_blueprint) ? m_blueprint : QString());
    else
        m_remove->hide();
}

void PolicyEditor::chooseBlueprint(const QString& name)
{
    m_blueprint = name;
    m_scope->setCurrentIndex(std::max(0, m_scope->findData(m_blueprint)));
    m_remove->setVisible(!m_blueprint.isEmpty());
    m_form->setBlueprint(m_blueprint);
    m_outcome->setBlueprint(m_blueprint);
}

void PolicyEditor::addBlueprint()
{
    auto* dialog = new Dialog(tr("New blueprint"), tr("Add"), window());
    auto* name = new QLineEdit;
    name->setAccessibleName(tr("Name"));
    name->setPlaceholderText(tr("Its name, such as ci"));
    dialog->body().addWidget(new Paragraph(
        tr("A blueprint has set-up steps and settings of its own. You choose it when you start a sandbox.")));
    dialog->body().addWidget(name);
    name->setFocus();
    connect(dialog, &Dialog::submitted, this, [this, dialog, name] {
        const QStringList path{"blueprints", name->text().trimmed()};
        const QVariantMap alone{{"blueprints", QVariantMap{{path.last(), QVariantMap()}}}};
        dialog->showBusy({});
        m_draft->checkOther({.text = "", .values = policyValuesOf(alone)}, dialog,
                            [=, this](const Result<api::PolicyCheck::Reply>& reply) {
                                if (!reply)
                                    return dialog->showError(reply.error());
                                if (reply->problem)
                                    return dialog->showError({Error::Code::Invalid, reply->problem->message});
                                if (!m_draft->value(path).isValid())
                                    m_draft->setValue(path, QVariantMap());
                                m_blueprint = path.last();
                                listBlueprints();
                                dialog->accept();
                            });
    });
    dialog->open();
}

void PolicyEditor::follow()
{
    const auto& file = m_draft->file();
    const auto& problem = m_draft->checked().problem;
    const bool changed = m_draft->isChanged();
    m_new->setEnabled(m_draft->hasValues());
    m_revert->setEnabled(changed);
    m_save->setEnabled(changed && (m_draft->isChecking() || !problem));
    const QString path = shownPath(file.file);
    m_status->setText(!m_draft->isRead()    ? QString()
                      : changed             ? tr("Not saved yet: %1").arg(path)
                      : file.digest.empty() ? tr("Saving makes %1").arg(path)
                                            : path);
    if (!m_draft->isRead() || file.trusted)
        m_untrusted->hide();
    else
        m_untrusted->inform(tr("This file, or a Dockerfile that it names, says things that you have not "
                               "trusted. It takes effect once you do."));
    m_trust->setEnabled(!changed && !problem);
    if (m_draft->isChecking())
        return m_error->hide();
    const QString title = m_form->problemTitle();
    const int line = problem ? problem->line : 0;
    if (!problem)
        m_problem->hide();
    else if (title.isEmpty() && line == 0)
        m_problem->complain(sentence(problem->message));
    else
        m_problem->complain(
            tr("%1: %2").arg(title.isEmpty() ? tr("Line %1").arg(line) : title, sentence(problem->message)));
}

void PolicyEditor::complain(const Error& error)
{
    m_error->complain(sentence(error));
    m_merge->setVisible(error.code() == Error::Code::Conflict);
    m_retry->setVisible(!m_draft->isChecked());
}

void PolicyEditor::goToProblem()
{
    if (const auto& problem = m_draft->checked().problem; problem && !problem->path.empty()) {
        const auto& path = problem->path;
        chooseBlueprint(path.size() > 1 && path[0] == "blueprints" ? wireOf(path[1]) : QString());
    }
    m_form->goToProblem();
}

void PolicyEditor::trust()
{
    m_draft->withContext(this, [this](const api::Context& context) {
        auto* dialog = new TrustDialog(m_api, context, window());
        dialog->actionButton().setText(tr("Trust"));
        connect(dialog, &QDialog::finished, m_draft, &PolicyDraft::refresh);
        dialog->open();
    });
}

void PolicyEditor::showEvent(QShowEvent*)
{
    orderTabsByLayout(*this);
    m_draft->refresh();
}

void PolicyEditor::resizeEvent(QResizeEvent*)
{
    m_middle->setDirection(width() < 52 * fontMetrics().height() ? QBoxLayout::TopToBottom
                                                                 : QBoxLayout::LeftToRight);
}

void PolicyEditor::changeEvent(QEvent* event)
{
    // The user may be back from editing the file elsewhere.
    if (event->type() == QEvent::ActivationChange && isActiveWindow() && isVisible())
        m_draft->refresh();
}

} // namespace paddock::ui
