#include "ui/review/home_view.h"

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

QString shownAmount(const QJsonValue& item)
{
    if (item["status"] == "deleted")
        return {};
    if (item["kind"] == "link")
        return HomeView::tr("Link");
    QString size = shownSize(item["bytes"].toInteger());
    if (item["kind"] == "file")
        return size;
    return counted(item["files"].toInteger(), HomeView::tr("1 file"), HomeView::tr("%1 files")) + ", " + size;
}

QString shownHomeStatus(const QJsonValue& item)
{
    return item["kind"] == "cache"       ? HomeView::tr("Cache")
           : item["status"] == "added"   ? HomeView::tr("Added")
           : item["status"] == "deleted" ? HomeView::tr("Deleted")
                                         : HomeView::tr("Changed");
}

QString shownFileText(const QJsonValue& item)
{
    if (item["status"] == "deleted")
        return HomeView::tr("This sandbox deleted it. Keeping that takes it out of the others' homes.");
    if (item["kind"] == "link")
        return HomeView::tr("A link to %1").arg(shown(item["text"]));
    if (item["text"].isNull())
        return item["bytes"].toInteger() == 0 ? HomeView::tr("It is empty.")
                                              : HomeView::tr("It is not text.");
    QStringList lines;
    for (auto line : item["text"].toString().split('\n'))
        lines << shown(line.replace('\t', "    "));
    if (item["cut"].toBool())
        lines << HomeView::tr("… and more, which a shell in the sandbox can show.");
    return lines.join('\n');
}

} // namespace

HomeView::HomeView(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api),
      m_rows(new KeyedRows({{tr("Path")}, {tr("What"), 7}, {tr("Size"), 14, Qt::AlignRight}}, this)),
      m_table(new Table(m_rows, tr("Files in the home"))), m_content(new QPlainTextEdit),
      m_notice(new Notice), m_refresh(new QPushButton(tr("Refresh"))),
      m_keepAll(new QPushButton(tr("Keep all"))), m_keep(new QPushButton(tr("Keep for the project")))
{
    layOut();
    offerActions();
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &HomeView::showContent);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &HomeView::offerActions);
    connect(m_refresh, &QPushButton::clicked, this, &HomeView::reload);
    connect(&api, &Api::connected, this, &HomeView::reload);
    connect(m_keep, &QPushButton::clicked, this, [this] {
        QList<int> rows;
        for (const auto& index : m_table->selectionModel()->selectedRows())
            rows << index.row();
        keep(rows);
    });
    connect(m_keepAll, &QPushButton::clicked, this, [this] {
        QList<int> rows(m_items.size());
        std::iota(rows.begin(), rows.end(), 0);
        keep(rows);
    });
}

void HomeView::layOut()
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
    setFocusProxy(m_table);
}

void HomeView::setSandbox(const QJsonObject& sandbox)
{
    const QJsonObject before = std::exchange(m_sandbox, sandbox);
    const bool another = before["name"] != sandbox["name"];
    if (another) {
        m_loading.reset();
        m_notice->hide();
        present({});
        m_table->setEmptyText(tr("Looking…"));
    }
    if (another || before["state"] != sandbox["state"])
        reload();
}

void HomeView::showEvent(QShowEvent* /*event*/)
{
    reload();
}

void HomeView::reload()
{
    if (!isVisible() || m_sandbox.isEmpty())
        return;
    m_loading = std::make_unique<QObject>();
    m_api.call("home.list", {{"sandbox", m_sandbox.value("name")}}, m_loading.get(),
               [this](const Api::Reply& reply) {
                   m_table->setEmptyText(reply ? tr("It has put nothing new into its home.") : QString());
                   if (reply)
                       present(reply->toObject());
                   else if (m_api.isConnected())
                       m_notice->complain(sentence(reply.error()));
               });
}

void HomeView::present(const QJsonObject& listing)
{
    const QString current = m_rows->keyAt(m_table->currentIndex());
    m_items = listing["items"].toArray();
    QList<KeyedRows::Row> rows;
    for (const QJsonValue item : std::as_const(m_items)) {
        const bool isFolder = item["kind"] == "folder" || item["kind"] == "cache";
        rows.append({item["path"].toString(),
                     {{shown(item["path"]) + (isFolder ? "/" : ""), theme::Font::Mono},
                      {shownHomeStatus(item), theme::Font::Body, theme::Color::Muted},
                      {shownAmount(item), theme::Font::Body, theme::Color::Muted}}});
    }
    m_rows->show(rows, *m_table, current);
    if (const auto more = listing["more"].toInteger(); more > 0)
        m_notice->inform(counted(more, tr("1 more is not listed."), tr("%1 more are not listed.")));
    showContent();
    offerActions();
}

void HomeView::showContent()
{
    m_opening = std::make_unique<QObject>();
    const QJsonValue item = m_items.at(m_table->currentIndex().row());
    const bool isFolder = item["kind"] == "folder" || item["kind"] == "cache";
    m_content->setPlaceholderText(m_items.isEmpty() || item.isObject() ? QString()
                                                                       : tr("Choose a row to read it."));
    m_content->setPlainText(item.isObject() && !isFolder ? shownFileText(item) : QString());
    if (!isFolder)
        return;
    m_api.call("home.list", {{"sandbox", m_sandbox.value("name")}, {"paths", QJsonArray{item["path"]}}},
               m_opening.get(), [this](const Api::Reply& reply) {
                   QStringList lines;
                   for (const QJsonValue inner :
                        reply.value_or(QJsonValue()).toObject().value("items").toArray())
                       lines << shown(inner["path"]) + "  " + shownAmount(inner);
                   m_content->setPlainText(reply ? lines.join('\n') : sentence(reply.error()));
               });
}

void HomeView::offerActions()
{
    m_keep->setEnabled(!m_keeping && m_table->selectionModel()->hasSelection());
    m_keepAll->setEnabled(!m_keeping && !m_items.isEmpty());
}

void HomeView::keep(const QList<int>& rows)
{
    QJsonArray items;
    for (const int row : rows)
        items << QJsonObject{{"path", m_items.at(row)["path"]}, {"version", m_items.at(row)["version"]}};
    m_keeping = true;
    offerActions();
    m_notice->inform(tr("Keeping…"));
    const QJsonValue name = m_sandbox.value("name");
    m_api.call(
        "home.keep", {{"sandbox", name}, {"items", items}}, this, [this, name](const Api::Reply& reply) {
            m_keeping = false;
            offerActions();
            if (!reply)
                m_notice->complain(sentence(reply.error()));
            else if (name == m_sandbox.value("name"))
                m_notice->inform(tr("Kept. The project's other sandboxes have it from their next start."));
            reload();
        });
}

} // namespace paddock::ui
