#include "ui/policy/field_editor.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/table_editor.h"
#include "ui/policy/values.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QWheelEvent>

namespace paddock::ui {
namespace {

constexpr QChar breakInLine(0x21b5);

/// Scrolling through the form must not change what passes under the mouse.
class SteadyCombo : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

QStringList typedFormsOf(const QVariant& value)
{
    QStringList texts;
    for (const QVariant& element : isList(value) ? value.toList() : QVariantList{value})
        if (!element.isNull())
            texts << element.toString();
    return texts;
}

/// What is no number stays text, for the daemon to say what is wrong with it.
QVariant numberOrText(const QString& text)
{
    bool isNumber = false;
    const double number = text.toDouble(&isNumber);
    return isNumber && qIsFinite(number) ? QVariant(number) : QVariant(text);
}

QVariant unlessEmpty(const QVariantList& list)
{
    return list.isEmpty() ? QVariant() : QVariant(list);
}

QVariant valueOfLine(const FormField& field, const QString& typed)
{
    using Kind = FormField::Kind;
    static const QRegularExpression separators("[\\s,]+");
    // A variable's value is the one text in which spaces at the ends may be meant.
    const QString text = field.key == "value" ? typed : typed.trimmed();
    if (text.isEmpty())
        return {};
    if (field.kind != Kind::Words && field.kind != Kind::Numbers)
        return field.kind == Kind::Number ? numberOrText(text) : QVariant(text);
    QVariantList list;
    for (const auto& word : text.split(separators, Qt::SkipEmptyParts))
        list << (field.kind == Kind::Numbers ? numberOrText(word) : QVariant(word));
    return unlessEmpty(list);
}

} // namespace

FieldEditor::FieldEditor(FormField field, const QVariant& value, const QStringList& choices,
                         const QString& owner)
    : m_field(std::move(field)),
      m_name(owner.isEmpty() ? m_field.title : tr("%1 of %2").arg(m_field.title, owner)),
      m_problem(new Paragraph({}, theme::Font::Body, theme::Color::Bad))
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(1));
    if (m_field.kind != FormField::Kind::Tick) {
        auto* title =
            new Paragraph(m_field.title, owner.isEmpty() ? theme::Font::Strong : theme::Font::Small);
        title->setToolTip(m_field.key);
        layout->addWidget(title);
    }
    QWidget* control = makeControl(value, choices);
    control->setAccessibleName(m_name);
    control->setAccessibleDescription(m_field.help);
    setFocusProxy(control);
    layout->addWidget(control);
    layout->addWidget(m_problem);
    m_problem->hide();
    if (!m_field.help.isEmpty())
        layout->addWidget(new Paragraph(m_field.help, theme::Font::Small, theme::Color::Muted));
}

void FieldEditor::setProblem(const QString& words)
{
    m_problem->setText(words);
    m_problem->setVisible(!words.isEmpty());
}

QWidget* FieldEditor::makeControl(const QVariant& value, const QStringList& choices)
{
    using enum FormField::Kind;
    switch (m_field.kind) {
    case Choice:
    case Switch:
        return makeChoice(value, choices);
    case Ticks:
        return makeTicks(value, choices);
    case Lines:
    case Prose:
        return makeLines(value);
    case Tick: {
        auto* box = new QCheckBox(m_field.title);
        box->setChecked(value.typeId() == QMetaType::Bool && value.toBool());
        connect(box, &QCheckBox::toggled, this,
                [this](bool on) { emit edited(on ? QVariant(true) : QVariant()); });
        return box;
    }
    case Records:
    case Pairs: {
        auto* records = new TableEditor(m_field, value);
        connect(records, &TableEditor::edited, this, &FieldEditor::edited);
        return records;
    }
    default:
        return makeLine(value);
    }
}

QWidget* FieldEditor::makeLine(const QVariant& value)
{
    auto* line = new QLineEdit(typedFormsOf(value).join(' '));
    line->setPlaceholderText(m_field.example);
    line->setCursorPosition(0);
    connect(line, &QLineEdit::textChanged, this,
            [this](const QString& text) { emit edited(valueOfLine(m_field, text)); });
    if (m_field.kind != FormField::Kind::Folder && m_field.kind != FormField::Kind::File)
        return line;

    auto* choose = new QPushButton(tr("Choose…"));
    choose->setAutoDefault(false);
    choose->setAccessibleName(tr("Choose %1").arg(m_name));
    connect(choose, &QPushButton::clicked, this, [this, line] {
        auto* chooser = new QFileDialog(window(), m_field.title, QDir::homePath());
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        chooser->setFileMode(m_field.kind == FormField::Kind::Folder ? QFileDialog::Directory
                                                                     : QFileDialog::ExistingFile);
        connect(chooser, &QFileDialog::fileSelected, line, [line](const QString& path) {
            line->setText(path.startsWith(QDir::homePath() + '/') ? '~' + path.mid(QDir::homePath().size())
                                                                  : path);
        });
        chooser->open();
    });
    auto* both = new QWidget;
    auto* row = new QHBoxLayout(both);
    row->setContentsMargins({});
    row->addWidget(line);
    row->addWidget(choose);
    line->setAccessibleName(m_name);
    both->setFocusProxy(line);
    return both;
}

QWidget* FieldEditor::makeLines(const QVariant& value)
{
    const bool holdsLines = m_field.kind == FormField::Kind::Lines;
    auto* box = new QPlainTextEdit(
        holdsLines ? typedFormsOf(value).replaceInStrings("\n", breakInLine).join('\n') : value.toString());
    box->setFont(theme::font(theme::Font::Mono));
    box->setPlaceholderText(m_field.example);
    box->setTabChangesFocus(true);
    box->moveCursor(QTextCursor::End);
    // A plain text layout counts its height in lines. One more than is used invites the next.
    const auto fit = [box] {
        const int lines = std::clamp(static_cast<int>(box->document()->size().height()) + 1, 2, 10);
        box->setFixedHeight(lines * box->fontMetrics().lineSpacing() + theme::space(3));
    };
    fit();
    connect(box->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, box, fit,
            Qt::QueuedConnection);
    connect(box, &QPlainTextEdit::textChanged, this, [this, box, holdsLines] {
        const QString text = box->toPlainText();
        if (!holdsLines)
            return emit edited(text.isEmpty() ? QVariant() : QVariant(text));
        QVariantList list;
        for (const auto& line : text.split('\n'))
            if (!line.trimmed().isEmpty())
                list << line.trimmed().replace(breakInLine, '\n');
        emit edited(unlessEmpty(list));
    });
    return box;
}

QWidget* FieldEditor::makeChoice(const QVariant& value, const QStringList& choices)
{
    auto* combo = new SteadyCombo;
    combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    combo->addItem(m_field.example.isEmpty() ? tr("Not set here") : m_field.example);
    if (m_field.kind == FormField::Kind::Switch) {
        combo->addItem(tr("Yes"), true);
        combo->addItem(tr("No"), false);
    }
    for (const auto& option : m_field.options)
        combo->addItem(option.title, option.value);
    for (const QString& choice : m_field.options.isEmpty() ? choices : QStringList())
        combo->addItem(shown(bytesOf(choice)), choice);
    if (value.isValid() && combo->findData(value) < 0)
        combo->addItem(shown(bytesOf(value.toString())), value);
    combo->setCurrentIndex(value.isValid() ? combo->findData(value) : 0);
    connect(combo, &QComboBox::currentIndexChanged, this,
            [this, combo](int row) { emit edited(row == 0 ? QVariant() : combo->currentData()); });
    return combo;
}

QWidget* FieldEditor::makeTicks(const QVariant& value, QStringList choices)
{
    constexpr int columns = 3;
    const auto ticked = std::make_shared<QStringList>(typedFormsOf(value));
    for (const auto& name : *ticked)
        if (!choices.contains(name))
            choices << name;
    auto* boxes = new QWidget;
    auto* grid = new QGridLayout(boxes);
    grid->setContentsMargins({});
    grid->setSpacing(theme::space(1));
    for (int at = 0; at < choices.size(); ++at) {
        const QString& name = choices.at(at);
        auto* box = new QCheckBox(shown(bytesOf(name)).left(40).replace('&', "&&"));
        box->setChecked(ticked->contains(name));
        connect(box, &QCheckBox::toggled, this, [this, ticked, name](bool on) {
            ticked->removeAll(name);
            if (on)
                ticked->append(name);
            emit edited(unlessEmpty(QVariantList(ticked->cbegin(), ticked->cend())));
        });
        grid->addWidget(box, at / columns, at % columns);
        if (at == 0)
            boxes->setFocusProxy(box);
    }
    return boxes;
}

} // namespace paddock::ui
