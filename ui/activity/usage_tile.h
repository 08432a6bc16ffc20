#pragma once

#include <QPushButton>

namespace paddock::ui {

/// One measure: its name, its value against its limit, and a chart of the last minute.
class UsageTile : public QPushButton {
    Q_OBJECT
public:
    struct Reading {
        QString value;
        QString limit;      ///< "of 4 GB".
        QString remark;     ///< "approximate", "near the limit".
        bool alarm = false; ///< The remark is about a warning or a hit.
        double ceiling = 0; ///< The limit, or 0 for none.
    };

    explicit UsageTile(const QString& title, QWidget* parent = nullptr);

    void setReading(const Reading& reading);
    void addSample(double sample);
    void clearSamples();

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void drawChart(QPainter& painter, const QRectF& area) const;

    Reading m_reading;
    QList<double> m_samples;
};

} // namespace paddock::ui
