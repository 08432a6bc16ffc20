#include "ui/kit/theme.h"

#include "ui/kit/accessible_choice.h"
#include "ui/kit/desktop_scheme.h"
#include "ui/kit/scheme.h"
#include "ui/kit/style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPushButton>
#include <QToolTip>
#include <utility>

namespace paddock::ui::theme {
namespace {

bool darkScheme = false;
bool darkDesktop = false;
Scheme chosenScheme = Scheme::Desktop;

struct Shades {
    QRgb light;
    QRgb dark;
};

Shades shadesOf(Color name)
{
    // clang-format off
    switch (name) {
    case Color::Surface:       return {0xffffff, 0x16191d};
    case Color::Panel:         return {0xf4f5f7, 0x1c2026};
    case Color::Border:        return {0xdde1e6, 0x30363f};
    case Color::Selection:     return {0xe1e8f0, 0x2a323d};
    case Color::Text:          return {0x1f2328, 0xe6e9ed};
    case Color::Muted:         return {0x5f6874, 0x98a1ad};
    case Color::Accent:        return {0x1f6f54, 0x4fc39b};
    case Color::OnAccent:      return {0xffffff, 0x0d1f19};
    case Color::Good:          return {0x1a7f37, 0x56cc6e};
    case Color::Bad:           return {0xc9222e, 0xff7b72};
    case Color::BadFill:       return {0xffebe9, 0x3a1b1f};
    case Color::Waiting:       return {0x8a5a00, 0xf0bf54};
    case Color::WaitingFill:   return {0xfff3d4, 0x3a2f14};
    case Color::WaitingBorder: return {0xe8bd55, 0x9a7624};
    case Color::AddedLine:     return {0xe6f8ea, 0x15301f};
    case Color::AddedWord:     return {0xb4ebc2, 0x1f5c34};
    case Color::RemovedLine:   return {0xffebe9, 0x3a1b1f};
    case Color::RemovedWord:   return {0xffc4c0, 0x752b2f};
    }
    // clang-format on
    return {};
}

QPalette makePalette()
{
    QPalette palette(color(Color::Panel), color(Color::Surface));
    const auto set = [&](Color name, std::initializer_list<QPalette::ColorRole> roles) {
        for (const auto role : roles)
            palette.setColor(role, color(name));
    };
    set(Color::Surface, {QPalette::Window, QPalette::Base, QPalette::ToolTipBase});
    set(Color::Panel, {QPalette::AlternateBase});
    set(darkScheme ? Color::Panel : Color::Surface, {QPalette::Button});
    set(Color::Border, {QPalette::Mid, QPalette::Midlight, QPalette::Dark});
    set(Color::Selection, {QPalette::Highlight});
    set(Color::Text, {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText,
                      QPalette::ToolTipText});
    set(Color::Muted, {QPalette::PlaceholderText});
    set(Color::Accent, {QPalette::Link, QPalette::LinkVisited});
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, color(Color::Muted));
    return palette;
}

QFont preferring(const QString& family, QFont fallback)
{
    if (QFontDatabase::hasFamily(family))
        fallback.setFamilies({family});
    // On Wayland Qt makes the system's fonts before it has a screen. They would be measured at 100 dots an
    // inch, and painted at the screen's.
    const QPixmap onScreen(1, 1);
    return {fallback, &onScreen};
}

QFont scaled(QFont base, qreal factor, QFont::Weight weight = QFont::Normal)
{
    base.setPointSizeF(QFontInfo(QApplication::font()).pointSizeF() * factor);
    base.setWeight(weight);
    return base;
}

void followDesktop(bool dark)
{
    darkDesktop = dark;
    if (chosenScheme == Scheme::Desktop)
        setDark(dark);
}

} // namespace

void install()
{
    const bool desktopIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    QApplication::setStyle(new Style);
    nameComboBoxes();
    auto body = preferring("Inter", QApplication::font());
    // Without a desktop to ask, Qt picks 9 points, which is too small to read all day.
    body.setPointSizeF(std::max(body.pointSizeF(), 10.0));
    QApplication::setFont(body);

    const auto wanted = qEnvironmentVariable("PADDOCK_THEME");
    const bool overridden = wanted == "light" || wanted == "dark";
    followDesktop(overridden ? wanted == "dark" : desktopIsDark);
    if (!overridden)
        QObject::connect(new DesktopScheme(qApp), &DesktopScheme::changed, qApp, &followDesktop);
}

Scheme scheme()
{
    return chosenScheme;
}

void setScheme(Scheme wanted)
{
    if (std::exchange(chosenScheme, wanted) != wanted)
        setDark(wanted == Scheme::Desktop ? darkDesktop : wanted == Scheme::Dark);
}

bool isDark()
{
    return darkScheme;
}

void setDark(bool dark)
{
    darkScheme = dark;
    QApplication::setPalette(makePalette());
    QToolTip::setPalette(makePalette());
    if (auto* style = qobject_cast<Style*>(QApplication::style()))
        emit style->schemeChanged();
}

void onChange(QObject* context, std::function<void()> changed)
{
    if (auto* style = qobject_cast<Style*>(QApplication::style()))
        QObject::connect(style, &Style::schemeChanged, context, std::move(changed));
}

QColor color(Color name)
{
    const auto shades = shadesOf(name);
    return {darkScheme ? shades.dark : shades.light};
}

QFont font(Font name)
{
    // Delegates ask for every cell, and looking a family up is slow.
    static const auto fonts = [] {
        const auto body = QApplication::font();
        auto caption = scaled(body, 0.85, QFont::DemiBold);
        caption.setCapitalization(QFont::AllUppercase);
        caption.setLetterSpacing(QFont::PercentageSpacing, 104);
        auto mono = preferring("JetBrains Mono", QFontDatabase::systemFont(QFontDatabase::FixedFont));
        mono.setStyleHint(QFont::Monospace);
        // A ligature would draw "!=" or "--" as something that was not typed.
        mono.setStyleStrategy(QFont::PreferNoShaping);
        return std::array{body,    scaled(body, 1, QFont::DemiBold),   scaled(body, 0.92),
                          caption, scaled(body, 1.4, QFont::DemiBold), scaled(mono, 0.94)};
    }();
    return fonts.at(static_cast<std::size_t>(name));
}

void makePrimary(QPushButton* button)
{
    Style::setKind(button, Style::Kind::Primary);
}

void makePlain(QPushButton* button)
{
    Style::setKind(button, Style::Kind::Plain);
}

void makeLink(QPushButton* button)
{
    Style::setKind(button, Style::Kind::Link);
    button->setCursor(Qt::PointingHandCursor);
}

void makeEntry(QPushButton* button, bool current)
{
    Style::setKind(button, current ? Style::Kind::CurrentEntry : Style::Kind::Entry);
}

void makeDestructive(QPushButton* button)
{
    Style::setKind(button, Style::Kind::Destructive);
}

} // namespace paddock::ui::theme
