#include "ui/review/home_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/rows.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <numeric>

namespace paddock::ui {
namespace {

bool holdsFiles(const api::HomeItem& item)
{
    return item.kind == api::HomeItemKind::Folder || item.kind == api::HomeItemKind::Cache;
}

QString shownAmount(const api::HomeItem& item)
{
    if (item.status == api::HomeItemStatus::Deleted)
        return {};
    if (item.kind == api::HomeItemKind::Link)
        return HomeDialog::tr("Link");
    QString size = shownSize(static_cast<qint64>(item.bytes));
    if (item.kind == api::HomeItemKind::File)
        return size;
    return counted(static_cast<qint64>(item.files), HomeDialog::tr("1 file"), HomeDialog::tr("%1 files")) +
           ", " + size;
}

QString shownHomeStatus(const api::HomeItem& item)
{
    return item.kind == api::HomeItemKind::Cache         ? HomeDialog::tr("Cache")
           : item.status == api::HomeItemStatus::Added   ? HomeDialog::tr("Added")
           : item.status == api::HomeItemStatus::Deleted ? HomeDialog::tr("Deleted")
                                                         : HomeDialog::tr("Changed");
}

QString shownFileText(const api::HomeItem& item)
{
    if (item.status == api::HomeItemStatus::Deleted)
        return HomeDialog::tr("This sandbox deleted it. Keeping that takes it out of the others' homes.");
    if (item.kind == api::HomeItemKind::Link)
        return HomeDialog::tr("A link to %1").arg(shown(item.text));
    if (item.text.empty())
        return item.bytes == 0 ? HomeDialog::tr("It is empty.") : HomeDialog::tr("It is not text.");
    QStringList lines;
    for (auto line : wireOf(item.text).split('\n'))
        lines << shown(bytesOf(line.replace('\t', "    ")));
    if (item.cut)
        lines << HomeDialog::tr("… and more, which a shell in the sandbox can show.");
    return lines.join('\n');
}

} // namespace

HomeDialog::HomeDialog(Api& api, const std::string& sandbox, QWidget* parent)
    : QDialog(parent), m_api(api), m_sandbox(sandbox),
      m_rows(new KeyedRows({{tr("Path")}, {tr("What"), 7}, {tr("Size"), 14, Qt::AlignRight}}, this)),
      m_table(new Table(m_rows, tr("Files in the home"))), m_content(new QPlainTextEdit),
      m_notice(new Notice), m_refresh(new QPushButton(tr("Refresh"))),
      m_keepAll(new QPushButton(tr("Keep all"))), m_keep(new QPushButton(tr("Keep for the project")))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("The home of %1").arg(shown(sandbox)));
    setAccessibleName(windowTitle());
    layOut();
    reload();
    offerActions();
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &HomeDialog::showContent);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &HomeDialog::offerActions);
    connect(m_refresh, &QPushButton::clicked, this, &HomeDialog::reload);
    connect(&api, &Api::connected, this, &HomeDialog::reload);
    connect(m_keep, &QPushButton::clicked, this, [this] {
        QList<int> rows;
        for (const auto& index : m_table->selectionModel()->selectedRows())
            rows << index.row();
        keep(rows);
    });
    connect(m_keepAll, &QPushButton::clicked, this, [this] {
        QList<int> rows(std::ssize(m_items));
        std::iota(rows.begin(), rows.end(), 0);
        keep(rows);
    });
}

void HomeDialog::layOut()
{
    const QMargins margins(theme::space(3), theme::space(2), theme::space(3), theme::space(2));
    auto* about = new QHBoxLayout;
    about->setContentsMargins(margins);
    about->addWidget(
        new Paragraph(tr("This sandbox has a home of its own. Its logins pass on by themselves, and its "
                         "caches once you export its work. What else you keep, the project's other "
                         "sandboxes get at their next start, and may run or obey."),
                      theme::Font::Body, theme::Color::Muted));

    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_content->setReadOnly(true);
    m_content->setTabChangesFocus(true);
    m_content->setFrameShape(QFrame::NoFrame);
    m_content->setFont(theme::font(theme::Font::Mono));
    m_content->setAccessibleName(tr("Content"));
    auto* middle = new QHBoxLayout;
    middle->addWidget(m_table, 6);
    middle->addWidget(makeRule(Qt::Vertical));
    middle->addWidget(m_content, 5);

    auto* actions = new QHBoxLayout;
    actions->setContentsMargins(margins);
    actions->setSpacing(theme::space(2));
    actions->addWidget(m_refresh);
    actions->addStretch();
    auto* done = new QPushButton(tr("Close"));
    connect(done, &QPushButton::clicked, this, &QDialog::accept);
    actions->addWidget(done);
    actions->addWidget(m_keepAll);
    actions->addWidget(m_keep);
    theme::makePrimary(m_keep);
    m_notice->makeBanner();
    m_notice->addDismissButton();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_notice);
    layout->addLayout(about);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addLayout(middle, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addLayout(actions);
    for (auto* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);
    m_table->setEmptyText(tr("Looking…"));
    m_table->setFocus();
    resize(QSize(56, 32) * fontMetrics().height());
}

void HomeDialog::reload()
{
    m_loading = std::make_unique<QObject>();
    m_api.call(api::HomeList{m_sandbox}, m_loading.get(), [this](const Result<api::HomeListing>& reply) {
        m_table->setEmptyText(reply ? tr("It has put nothing new into its home.") : QString());
        if (reply)
            present(*reply);
        else if (m_api.isConnected())
            m_notice->complain(sentence(reply.error()));
    });
}

void HomeDialog::present(const api::HomeListing& listing)
{
    const QString current = m_rows->keyAt(m_table->currentIndex());
    m_items = listing.items;
    QList<KeyedRows::Row> rows;
    for (const auto& item : m_items) {
        rows.append({wireOf(item.path),
                     {{shown(item.path) + (holdsFiles(item) ? "/" : ""), theme::Font::Mono},
                      {shownHomeStatus(item), theme::Font::Body, theme::Color::Muted},
                      {shownAmount(item), theme::Font::Body, theme::Color::Muted}}});
    }
    m_rows->show(rows, *m_table, current);
    if (const auto more = static_cast<qint64>(listing.more); more > 0)
        m_notice->inform(counted(more, tr("1 more is not listed."), tr("%1 more are not listed.")));
    showContent();
    offerActions();
}

void HomeDialog::showContent()
{
    m_opening = std::make_unique<QObject>();
    const int row = m_table->currentIndex().row();
    const api::HomeItem* item = row >= 0 && row < std::ssize(m_items) ? &m_items[row] : nullptr;
    m_content->setPlaceholderText(m_items.empty() || item ? QString() : tr("Choose a row to read it."));
    m_content->setPlainText(item && !holdsFiles(*item) ? shownFileText(*item) : QString());
    if (!item || !holdsFiles(*item))
        return;
    m_api.call(api::HomeList{m_sandbox, {item->path}}, m_opening.get(),
               [this](const Result<api::HomeListing>& reply) {
                   if (!reply)
                       return m_content->setPlainText(sentence(reply.error()));
                   QStringList lines;
                   for (const auto& inner : reply->items)
                       lines << shown(inner.path) + "  " + shownAmount(inner);
                   m_content->setPlainText(lines.join('\n'));
               });
}

void HomeDialog::offerActions()
{
    m_keep->setEnabled(!m_keeping && m_table->selectionModel()->hasSelection());
    m_keepAll->setEnabled(!m_keeping && !m_items.empty());
}

void HomeDialog::keep(const QList<int>& rows)
{
    std::vector<api::HomeChoice> items;
    for (const int row : rows)
        items.push_back({m_items.at(row).path, m_items.at(row).version});
    m_keeping = true;
    offerActions();
    m_notice->inform(tr("Keeping…"));
    m_api.call(api::HomeKeep{m_sandbox, items}, this, [this](const Result<api::HomeListing>& reply) {
        m_keeping = false;
        offerActions();
        if (!reply)
            m_notice->complain(sentence(reply.error()));
        else
            m_notice->inform(tr("Kept. The project's other sandboxes have it from their next start."));
        reload();
    });
}

} // namespace paddock::ui
