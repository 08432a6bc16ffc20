#include "ui/viewers/find_bar.h"

#include "ui/kit/label.h"
#include "ui/kit/painting.h"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>

namespace paddock::ui {

FindBar::FindBar(const QString& name, QWidget* parent)
    : QWidget(parent), m_field(new QLineEdit),
      m_outcome(new Label({}, theme::Font::Small, theme::Color::Muted))
{
    m_field->setPlaceholderText(name);
    m_field->setAccessibleName(name);
    connect(m_field, &QLineEdit::textChanged, this, [this] { emit search(text(), Step::Stay); });

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(1), theme::space(3), theme::space(1));
    layout->setSpacing(theme::space(3));
    layout->addWidget(m_field, 1);
    layout->addWidget(m_outcome);
    const auto addButton = [&](const QString& words, auto action) {
        auto* button = new QPushButton(words);
        theme::makeLink(button);
        connect(button, &QPushButton::clicked, this, action);
        layout->addWidget(button);
    };
    addButton(tr("Previous"), [this] { emit search(text(), Step::Previous); });
    addButton(tr("Next"), [this] { emit search(text(), Step::Next); });
    addButton(tr("Close"), [this] { dismiss(); });
    hide();
}

void FindBar::open()
{
    show();
    m_field->setFocus();
    m_field->selectAll();
}

void FindBar::dismiss()
{
    emit closed();
    hide();
}

QString FindBar::text() const
{
    return m_field->text();
}

void FindBar::setOutcome(const QString& outcome)
{
    m_outcome->setText(outcome);
}

void FindBar::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        emit search(text(), event->modifiers().testFlag(Qt::ShiftModifier) ? Step::Previous : Step::Next);
    else
        QWidget::keyPressEvent(event);
}

void FindBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    drawBox(painter, rect(), theme::color(theme::Color::Panel), theme::color(theme::Color::Border));
}

} // namespace paddock::ui
