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

/// In the order of their buttons.
constexpr std::array conflictChoices{api::Resolution::Mine, api::Resolution::Theirs,
                                     api::Resolution::Markers};

/// The regions as a diff from the project's side to the sandbox's.
DiffDocument documentOfRegions(const api::Conflict& conflict)
{
    std::vector<api::Hunk> hunks;
    for (const auto& region : conflict.regions) {
        api::Hunk hunk;
        const auto add = [&](char sign, const std::string& side) {
            int count = 0;
            for (std::size_t at = 0; at < side.size(); ++count) {
                const auto end = std::min(side.find('\n', at), side.size());
                hunk.lines.push_back(sign + side.substr(at, end - at) + '\n');
                at = end + 1;
            }
            return count;
        };
        hunk.oldLines = add('-', region.mine);
        hunk.newLines = add('+', region.theirs);
        hunk.oldStart = region.line - (hunk.oldLines == 0 ? 1 : 0);
        hunk.newStart = region.line - (hunk.newLines == 0 ? 1 : 0);
        if (!hunk.lines.empty())
            hunks.push_back(std::move(hunk));
    }
    DiffDocument document = DiffDocument::make(wireOf(conflict.path), hunks, {});
    document.twoSided = true;
    return document;
}

} // namespace

ConflictDialog::ConflictDialog(const std::vector<api::Conflict>& conflicts, const QString& action,
                               QWidget* parent)
    : Dialog(counted(std::ssize(conflicts), tr("1 file conflicts"), tr("%1 files conflict")), action, parent),
      m_conflicts(conflicts), m_files(new QComboBox), m_reason(new Paragraph), m_captions(new QWidget),
      m_sides(new DiffView), m_buttons(new QButtonGroup(this))
{
    setFixedWidth(56 * fontMetrics().height());
    m_files->setAccessibleName(tr("File"));
    m_files->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const auto& conflict : conflicts)
        m_files->addItem(shown(conflict.path));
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
    const auto& conflict = m_conflicts.at(index);
    m_reason->compose(
        tr("%1 %2. Nothing has been written. Your choice applies where the two differ."),
        {{shown(conflict.path), theme::Font::Mono}, {shown(conflict.reason), theme::Font::Body}});
    const auto document = std::make_shared<DiffDocument>(documentOfRegions(conflict));
    m_sides->setDocument(document, false);
    m_sides->setVisible(!document->hunks.empty());
    m_captions->setVisible(!document->hunks.empty());
    m_buttons->setExclusive(false);
    const auto chosen = m_choices.find(conflict.path);
    for (int id = 0; id < std::ssize(conflictChoices); ++id) {
        m_buttons->button(id)->setEnabled(std::ranges::count(conflict.choices, conflictChoices[id]) > 0);
        m_buttons->button(id)->setChecked(chosen != m_choices.end() && chosen->second == conflictChoices[id]);
    }
    m_buttons->setExclusive(true);
}

void ConflictDialog::choose(int id)
{
    const auto& path = m_conflicts.at(m_files->currentIndex()).path;
    m_choices[path] = conflictChoices[id];
    m_files->setItemText(m_files->currentIndex(),
                         shown(path) + QStringLiteral("  ✓ ") + m_buttons->button(id)->text());
    actionButton().setEnabled(m_choices.size() == m_conflicts.size());
}

} // namespace paddock::ui
