#pragma once

#include <QTabBar>

namespace paddock::ui {

/// Tabs as underlined words, each with an optional count.
class TabBar : public QTabBar {
    Q_OBJECT
public:
    explicit TabBar(QWidget* parent = nullptr);

    /// 0 shows no count. `spoken` follows the tab's title in its accessible name.
    void setCount(int tab, qint64 count, const QString& spoken);

protected:
    QSize tabSizeHint(int tab) const override;
    QSize minimumTabSizeHint(int tab) const override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace paddock::ui
