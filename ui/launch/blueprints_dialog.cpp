#include "ui/launch/blueprints_dialog.h"

#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"
#include "ui/launch/blueprint_choice.h"
#include "ui/launch/launcher.h"
#include "ui/launch/setup_dialog.h"
#include "ui/policy/policy_dialog.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QPushButton>
#include <QStandardItemModel>

namespace paddock::ui {
namespace {

QStandardItemModel* modelWithColumns(const QList<Column>& columns, QObject* parent)
{
    auto* model = new QStandardItemModel(0, static_cast<int>(columns.size()), parent);
    for (int column = 0; column < columns.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::TextAlignmentRole}, Column::widthRole})
            model->setHeaderData(column, Qt::Horizontal, columns[column].data(role), role);
    return model;
}

void appendCells(QStandardItemModel& model, const QList<Cell>& cells)
{
    QList<QStandardItem*> row;
    for (const Cell& cell : cells) {
        row << new QStandardItem(cell.text);
        row.last()->setData(cell.data(Cell::role), Cell::role);
        row.last()->setToolTip(plainToolTip(cell.text));
    }
    model.appendRow(row);
}

Cell mutedCell(const QString& text)
{
    return {text, theme::Font::Body, theme::Color::Muted};
}

QString describeCacheItem(const api::CacheItem& item)
{
    const auto digest = shown(item.digest).left(19);
    switch (item.kind) {
    case api::CacheItemKind::Layer:
        return BlueprintsDialog::tr("Set-up in %1").arg(shownPath(item.project));
    case api::CacheItemKind::Image:
        return BlueprintsDialog::tr("Image %1").arg(digest);
    case api::CacheItemKind::Repository:
        return BlueprintsDialog::tr("Commit %1").arg(digest);
    case api::CacheItemKind::Damaged:
        break;
    }
    return BlueprintsDialog::tr("Damaged");
}

} // namespace

BlueprintsDialog::BlueprintsDialog(Api& api, Launcher& launcher, QString project, QWidget* parent)
    : QDialog(parent), m_api(api), m_launcher(launcher), m_project(std::move(project)),
      m_blueprints(modelWithColumns({{tr("Name"), 16}, {tr("About")}, {tr("From"), 18}}, this)),
      m_cached(modelWithColumns({{tr("Name")},
                                 {tr("What it is")},
                                 {tr("Made"), 13},
                                 {tr("In use"), 7},
                                 {tr("Size"), 8, Qt::AlignRight}},
                                this)),
      m_blueprintTable(new Table(m_blueprints, tr("Blueprints of this project"))),
      m_cacheTable(new Table(m_cached, tr("Cached layers and images"))),
      m_total(new Label({}, theme::Font::Body, theme::Color::Muted)), m_notice(new Notice)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Blueprints"));
    resize(56 * fontMetrics().height(), 38 * fontMetrics().height());
    layOut();
    for (auto* table : {m_blueprintTable, m_cacheTable})
        table->setEmptyText(tr("Loading…"));
    loadBlueprints();
    loadCache();
}

void BlueprintsDialog::layOut()
{
    const auto addButton = [this](QBoxLayout* row, const QString& text, auto action) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    auto* actions = new QHBoxLayout;
    theme::makePrimary(addButton(actions, tr("Build"), [this] { build(chosen(), false); }));
    addButton(actions, tr("Fetch and build again"), [this] { build(chosen(), true); });
    addButton(actions, tr("Last log"), [this] { showLog(); });
    addButton(actions, tr("Edit or add…"), [this] { edit(); });
    actions->addStretch();
    auto* pruning = new QHBoxLayout;
    addButton(pruning, tr("Remove outdated"), [this] { prune(false); });
    addButton(pruning, tr("Remove all unused"), [this] { prune(true); });
    pruning->addWidget(m_total, 1);
    addButton(pruning, tr("Close"), [this] { accept(); });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(6), theme::space(5), theme::space(6), theme::space(5));
    layout->setSpacing(theme::space(3));
    layout->addWidget(new Paragraph(windowTitle(), theme::Font::Title));
    layout->addWidget(m_blueprintTable, 5);
    layout->addLayout(actions);
    layout->addWidget(m_notice);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(
        new Label(tr("Cached for all projects. What is removed is built again when it is needed.")));
    layout->addWidget(m_cacheTable, 4);
    layout->addLayout(pruning);
}

void BlueprintsDialog::loadBlueprints()
{
    m_launcher.call(
        bytesOf(m_project), api::BlueprintList{}, this,
        [this](const Result<api::BlueprintList::Reply>& reply) {
            m_blueprintTable->setEmptyText({});
            if (!reply)
                return m_notice->complain(sentence(reply.error()));
            const int row = std::max(m_blueprintTable->currentIndex().row(), 0);
            m_blueprints->setRowCount(0);
            for (const api::Blueprint& blueprint : *reply)
                appendCells(*m_blueprints,
                            {{shown(blueprint.name), theme::Font::Mono},
                             {aboutBlueprint(blueprint)},
                             mutedCell(blueprint.trusted ? shown(blueprint.origin) : tr("Not trusted yet"))});
            m_blueprintTable->setCurrentIndex(m_blueprints->index(row, 0));
        });
}

void BlueprintsDialog::loadCache()
{
    m_api.call(api::BlueprintCache{}, this, [this](const Result<api::BlueprintCache::Reply>& reply) {
        m_cacheTable->setEmptyText(reply ? tr("Nothing is cached.") : QString());
        if (!reply)
            return m_notice->complain(sentence(reply.error()));
        m_cached->setRowCount(0);
        qint64 total = 0;
        for (const api::CacheItem& item : reply->items) {
            const auto bytes = static_cast<qint64>(item.bytes);
            const auto age = QDateTime::currentMSecsSinceEpoch() - item.created.ms;
            total += bytes;
            appendCells(*m_cached,
                        {{shown(item.name), theme::Font::Mono},
                         mutedCell(describeCacheItem(item)),
                         mutedCell(age < 60000 ? tr("Just now") : tr("%1 ago").arg(shownDuration(age))),
                         {item.used ? tr("Yes") : tr("No")},
                         {shownSize(bytes)}});
        }
        m_total->setText(total == 0 ? QString() : tr("%1 in all").arg(shownSize(total)));
    });
}

QString BlueprintsDialog::chosen() const
{
    return m_blueprintTable->currentIndex().siblingAtColumn(0).data().toString();
}

void BlueprintsDialog::build(const QString& name, bool rebuild)
{
    if (name.isEmpty())
        return;
    m_notice->hide();
    // It outlives this dialog, so that closing the list does not hide a set-up that goes on.
    auto* setup = new SetupDialog(m_api, name, parentWidget());
    const auto done = [self = QPointer(this), setup, name,
                       rebuild](const Result<api::BlueprintBuild::Reply>& reply) {
        const bool told = setup->conclude(reply);
        if (!self)
            return;
        self->loadBlueprints();
        self->loadCache();
        if (reply) {
            QStringList words{tr("%1 is ready.").arg(name)};
            for (const std::string& notice : reply->notices)
                words << shown(notice);
            self->m_notice->inform(words.join(' '));
        } else if (reply.error().code() == Error::Code::Untrusted) {
            self->m_launcher.askForTrust(self->m_project, self, [self, name, rebuild](bool trusted) {
                if (trusted)
                    self->build(name, rebuild);
            });
        } else if (!told && reply.error().code() != Error::Code::Cancelled) {
            self->m_notice->complain(sentence(reply.error()));
        }
    };
    m_launcher.call(bytesOf(m_project),
                    api::BlueprintBuild{.blueprint = name.toStdString(), .rebuild = rebuild}, setup, done);
}

void BlueprintsDialog::edit()
{
    const QString origin = m_blueprintTable->currentIndex().siblingAtColumn(2).data().toString();
    const auto layer = origin.contains(" settings ")
                           ? api::named<api::PolicyLayer>(origin.section(' ', 0, 0).toStdString())
                           : std::nullopt;
    auto* editor = new PolicyDialog(m_api, m_project, this, layer, chosen());
    connect(editor, &QDialog::finished, this, &BlueprintsDialog::loadBlueprints);
    editor->open();
}

void BlueprintsDialog::showLog()
{
    if (const auto name = chosen(); !name.isEmpty())
        m_launcher.call(bytesOf(m_project), api::BlueprintLog{.blueprint = name.toStdString()}, this,
                        [this, name](const Result<api::BlueprintLog::Reply>& reply) {
                            (new SetupDialog(m_api, name, this))->showLog(reply);
                        });
}

void BlueprintsDialog::prune(bool all)
{
    m_api.call(api::BlueprintPrune{.all = all}, this,
               [this](const Result<api::BlueprintPrune::Reply>& reply) {
                   if (reply)
                       m_notice->inform(tr("Freed %1.").arg(shownSize(static_cast<qint64>(reply->freed))));
                   else
                       m_notice->complain(sentence(reply.error()));
                   loadCache();
               });
}

} // namespace paddock::ui
