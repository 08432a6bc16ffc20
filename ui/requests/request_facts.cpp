#include "ui/requests/request_facts.h"

#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QPlainTextEdit>

namespace paddock::ui {
namespace {

constexpr qsizetype mostLinesInView = 7;

QWidget* makeTextBlock(const QString& label, const QString& wire)
{
    QStringList lines;
    for (const auto& line : wire.split('\n'))
        lines << shown(bytesOf(line));
    auto* view = new QPlainTextEdit;
    view->setAccessibleName(label);
    view->setFont(theme::font(theme::Font::Mono));
    view->setPlainText(lines.join('\n'));
    view->setReadOnly(true);
    view->setTabChangesFocus(true);
    view->setWordWrapMode(QTextOption::WrapAnywhere);
    const auto rows = std::min(lines.size() + wire.size() / 30, mostLinesInView);
    view->setFixedHeight(static_cast<int>(rows + 1) * view->fontMetrics().lineSpacing());
    return view;
}

} // namespace

QWidget* makeRequestFacts(const api::Request& request)
{
    if (request.details.empty() && request.text.empty())
        return nullptr;
    auto* facts = new QWidget;
    auto* layout = new QVBoxLayout(facts);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(1));
    for (const auto& detail : request.details) {
        auto* row = new Paragraph;
        row->compose(QCoreApplication::translate("RequestFacts", "%1: %2"),
                     {{shown(detail.label), theme::Font::Small}, {shown(detail.value), theme::Font::Mono}});
        layout->addWidget(row);
    }
    if (request.text.empty())
        return facts;
    const auto label = !request.textLabel.empty() ? shown(request.textLabel)
                                                  : QCoreApplication::translate("RequestFacts", "Text");
    layout->addWidget(new Paragraph(label, theme::Font::Small));
    layout->addWidget(makeTextBlock(label, wireOf(request.text)));
    return facts;
}

} // namespace paddock::ui
