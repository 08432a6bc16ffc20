#pragma once

#include "core/api/types/compare.h"

#include <QWidget>
#include <memory>

class QStackedWidget;

namespace paddock::ui {

class Api;
class DiffView;
class KeyedRows;
class Placeholder;
class Table;

/// The files that differ between two points, above the diff of the chosen one.
class ComparisonPane : public QWidget {
    Q_OBJECT
public:
    explicit ComparisonPane(Api& api, QWidget* parent = nullptr);

    /// The same points again are loaded in place.
    void compare(const api::Points& points);
    void setSideBySide(bool sideBySide);

private:
    void load();
    void list(const std::vector<api::Change>& changes);
    void open(const QString& path);
    void present(api::Change change, std::string bytes);
    Placeholder& instead(QStackedWidget& pages);

    Api& m_api;
    api::Points m_points;
    QString m_path;
    QString m_shownPath;
    /// The owners of the calls under way. Replacing one drops its answer.
    std::unique_ptr<QObject> m_listing;
    std::unique_ptr<QObject> m_opening;
    bool m_isListing = false;
    bool m_isStale = false;
    QStackedWidget* m_pages;
    KeyedRows* m_rows;
    Table* m_files;
    QStackedWidget* m_filePages;
    DiffView* m_diff;
};

} // namespace paddock::ui
