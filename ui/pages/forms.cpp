#include "ui/pages/forms.h"

#include "ui/client/state.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::ui {

QFormLayout& addForm(Dialog& dialog)
{
    auto* form = new QFormLayout;
    form->setHorizontalSpacing(theme::space(4));
    dialog.body().addLayout(form);
    return *form;
}

void addFormRow(QFormLayout& form, const QString& title, QWidget* field)
{
    auto* label = new Label(title);
    label->setMinimumHeight(field->sizeHint().height());
    (field->focusProxy() ? field->focusProxy() : field)->setAccessibleName(title);
    form.addRow(label, field);
}

QLineEdit& addFileRow(QFormLayout& form, const QString& title, FileUse use)
{
    auto* both = new QWidget;
    auto* path = new QLineEdit;
    auto* browse = new QPushButton(QObject::tr("Choose…"));
    browse->setAutoDefault(false);
    auto* layout = new QHBoxLayout(both);
    layout->setContentsMargins({});
    layout->addWidget(path, 1);
    layout->addWidget(browse);
    both->setFocusProxy(path);
    addFormRow(form, title, both);
    QObject::connect(browse, &QPushButton::clicked, path, [=] {
        auto* chooser = new QFileDialog(path, title, path->text());
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        chooser->setAcceptMode(use == FileUse::Save ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
        chooser->setOption(QFileDialog::DontConfirmOverwrite);
        QObject::connect(chooser, &QFileDialog::fileSelected, path, &QLineEdit::setText);
        chooser->open();
    });
    return *path;
}

QComboBox& addProjectRow(QFormLayout& form, const State& state)
{
    auto* choice = new QComboBox;
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setPlaceholderText(QObject::tr("Open a project first"));
    for (const auto& project : state.allProjects())
        choice->addItem(shownPath(project.path), wireOf(project.path));
    choice->setCurrentIndex(choice->count() - 1);
    addFormRow(form, QObject::tr("Project"), choice);
    return *choice;
}

QPlainTextEdit& addPolicyPreview(Dialog& dialog)
{
    auto* preview = new QPlainTextEdit;
    preview->setReadOnly(true);
    preview->setTabChangesFocus(true);
    preview->setFont(theme::font(theme::Font::Mono));
    preview->setAccessibleName(QObject::tr("Result"));
    preview->setPlaceholderText(QObject::tr("Reading…"));
    preview->setMinimumHeight(14 * dialog.fontMetrics().height());
    dialog.body().addWidget(preview);
    dialog.body().addWidget(
        new Paragraph(QObject::tr("Nothing is run. The file takes effect only once you trust it."),
                      theme::Font::Body, theme::Color::Muted));
    return *preview;
}

QStringList shownLines(const std::string& lines)
{
    QStringList all = wireOf(lines).split('\n');
    for (auto& line : all)
        line = shownBytes(bytesOf(line));
    return all;
}

} // namespace paddock::ui
