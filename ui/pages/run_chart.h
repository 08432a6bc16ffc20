#pragma once

#include "core/api/types/evaluations.h"

#include <QWidget>

namespace paddock::ui {

/// One figure of a scenario's runs, oldest first, as a line for each agent. Each point is a run, which a
/// click opens, as do the arrow keys and Enter.
class RunChart : public QWidget {
    Q_OBJECT
public:
    struct Point {
        api::EvalRun run;
        int series = 0;
        double value = 0;
    };
    using Format = std::function<QString(double)>;
    /// The axis goes from 0 to at least `leastTop`.
    RunChart(QString title, double leastTop, Format format, QWidget* parent = nullptr);

    void setPoints(QList<Point> points);
    QPoint placeOf(int point) const;
    /// The mark of a series, for a legend. It differs in shape as well as in colour.
    static QPixmap markOf(int series, qreal pixelRatio);

signals:
    void opened(const paddock::api::EvalRun& run);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRect plot() const;
    int pointAt(const QPoint& place) const;
    void setCurrent(int point);
    void paintAxes(QPainter& painter) const;

    QString m_title;
    double m_leastTop;
    double m_top;
    Format m_format;
    QList<Point> m_points;
    int m_current = -1;
};

} // namespace paddock::ui
