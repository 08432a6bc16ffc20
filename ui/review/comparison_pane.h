#pragma once

#include "core/api/types/compare.h"

#include <QWidget>
#include <memory>

class QHBoxLayout;
class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Api;
class DiffPage;
class DiffView;
class Placeholder;
struct ChangeList;

/// What differs between two points, with all its files on one page. A file is read as it comes into view.
class ComparisonPane : public QWidget {
    Q_OBJECT
public:
    explicit ComparisonPane(Api& api, QWidget* parent = nullptr);

    /// The left of the bar above the page, for the owner to say what is compared.
    QHBoxLayout& heading() const { return *m_heading; }
    /// The same points again are loaded in place.
    void compare(const api::Points& points);
    /// Shows these words in place of a comparison.
    void showNothing(const QString& title, const QString& detail = {});
    void setSideBySide(bool sideBySide);

protected:
    DiffView& diff() const { return *m_diff; }

private:
    void load();
    void finishLoad();
    void list(const std::shared_ptr<const ChangeList>& list);
    void fillFileMenu();
    Placeholder& instead();

    Api& m_api;
    api::Points m_points;
    /// The owner of the call under way. Replacing it drops the answer.
    std::unique_ptr<QObject> m_listing;
    int m_loads = 0;
    bool m_isListing = false;
    bool m_isStale = false;
    QHBoxLayout* m_heading;
    QPushButton* m_fileButton;
    QPushButton* m_layoutButton;
    QStackedWidget* m_pages;
    Placeholder* m_placeholder;
    DiffView* m_diff;
    DiffPage* m_page;
};

} // namespace paddock::ui
