#include "ui/policy/table_editor.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/field_editor.h"
#include "ui/policy/values.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>

namespace paddock::ui {
namespace {

/// A file may have thousands, and each is dozens of widgets.
constexpr qsizetype cardsAtOnce = 25;

void collectTabStops(QLayoutItem& item, QList<QWidget*>& stops)
{
    QWidget* widget = item.widget();
    if (widget && !widget->focusProxy() && (widget->focusPolicy() & Qt::TabFocus) != 0)
        stops << widget;
    if (const auto* area = qobject_cast<QScrollArea*>(widget))
        widget = area->widget();
    const QLayout* layout = widget ? widget->layout() : item.layout();
    for (int at = 0; layout && at < layout->count(); ++at)
        collectTabStops(*layout->itemAt(at), stops);
}

} // namespace

void orderTabsByLayout(QWidget& root)
{
    QList<QWidget*> stops;
    if (root.layout())
        collectTabStops(*root.layout(), stops);
    for (qsizetype at = 1; at < stops.size(); ++at)
        QWidget::setTabOrder(stops[at - 1], stops[at]);
}

TableEditor::TableEditor(FormField field, const QVariant& value)
    : m_field(std::move(field)), m_shown(cardsAtOnce), m_cards(new QVBoxLayout),
      m_twice(new Paragraph({}, theme::Font::Body, theme::Color::Bad)), m_more(new QPushButton),
      m_add(new QPushButton(tr("Add a %1").arg(m_field.example)))
{
    for (const QVariant& record : listIn(value))
        m_records << tableIn(record);
    const auto pairs = m_field.kind == FormField::Kind::Pairs ? tableIn(value) : QVariantMap();
    for (const auto& name : pairs.keys())
        m_records << QVariantMap{{"name", name}, {"value", pairs[name]}};

    auto* buttons = new QHBoxLayout;
    for (auto* button : {m_add, m_more}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    theme::makeLink(m_more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    layout->addLayout(m_cards);
    layout->addWidget(m_twice);
    layout->addLayout(buttons);
    m_twice->hide();
    setFocusProxy(m_add);
    showCards();

    connect(m_more, &QPushButton::clicked, this,
            [this] { showCards(std::exchange(m_shown, m_shown + cardsAtOnce)); });
    connect(m_add, &QPushButton::clicked, this, [this] {
        m_records << QVariantMap();
        showCards(m_records.size() - 1);
    });
}

void TableEditor::showCards(qsizetype focused)
{
    clearLayout(*m_cards);
    QWidget* wanted = nullptr;
    for (qsizetype at = 0; at < m_records.size(); ++at) {
        if (at >= m_shown && at != focused)
            continue;
        QWidget* card = makeCard(at);
        m_cards->addWidget(card);
        wanted = at == focused ? card : wanted;
    }
    m_more->setText(tr("Show more of the %1").arg(m_records.size()));
    m_more->setVisible(m_records.size() > m_cards->count());
    if (parentWidget())
        orderTabsByLayout(*window());
    if (wanted) {
        wanted->show();
        wanted->setFocus();
    }
}

QLayout* TableEditor::makeCardHeader(qsizetype at, const QString& name)
{
    auto* header = new QHBoxLayout;
    header->addWidget(new Label(name, theme::Font::Caption, theme::Color::Muted), 1);
    const auto addLink = [&](const QString& title, qsizetype moveTo) {
        auto* link = new QPushButton(title);
        theme::makeLink(link);
        link->setAutoDefault(false);
        link->setAccessibleName(title + ' ' + name);
        header->addWidget(link);
        connect(link, &QPushButton::clicked, this, [this, at, moveTo] {
            m_add->setFocus();
            moveTo < 0 ? m_records.removeAt(at) : m_records.move(at, moveTo);
            showCards(moveTo);
            report();
        });
    };
    if (m_field.ordered && at > 0)
        addLink(tr("Move up"), at - 1);
    addLink(tr("Remove"), -1);
    return header;
}

QWidget* TableEditor::makeCard(qsizetype at)
{
    using Kind = FormField::Kind;
    const QString name = m_field.example + ' ' + QString::number(at + 1);
    auto* card = new Box(theme::Color::Surface, theme::Color::Border);
    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(theme::space(3), theme::space(2), theme::space(3), theme::space(3));
    grid->setSpacing(theme::space(2));
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    grid->addLayout(makeCardHeader(at, name), 0, 0, 1, 2);

    int cell = 2;
    QList<FieldEditor*> editors;
    for (const FormField& part : m_field.parts) {
        auto* editor = new FieldEditor(part, m_records[at].value(part.key), {}, name);
        const bool wide = part.kind == Kind::Folder || part.kind == Kind::Prose || part.kind == Kind::Tick ||
                          part.kind == Kind::Pairs;
        cell += wide ? cell % 2 : 0;
        grid->addWidget(editor, cell / 2, cell % 2, 1, wide ? 2 : 1, Qt::AlignTop);
        cell += wide ? 2 : 1;
        editors << editor;
    }
    // A part that the action does not take stays in sight for as long as it holds something.
    const auto showParts = [this, at, editors] {
        for (std::size_t index = 0; index < m_field.parts.size(); ++index)
            if (const FormField& part = m_field.parts[index]; !part.onlyForAction.isEmpty())
                editors[static_cast<qsizetype>(index)]->setVisible(m_records[at].value("action").toString() ==
                                                                       part.onlyForAction ||
                                                                   m_records[at].contains(part.key));
    };
    showParts();
    for (std::size_t index = 0; index < m_field.parts.size(); ++index)
        connect(editors[static_cast<qsizetype>(index)], &FieldEditor::edited, this,
                [this, at, showParts, key = m_field.parts[index].key](const QVariant& value) {
                    setOrRemove(m_records[at], key, value);
                    showParts();
                    report();
                });
    card->setFocusProxy(editors.first());
    return card;
}

void TableEditor::report()
{
    QVariantList list;
    QVariantMap pairs;
    QString twice;
    for (const auto& record : std::as_const(m_records)) {
        if (record.isEmpty())
            continue;
        list.append(QVariant(record));
        const QString name = record["name"].toString();
        twice = pairs.contains(name) ? name : twice;
        const bool holdsList = m_field.parts.back().kind == FormField::Kind::Words;
        pairs[name] = record.contains("value") ? record["value"]
                      : holdsList              ? QVariant(QVariantList())
                                               : QVariant(QString());
    }
    const bool isPairs = m_field.kind == FormField::Kind::Pairs;
    m_twice->setText(tr("“%1” is there twice. Only the last one counts.").arg(shown(bytesOf(twice))));
    m_twice->setVisible(isPairs && !twice.isEmpty());
    emit edited(list.isEmpty() ? QVariant() : isPairs ? QVariant(pairs) : QVariant(list));
}

} // namespace paddock::ui
