#include "ui/kit/style.h"

#include "ui/kit/icons.h"
#include "ui/kit/painting.h"

#include <QHash>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStyleOption>
#include <QWidget>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::color;
using theme::space;

constexpr auto kindProperty = "paddockKind";

Style::Kind kindOf(const QWidget* widget)
{
    return static_cast<Style::Kind>(widget ? widget->property(kindProperty).toInt() : 0);
}

bool isEntry(const QWidget* widget)
{
    return kindOf(widget) == Style::Kind::Entry || kindOf(widget) == Style::Kind::CurrentEntry;
}

bool isFilled(const QStyleOption& option, const QWidget* widget)
{
    const auto kind = kindOf(widget);
    return (option.state & QStyle::State_Enabled) &&
           (kind == Style::Kind::Primary || kind == Style::Kind::Destructive);
}

bool showsFocus(const QStyleOption& option)
{
    return (option.state & QStyle::State_HasFocus) && (option.state & QStyle::State_KeyboardFocusChange);
}

void drawButtonPanel(const QStyleOption& option, QPainter& painter, const QWidget* widget)
{
    const bool filled = isFilled(option, widget);
    if (isEntry(widget)) {
        const bool current =
            kindOf(widget) == Style::Kind::CurrentEntry || (option.state & QStyle::State_Sunken);
        const auto fill = mixed(color(Color::Panel), color(Color::Selection), current ? 1 : 0.5);
        if (current || (option.state & QStyle::State_MouseOver))
            drawBox(painter, option.rect, fill, fill);
    } else if (kindOf(widget) != Style::Kind::Link) {
        auto fill = !filled ? option.palette.button().color()
                            : color(kindOf(widget) == Style::Kind::Primary ? Color::Accent : Color::Bad);
        if (option.state & (QStyle::State_Sunken | QStyle::State_On))
            fill = mixed(fill, color(Color::Text), 0.14);
        else if ((option.state & QStyle::State_MouseOver) && (option.state & QStyle::State_Enabled))
            fill = mixed(fill, color(Color::Text), 0.06);
        drawBox(painter, option.rect, fill, filled ? fill : color(Color::Border));
    }
    if (showsFocus(option)) {
        drawBox(painter, option.rect, Qt::transparent, color(Color::Accent));
        drawBox(painter, option.rect.adjusted(1, 1, -1, -1), Qt::transparent,
                color(filled ? Color::OnAccent : Color::Accent), theme::radius - 1);
    }
}

void drawButtonLabel(const QStyleOptionButton& option, QPainter& painter, const QWidget* widget)
{
    const bool link = kindOf(widget) == Style::Kind::Link;
    auto ink = isFilled(option, widget) ? color(Color::OnAccent) : option.palette.buttonText().color();
    if (link && !(option.state & QStyle::State_MouseOver))
        ink = color(Color::Muted);
    if (!(option.state & QStyle::State_Enabled))
        ink = mixed(color(Color::Muted), color(Color::Surface), 0.35);
    auto area = option.rect;
    painter.save();
    if (option.features & QStyleOptionButton::HasMenu) {
        area.setRight(area.right() - space(3));
        drawSymbol(painter, {area.right() - space(2), area.top(), space(3), area.height()}, Symbol::Down,
                   ink);
    }
    auto font = painter.font();
    font.setUnderline(link);
    painter.setFont(font);
    painter.setPen(ink);
    const bool entry = isEntry(widget);
    area.adjust(entry ? space(2) : 0, 0, 0, 0);
    if (!option.icon.isNull()) {
        const int lead = symbolWidth() + (option.text.isEmpty() ? 0 : space(entry ? 2 : 1));
        const int words = option.fontMetrics.size(Qt::TextHideMnemonic, option.text).width();
        // Where the words do not fit, the icon stands alone.
        if (lead + words > area.width() && !option.icon.name().isEmpty()) {
            painter.restore();
            return drawIcon(painter, option.rect, option.icon.name(), ink);
        }
        if (!entry)
            area.adjust((area.width() - lead - words) / 2 - 1, 0, 0, 0);
        const QRect mark(area.left(), area.top(), symbolWidth(), area.height());
        if (option.icon.name().isEmpty())
            option.icon.paint(&painter, mark);
        else
            drawIcon(painter, mark, option.icon.name(), entry ? color(Color::Muted) : ink);
        area.adjust(lead, 0, 0, 0);
    }
    painter.drawText(area,
                     (entry || !option.icon.isNull() ? Qt::AlignLeft : Qt::AlignHCenter) | Qt::AlignVCenter |
                         Qt::TextHideMnemonic,
                     option.text);
    painter.restore();
}

void drawCheckBox(const QStyleOption& option, QPainter& painter)
{
    const bool empty = !(option.state & (QStyle::State_On | QStyle::State_NoChange));
    const auto accent = color(option.state & QStyle::State_Enabled ? Color::Accent : Color::Muted);
    drawBox(painter, option.rect, empty ? color(Color::Surface) : accent,
            showsFocus(option) ? color(Color::Text) : (empty ? color(Color::Muted) : accent), 4);
    if (!empty)
        drawSymbol(painter, option.rect, option.state & QStyle::State_On ? Symbol::Tick : Symbol::Dash,
                   color(Color::OnAccent));
}

void drawRadioButton(const QStyleOption& option, QPainter& painter)
{
    const bool on = option.state & QStyle::State_On;
    const auto ink = color(on && (option.state & QStyle::State_Enabled) ? Color::Accent : Color::Muted);
    drawBox(painter, option.rect, color(Color::Surface), showsFocus(option) ? color(Color::Text) : ink,
            option.rect.height() / 2.0);
    drawSymbol(painter, option.rect, on ? Symbol::Dot : Symbol::None, ink);
}

} // namespace

Style::Style() : QProxyStyle("Fusion") {}

void Style::setKind(QWidget* button, Kind kind)
{
    button->setProperty(kindProperty, static_cast<int>(kind));
    button->update();
}

void Style::polish(QWidget* widget)
{
    QProxyStyle::polish(widget);
    // A scroll bar is only its thumb, over whatever is behind it.
    if (widget->inherits("QScrollBar"))
        widget->setAttribute(Qt::WA_OpaquePaintEvent, false);
    // Tab leaves a field of several lines, or the keyboard could not.
    if (auto* field = qobject_cast<QPlainTextEdit*>(widget))
        field->setTabChangesFocus(true);
    // Enter presses the button that has the focus, as it does in a dialog. It never answers a request.
    if (auto* button = qobject_cast<QPushButton*>(widget); button &&
                                                           button->window()->inherits("QMainWindow") &&
                                                           !button->inherits("paddock::ui::GuardedButton"))
        button->setAutoDefault(true);
}

void Style::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                          const QWidget* widget) const
{
    switch (element) {
    case PE_PanelButtonCommand:
        return drawButtonPanel(*option, *painter, widget);
    case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
            frame && frame->lineWidth)
            drawBox(*painter, option->rect,
                    color(option->state & State_Enabled ? Color::Surface : Color::Panel),
                    color(option->state & State_HasFocus ? Color::Accent : Color::Border));
        return;
    case PE_Frame:
        return drawBox(*painter, option->rect, Qt::transparent,
                       color(option->state & State_HasFocus ? Color::Accent : Color::Border), 2);
    case PE_IndicatorRadioButton:
        return drawRadioButton(*option, *painter);
    case PE_IndicatorCheckBox:
    case PE_IndicatorItemViewItemCheck:
        return drawCheckBox(*option, *painter);
    case PE_IndicatorBranch:
        if (option->state & State_Children)
            drawSymbol(*painter, option->rect, option->state & State_Open ? Symbol::Down : Symbol::Right,
                       color(Color::Muted));
        return;
    case PE_FrameFocusRect:
        if (widget && widget->inherits("QAbstractItemView") && showsFocus(*option))
            drawBox(*painter, option->rect, Qt::transparent, color(Color::Accent), 2);
        return;
    case PE_FrameStatusBarItem:
    case PE_FrameTabBarBase:
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void Style::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                        const QWidget* widget) const
{
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
    if (element == CE_PushButtonBevel) {
        drawButtonPanel(*option, *painter, widget);
    } else if (element == CE_PushButtonLabel && button) {
        drawButtonLabel(*button, *painter, widget);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(option->rect, color(Color::Surface));
        painter->fillRect(option->rect.adjusted(0, option->rect.height() - 1, 0, 0), color(Color::Border));
    } else if (element == CE_HeaderLabel && header) {
        drawText(*painter, option->rect.adjusted(space(2) - 2, 0, 2 - space(2), 0), header->text,
                 theme::Font::Small, Color::Muted, header->textAlignment);
    } else if (const auto* combo = qstyleoption_cast<const QStyleOptionComboBox*>(option);
               combo && element == CE_ComboBoxLabel) {
        auto inset = *combo;
        inset.rect.adjust(space(1) + 1, 0, 0, 0);
        QProxyStyle::drawControl(element, &inset, painter, widget);
    } else if (element == CE_Splitter) {
        painter->fillRect(option->rect, color(Color::Border));
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void Style::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                               const QWidget* widget) const
{
    if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
        bar && control == CC_ScrollBar) {
        const auto ink =
            mixed(color(Color::Border), color(Color::Muted), option->state & State_MouseOver ? 0.7 : 0.3);
        if (bar->maximum > bar->minimum)
            drawBox(*painter,
                    subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(3, 3, -3, -3), ink,
                    ink, 3);
    } else if (control == CC_ComboBox) {
        drawBox(*painter, option->rect, option->palette.button().color(),
                color(option->state & State_HasFocus ? Color::Accent : Color::Border));
        drawSymbol(*painter,
                   subControlRect(control, option, SC_ComboBoxArrow, widget).translated(-space(1), 0),
                   Symbol::Down, color(Color::Muted));
    } else if (control == CC_SpinBox) {
        drawBox(*painter, option->rect, color(Color::Surface),
                color(option->state & State_HasFocus ? Color::Accent : Color::Border));
        for (const auto part : {SC_SpinBoxUp, SC_SpinBoxDown})
            drawIcon(*painter, subControlRect(control, option, part, widget), "down", color(Color::Muted),
                     part == SC_SpinBoxUp ? 180 : 0);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

QSize Style::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                              const QWidget* widget) const
{
    const auto size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int height = option ? option->fontMetrics.height() + space(3) + 2 : size.height();
    if (type == CT_PushButton && kindOf(widget) == Kind::Link)
        return contents + QSize(space(2), space(1));
    if (type == CT_MenuItem && size.height() >= contents.height() && contents.height() > space(2))
        return size + QSize(space(2), space(2) - 2);
    if (type == CT_PushButton)
        return {contents.width() + space(6), height};
    if (type == CT_LineEdit || type == CT_ComboBox || type == CT_SpinBox || type == CT_HeaderSection)
        return {size.width() + space(2), height};
    return size;
}

QRect Style::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const
{
    const auto area = QProxyStyle::subElementRect(element, option, widget);
    if (element == SE_LineEditContents)
        return area.adjusted(space(1) + 2, 0, -space(1), 0);

    return area;
}

int Style::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_SplitterWidth:
        return 1;
    case PM_ScrollBarExtent:
        return space(3);
    case PM_ExclusiveIndicatorWidth:
    case PM_ExclusiveIndicatorHeight:
    case PM_IndicatorWidth:
    case PM_IndicatorHeight:
        return space(4);
    case PM_LayoutHorizontalSpacing:
    case PM_LayoutVerticalSpacing:
    case PM_RadioButtonLabelSpacing:
    case PM_CheckBoxLabelSpacing:
        return space(2);
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int Style::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                     QStyleHintReturn* data) const
{
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_UnderlineShortcut ||
        hint == SH_ComboBox_Popup || hint == SH_EtchDisabledText)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
}

QIcon Style::standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const
{
    // Qt's own, in its file dialog and its fields, are bitmaps that neither scale nor show on a dark ground.
    static const QHash<int, QString> ours{
        {SP_ArrowBack, "back"},          {SP_ArrowForward, "forward"},
        {SP_FileDialogToParent, "up"},   {SP_FileDialogNewFolder, "plus"},
        {SP_FileDialogListView, "grid"}, {SP_FileDialogDetailedView, "list"},
        {SP_DirIcon, "folder"},          {SP_DirHomeIcon, "folder"},
        {SP_DirLinkIcon, "folder"},      {SP_ComputerIcon, "tab"},
        {SP_DriveHDIcon, "tab"},         {SP_FileIcon, "file"},
        {SP_FileLinkIcon, "file"},       {SP_LineEditClearButton, "cross"}};
    return ours.contains(which) ? icon(ours[which]) : QProxyStyle::standardIcon(which, option, widget);
}

} // namespace paddock::ui
