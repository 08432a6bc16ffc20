#include "ui/policy/form_pane.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/policy/field_editor.h"
#include "ui/policy/policy_draft.h"
#include "ui/policy/table_editor.h"

#include <QApplication>
#include <QBoxLayout>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTextBlock>

namespace paddock::ui {
namespace {

QStringList keysOf(const std::vector<std::string>& names)
{
    QStringList keys;
    for (const auto& name : names)
        keys << wireOf(name);
    return keys;
}

QStringList faultyPathOf(const PolicyDraft& draft)
{
    const auto& problem = draft.checked().problem;
    return problem ? keysOf(problem->path) : QStringList();
}

QStringList choicesFor(const FormField& field, const PolicyDraft& draft)
{
    const auto& all = draft.file().choices;
    const auto found = all.find(QString(field.key).remove("setup_").toStdString());
    return found == all.end() ? QStringList() : keysOf(found->second);
}

} // namespace

FormPane::FormPane(PolicyDraft& draft, QWidget* parent)
    : QWidget(parent), m_draft(draft), m_list(new QListWidget), m_fields(new ScrollColumn),
      m_text(new QPlainTextEdit)
{
    m_list->setAccessibleName(tr("Sections"));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setFixedWidth(fontMetrics().horizontalAdvance(tr("Set-up network")) + theme::space(8));
    m_fields->setAccessibleName(tr("Fields"));
    m_fields->setFocusPolicy(Qt::NoFocus);
    m_fields->rows().setContentsMargins(theme::space(4), theme::space(3), theme::space(4), theme::space(4));
    m_fields->rows().setSpacing(theme::space(4));
    m_text->setAccessibleName(tr("Text of the file"));
    m_text->setFont(theme::font(theme::Font::Mono));
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setTabChangesFocus(true);

    auto* side = new QVBoxLayout;
    side->setContentsMargins(theme::space(3), theme::space(2), theme::space(2), 0);
    side->addWidget(m_list);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(side);
    layout->addWidget(makeRule(Qt::Vertical));
    layout->addWidget(m_fields, 1);
    layout->addWidget(m_text, 1);
    setFocusProxy(m_list);

    connect(m_list, &QListWidget::currentRowChanged, this, &FormPane::showSection);
    connect(m_text, &QPlainTextEdit::textChanged, this, &FormPane::takeText);
    connect(&draft, &PolicyDraft::replaced, this, &FormPane::showSection);
    connect(&draft, &PolicyDraft::changed, this, &FormPane::follow);
    // A card that was just added has the keyboard, but may lie below the fold.
    m_following = connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) {
        if (m_fields->isAncestorOf(now))
            QTimer::singleShot(0, now, [this, now] { m_fields->ensureWidgetVisible(now); });
    });
    setBlueprint({});
}

FormPane::~FormPane()
{
    // The focus moves while the fields are being destroyed.
    disconnect(m_following);
}

void FormPane::setBlueprint(const QString& name)
{
    if (std::exchange(m_blueprint, name) == name && !m_sections.empty())
        return;
    const bool inText = !m_sections.empty() && showsText();
    m_sections = PolicyForm::sections(!name.isEmpty());
    {
        const QSignalBlocker quiet(m_list);
        m_list->clear();
        for (const auto& section : m_sections)
            m_list->addItem(section.title);
        m_list->addItem(tr("As text"));
        for (int row = 0; row < m_list->count(); ++row)
            m_list->item(row)->setSizeHint({0, fontMetrics().height() + theme::space(3)});
    }
    m_list->setCurrentRow(inText && name.isEmpty() ? m_list->count() - 1 : 0);
}

QStringList FormPane::pathOf(const FormField& field) const
{
    return (m_blueprint.isEmpty() ? QStringList() : QStringList{"blueprints", m_blueprint}) +
           field.key.split('.');
}

bool FormPane::showsText() const
{
    return m_list->currentRow() < 0 || m_list->currentRow() >= std::ssize(m_sections);
}

void FormPane::showSection()
{
    m_editors.clear();
    clearLayout(m_fields->rows());
    m_fields->setVisible(!showsText());
    m_text->setVisible(showsText());
    const auto say = [this](const QString& words) {
        if (!words.isEmpty())
            m_fields->rows().addWidget(new Paragraph(words, theme::Font::Body, theme::Color::Muted));
    };
    if (!m_draft.hasValues()) {
        say(!m_draft.isChecked() ? tr("Reading the file…")
                                 : tr("The form needs valid TOML. Mend the file under “As text”."));
    } else if (!showsText()) {
        const FormSection& section = m_sections[static_cast<std::size_t>(m_list->currentRow())];
        say(section.intro);
        for (const FormField& field : section.fields) {
            const QStringList path = pathOf(field);
            const auto choices = choicesFor(field, m_draft);
            auto* editor = m_editors[path] = new FieldEditor(field, m_draft.value(path), choices);
            connect(editor, &FieldEditor::edited, this, [this, path](const QVariant& value) {
                m_typing = false;
                m_draft.setValue(path, value);
            });
            m_fields->rows().addWidget(editor);
            editor->show();
        }
    }
    m_fields->verticalScrollBar()->setValue(0);
    if (parentWidget())
        orderTabsByLayout(*window());
    follow();
}

void FormPane::follow()
{
    const auto& text = m_draft.checked().text;
    m_text->setReadOnly(!text || (m_draft.isChecking() && !m_typing));
    if (m_draft.isChecking())
        return;
    if (const QString checked = wireOf(text.value_or("")); checked != m_typed) {
        const QSignalBlocker quiet(m_text);
        m_typed = checked;
        m_text->setPlainText(m_typed.mid(m_typed.startsWith(QChar::ByteOrderMark) ? 1 : 0));
    }
    const auto& problem = m_draft.checked().problem;
    const QStringList faulty = faultyPathOf(m_draft);
    for (auto editor = m_editors.cbegin(); editor != m_editors.cend(); ++editor)
        editor.value()->setProblem(problem && editor.key() == faulty ? sentence(problem->message)
                                                                     : QString());
}

void FormPane::takeText()
{
    // The box knows neither the file's line ends nor its byte order mark.
    const QString stored = wireOf(m_draft.file().text);
    m_typed = (stored.startsWith(QChar::ByteOrderMark) ? stored.left(1) : QString()) +
              m_text->document()->toRawText().replace(QChar::ParagraphSeparator,
                                                      stored.contains("\r\n") ? "\r\n" : "\n");
    m_typing = true;
    m_draft.setText(bytesOf(m_typed));
}

std::pair<int, const FormField*> FormPane::findProblem() const
{
    const QStringList faulty = faultyPathOf(m_draft);
    for (int row = 0; row < std::ssize(m_sections); ++row)
        for (const FormField& field : m_sections[static_cast<std::size_t>(row)].fields)
            if (pathOf(field) == faulty)
                return {row, &field};
    return {-1, nullptr};
}

QString FormPane::problemTitle() const
{
    const FormField* field = findProblem().second;
    return field ? field->title : QString();
}

void FormPane::goToProblem()
{
    const auto [row, field] = findProblem();
    if (field && !showsText()) {
        m_list->setCurrentRow(row);
        return m_editors.value(pathOf(*field))->setFocus();
    }
    m_list->setCurrentRow(m_list->count() - 1);
    const auto& problem = m_draft.checked().problem;
    const int line = problem ? problem->line : 0;
    m_text->setTextCursor(QTextCursor(
        m_text->document()->findBlockByNumber(std::clamp(line - 1, 0, m_text->blockCount() - 1))));
    m_text->setFocus();
}

} // namespace paddock::ui
