#pragma once

#include <QScrollArea>

class QVBoxLayout;

namespace paddock::ui {

/// A column of widgets that scrolls when it is too long. In a dialog it is as high as its content, up to
/// about half of a small screen.
class ScrollColumn : public QScrollArea {
    Q_OBJECT
public:
    explicit ScrollColumn(QWidget* parent = nullptr);

    QVBoxLayout& rows() { return *m_rows; }

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize minimumSizeHint() const override { return {}; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QVBoxLayout* m_rows;
};

} // namespace paddock::ui
