#include "ui/review/conflict_dialog.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/viewers/diff_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QComboBox>
#include <QPushButton>
#include <QRadioButton>

namespace paddock::ui {
namespace {

const QStringList conflictChoices{"mine", "theirs", "markers"};

/// The regions as a diff from the project's side to the sandbox's.
DiffDocument documentOfRegions(const QJsonValue& conflict)
{
    QJsonArray hunks;
    for (const QJsonValue region : conflict["regions"].toArray()) {
        QJsonArray lines;
        const auto add = [&](QChar sign, const QString& text) {
            QStringList parts = text.split('\n');
            if (parts.last().isEmpty())
                parts.removeLast();
            for (const auto& part : parts)
                lines << QString(sign + part + '\n');
            return parts.size();
        };
        const auto mine = add('-', region["mine"].toString());
        const auto theirs = add('+', region["theirs"].toString());
        const int line = region["line"].toInt();
        if (!lines.isEmpty())
            hunks << QJsonObject{{"old_start", line - (mine == 0 ? 1 : 0)},
                                 {"old_lines", mine},
                                 {"new_start", line - (theirs == 0 ? 1 : 0)},
                                 {"new_lines", theirs},
                                 {"lines", lines}};
    }
    DiffDocument document = DiffDocument::make(conflict["path"].toString(), hunks, {});
    document.twoSided = true;
    return document;
}

} // namespace

ConflictDialog::ConflictDialog(const QJsonArray& conflicts, const QString& action, QWidget* parent)
    : Dialog(counted(conflicts.size(), tr("1 file conflicts"), tr("%1 files conflict")), action, parent),
      m_conflicts(conflicts), m_files(new QComboBox), m_reason(new Paragraph), m_captions(new QWidget),
      m_sides(new DiffView), m_buttons(new QButtonGroup(this))
{
    setFixedWidth(56 * fontMetrics().height());
    m_files->setAccessibleName(tr("File"));
    m_files->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const QJsonValue conflict : conflicts)
        m_files->addItem(shown(conflict["path"]));
    auto* captions = new QHBoxLayout(m_captions);
    captions->setContentsMargins({});
    captions->addWidget(new Label(tr("Mine, in the project"), theme::Font::Strong), 1);
    captions->addWidget(new Label(tr("Theirs, in the sandbox"), theme::Font::Strong), 1);
    m_sides->setAccessibleName(tr("Both sides"));

    m_sides->setFixedHeight(15 * fontMetrics().height());
    auto* choices = new QHBoxLayout;
    choices->setSpacing(theme::space(6));
    for (const auto& text : {tr("Keep mine"), tr("Take theirs"), tr("Write both, with conflict markers")}) {
        auto* button = new QRadioButton(text);
        m_buttons->addButton(button, static_cast<int>(m_buttons->buttons().size()));
        choices->addWidget(button);
    }
    choices->addStretch();
    for (QWidget* widget : std::initializer_list<QWidget*>{m_files, m_reason, m_captions, m_sides})
        body().addWidget(widget);
    body().addLayout(choices);
    m_files->setVisible(conflicts.size() > 1);

    actionButton().setEnabled(false);
    connect(m_files, &QComboBox::currentIndexChanged, this, &ConflictDialog::showConflict);
    connect(m_buttons, &QButtonGroup::idClicked, this, &ConflictDialog::choose);
    if (conflicts.size() > 1) {
        auto* next = new QPushButton(tr("Next file"));
        next->setAutoDefault(false);
        connect(next, &QPushButton::clicked, this,
                [this] { m_files->setCurrentIndex((m_files->currentIndex() + 1) % m_files->count()); });
        choices->addWidget(next);
    }
    showConflict(0);
}

void ConflictDialog::showConflict(int index)
{
    const QJsonValue conflict = m_conflicts.at(index);
    m_reason->compose(
        tr("%1 %2. Nothing has been written. Your choice applies where the two differ."),
        {{shown(conflict["path"]), theme::Font::Mono}, {shown(conflict["reason"]), theme::Font::Body}});
    const auto document = std::make_shared<DiffDocument>(documentOfRegions(conflict));
    m_sides->setDocument(document, false);
    m_sides->setVisible(!document->hunks.empty());
    m_captions->setVisible(!document->hunks.empty());
    m_buttons->setExclusive(false);
    for (int id = 0; id < conflictChoices.size(); ++id) {
        m_buttons->button(id)->setEnabled(conflict["choices"].toArray().contains(conflictChoices[id]));
        m_buttons->button(id)->setChecked(m_choices.value(conflict["path"].toString()) ==
                                          conflictChoices[id]);
    }
    m_buttons->setExclusive(true);
}

void ConflictDialog::choose(int id)
{
    const QJsonValue path = m_conflicts.at(m_files->currentIndex())["path"];
    m_choices[path.toString()] = conflictChoices[id];
    m_files->setItemText(m_files->currentIndex(),
                         shown(path) + QStringLiteral("  ✓ ") + m_buttons->button(id)->text());
    actionButton().setEnabled(m_choices.size() == m_conflicts.size());
}

} // namespace paddock::ui
