#include "ui/review/pull_fields.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/framed.h"
#include "ui/review/review_state.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace paddock::ui {

PullFields::PullFields(ReviewState& review, QWidget* parent)
    : QWidget(parent), m_review(review), m_title(new QLineEdit), m_description(new QPlainTextEdit),
      m_texts(new QWidget), m_remote(new QComboBox), m_into(new QComboBox), m_base(new QLineEdit),
      m_draft(new QCheckBox(tr("Open it as a draft"))),
      m_note(new Paragraph({}, theme::Font::Body, theme::Color::Muted))
{
    m_title->setAccessibleName(tr("Title"));
    m_title->setPlaceholderText(tr("Title, if not the first commit’s"));
    m_description->setAccessibleName(tr("Description"));
    m_description->setPlaceholderText(tr("Description, if not from the commits"));
    m_description->setTabChangesFocus(true);
    m_description->setFixedHeight(4 * fontMetrics().height());
    m_remote->setAccessibleName(tr("Push to"));
    m_into->setAccessibleName(tr("Open it in"));
    m_base->setAccessibleName(tr("Merge into"));
    m_base->setPlaceholderText(tr("default branch"));

    auto* texts = new QVBoxLayout(m_texts);
    texts->setContentsMargins({});
    texts->setSpacing(theme::space(2));
    texts->addWidget(new Label(tr("Pull request"), theme::Font::Strong));
    texts->addWidget(m_title);
    texts->addWidget(framed(m_description));
    texts->addWidget(m_draft);
    auto* route = new QGridLayout;
    route->setHorizontalSpacing(theme::space(2));
    int column = 0;
    for (QWidget* field : std::initializer_list<QWidget*>{m_remote, m_into, m_base}) {
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        route->addWidget(new Label(field->accessibleName(), theme::Font::Strong), 0, column);
        route->addWidget(field, 1, column);
        route->setColumnStretch(column++, field == m_into ? 2 : 1);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(2));
    layout->addWidget(m_texts);
    layout->addLayout(route);
    layout->addWidget(m_note);
    m_note->hide();

    for (auto* choice : {m_remote, m_into})
        connect(choice, &QComboBox::activated, this, [this, choice] {
            m_isIntoChosen = m_isIntoChosen || choice == m_into;
            plan(request().route);
        });
    plan({});
}

api::PullOpen PullFields::request() const
{
    api::PullOpen open{.route = {.remote = bytesOf(m_remote->currentData().toString()),
                                 .into = m_isIntoChosen ? bytesOf(m_into->currentData().toString()) : "",
                                 .base = bytesOf(m_base->text().trimmed())},
                       .title = bytesOf(m_title->text()),
                       .draft = m_draft->isChecked(),
                       .again = true};
    if (const auto description = m_description->toPlainText(); !description.isEmpty())
        open.body = bytesOf(description);
    return open;
}

void PullFields::plan(const api::PullRoute& route)
{
    m_review.callAsUser(api::PullPlan{.route = route}, this,
                        [this, serial = ++m_plans](const Result<api::PullPlan::Reply>& reply) {
                            if (serial != m_plans)
                                return;
                            if (reply)
                                return take(*reply);
                            m_note->setText(sentence(reply.error()));
                            m_note->show();
                        });
}

void PullFields::take(const api::PullPlan::Reply& plan)
{
    if (m_remote->count() == 0 && m_description->toPlainText().isEmpty())
        m_description->setPlainText(wireOf(plan.description));
    m_remote->clear();
    m_into->clear();
    for (const auto& [name, repository] : plan.remotes) {
        m_remote->addItem(shown(name), wireOf(name));
        m_into->addItem(shown(repository.empty() ? name : repository), wireOf(name));
    }
    m_remote->setCurrentIndex(m_remote->findData(wireOf(plan.remote)));
    m_into->setCurrentIndex(m_into->findData(wireOf(plan.into)));
    if (!m_base->isModified())
        m_base->setText(wireOf(plan.base));
    m_texts->setVisible(plan.withoutGh.empty());
    m_note->setVisible(!plan.withoutGh.empty() || plan.remote.empty());
    m_note->setText(
        plan.remote.empty()
            ? tr("Choose the remote to push to.")
            : sentence(plan.withoutGh) + ' ' +
                  tr("Paddock pushes the branch, and you open the pull request in your browser."));
}

} // namespace paddock::ui
