#include "ui/review/attempt_diffs_dialog.h"

#include "ui/client/state.h"
#include "ui/kit/label.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/wording.h"
#include "ui/review/comparison_pane.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>

namespace paddock::ui {

AttemptDiffsDialog::AttemptDiffsDialog(Api& api, const State& state, const std::string& attemptOf,
                                       QWidget* parent)
    : QDialog(parent), m_choices{new QComboBox, new QComboBox},
      m_panes{new ComparisonPane(api), new ComparisonPane(api)},
      m_leftHeading(new Label({}, theme::Font::Strong)),
      m_between(new QCheckBox(tr("Only how the two differ")))
{
    using theme::space;
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Compare diffs"));
    resize(parent->window()->size() - QSize(space(16), space(16)));

    auto* close = new QPushButton(tr("Close"));
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    auto* head = new QHBoxLayout;
    head->setSpacing(space(4));
    head->addWidget(new Label(windowTitle(), theme::Font::Title), 1);
    head->addWidget(m_between);
    head->addWidget(close);
    m_panes[0]->heading().addWidget(m_leftHeading);
    m_panes[1]->heading().addWidget(new Label(tr("What it changed"), theme::Font::Strong));
    auto* choices = new QHBoxLayout;
    auto* panes = new QHBoxLayout;
    for (const std::size_t side : {0U, 1U}) {
        QComboBox* choice = m_choices.at(side);
        choice->setAccessibleName(side == 0 ? tr("Left attempt") : tr("Right attempt"));
        for (const auto& sandbox : state.allSandboxes())
            if (sandbox.attemptOf == attemptOf)
                choice->addItem(shown(sandbox.program) + " · " + shown(sandbox.name), wireOf(sandbox.name));
        choice->setCurrentIndex(static_cast<int>(side));
        connect(choice, &QComboBox::currentIndexChanged, this, &AttemptDiffsDialog::compare);
        choices->addWidget(choice, 1);
        auto* frame = new Box(theme::Color::Surface, theme::Color::Border);
        frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
        auto* inside = new QVBoxLayout(frame);
        inside->setContentsMargins(3, 3, 3, 3);
        inside->addWidget(m_panes.at(side));
        panes->addWidget(frame, 1);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space(5), space(4), space(5), space(5));
    layout->setSpacing(space(3));
    layout->addLayout(head);
    layout->addLayout(choices);
    layout->addLayout(panes, 1);
    connect(m_between, &QCheckBox::toggled, this, &AttemptDiffsDialog::compare);
    compare();
}

void AttemptDiffsDialog::compare()
{
    const auto left = bytesOf(m_choices[0]->currentData().toString());
    const auto right = bytesOf(m_choices[1]->currentData().toString());
    const bool between = m_between->isChecked();
    m_panes[1]->parentWidget()->setVisible(!between);
    m_leftHeading->setText(between ? tr("From the left attempt to the right") : tr("What it changed"));
    m_panes[0]->setSideBySide(between);
    m_panes[0]->compare(between ? api::Points{left, "now", right + ":now"} : api::Points{left});
    m_panes[1]->compare({right});
}

} // namespace paddock::ui
