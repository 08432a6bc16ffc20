#include "ui/review/dependency_summary.h"

#include "ui/kit/dialog.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <utility>

namespace paddock::ui {
namespace {

QString shownPackagePart(const std::string& bytes)
{
    constexpr qsizetype longest = 100;
    const QString whole = shown(bytes);
    return whole.size() > longest ? whole.left(longest) + u'…' : whole;
}

std::pair<QString, theme::Color> markOf(const api::DependencyChange& change)
{
    using enum api::DependencyChangeKind;
    if (change.kind == Source || change.kind == Hash || !change.oldSource.empty() ||
        !change.newSource.empty())
        return {QStringLiteral("⚠"), theme::Color::Bad};
    if (change.kind == Added || change.kind == Removed)
        return change.kind == Added ? std::pair(QStringLiteral("+"), theme::Color::Good)
                                    : std::pair(QStringLiteral("−"), theme::Color::Bad);
    return {change.kind == Raised ? QStringLiteral("↑") : QStringLiteral("↓"), theme::Color::Text};
}

} // namespace

DependencySummary::DependencySummary(QWidget* parent) : QWidget(parent)
{
    setCursor(Qt::ArrowCursor);
    auto* rows = new QVBoxLayout(this);
    rows->setContentsMargins(0, theme::space(1), 0, theme::space(1));
    rows->setSpacing(theme::space(1));
}

void DependencySummary::setDependencies(const Dependencies& dependencies)
{
    constexpr qsizetype mostRows = 8;
    if (std::exchange(m_dependencies, dependencies) == dependencies)
        return;
    clearLayout(*layout());
    QStringList spoken;
    for (const auto& change : dependencies.changes.mid(0, mostRows)) {
        addRow(change);
        spoken << shown(change.sentence);
    }
    if (dependencies.changes.size() > mostRows) {
        auto* all = new QPushButton(tr("Show all %1 packages").arg(dependencies.changes.size()));
        theme::makeLink(all);
        all->setFont(theme::font(theme::Font::Small));
        all->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
        connect(all, &QPushButton::clicked, this, &DependencySummary::showAll);
        layout()->addWidget(all);
    }
    if (!dependencies.note.isEmpty())
        layout()->addWidget(new Paragraph(dependencies.note, theme::Font::Small));
    // The diff measures this at once, and a layout leaves out what is not yet shown.
    for (auto* child : findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        if (layout()->indexOf(child) >= 0)
            child->show();
    setAccessibleName(tr("Dependencies: %1").arg((spoken << dependencies.note).join(' ').trimmed()));
}

void DependencySummary::addRow(const api::DependencyChange& change)
{
    const QString from = shownPackagePart(change.from.value_or(""));
    const QString to = shownPackagePart(change.to.value_or(""));
    const QString versions = !change.from               ? to
                             : !change.to || from == to ? from
                                                        : from + QStringLiteral(" → ") + to;
    const auto [symbol, ink] = markOf(change);
    QString remarks =
        symbol == QStringLiteral("⚠") && !change.from ? QStringLiteral(" · ") + tr("new") : QString();
    for (const auto& remark : change.remarks)
        remarks += QStringLiteral(" · ") + shown(remark);

    auto* mark = new Label(symbol, theme::Font::Strong, ink);
    mark->setFixedWidth(theme::space(4));
    auto* words = new Paragraph;
    words->compose(QStringLiteral("%1 %2%3"), {{shownPackagePart(change.name), theme::Font::Strong},
                                               {versions, theme::Font::Body},
                                               {remarks, theme::Font::Small}});
    words->setAccessibleName(shown(change.sentence));
    auto* row = new QWidget;
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins({});
    line->setSpacing(theme::space(1));
    line->addWidget(mark, 0, Qt::AlignTop);
    line->addWidget(words, 1);
    layout()->addWidget(row);
}

void DependencySummary::showAll()
{
    QStringList sentences;
    for (const auto& change : std::as_const(m_dependencies.changes))
        sentences << shown(change.sentence);
    auto* text = new QPlainTextEdit;
    text->setPlainText(sentences.join('\n'));
    text->setReadOnly(true);
    text->setAccessibleName(tr("All packages"));
    text->setMinimumSize(theme::space(160), theme::space(90));
    auto* dialog = new Dialog(tr("What this lock file changes"), tr("Close"), window());
    dialog->body().addWidget(text);
    dialog->cancelButton().hide();
    connect(dialog, &Dialog::submitted, dialog, &QDialog::accept);
    dialog->open();
}

std::vector<DiffView::Inset> DependencyInsets::insetsFor(const DiffDocument& page, const ChangeList* list)
{
    constexpr std::size_t mostSummaries = 100;
    auto unused = std::exchange(m_summaries, {});
    std::vector<DiffView::Inset> insets;
    for (const DiffFile& file : page.files) {
        const Change* change = file.isLockFile && list != nullptr ? list->find(file.path) : nullptr;
        if (change == nullptr || insets.size() == mostSummaries)
            continue;
        auto& summary = m_summaries[file.path] = std::exchange(unused[file.path], nullptr);
        if (!summary)
            summary = new DependencySummary;
        summary->setDependencies(change->dependencies);
        insets.push_back({file.heading, summary.data()});
    }
    for (const auto& [path, summary] : unused)
        if (summary)
            summary->deleteLater();
    return insets;
}

} // namespace paddock::ui
