#pragma once

#include "core/api/types/compare.h"

#include <QWidget>
#include <memory>
#include <vector>

class QHBoxLayout;
class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Api;
class DiffView;
class Placeholder;
struct DiffDocument;

/// What differs between two points, with all its files on one page. A file is read as it comes into view.
class ComparisonPane : public QWidget {
    Q_OBJECT
public:
    explicit ComparisonPane(Api& api, QWidget* parent = nullptr);
    ~ComparisonPane() override;

    /// The left of the bar above the page, for the owner to say what is compared.
    QHBoxLayout& heading() const { return *m_heading; }
    /// The same points again are loaded in place.
    void compare(const api::Points& points);
    /// Shows these words in place of a comparison.
    void showNothing(const QString& title, const QString& detail = {});
    void setSideBySide(bool sideBySide);

private:
    struct File;

    void load();
    void list(std::vector<api::Change> changes);
    void fillFileMenu();
    void readNext();
    void finishReading(const std::string& path, std::shared_ptr<const DiffDocument> diff,
                       const QString& note);
    void present();
    Placeholder& instead();

    Api& m_api;
    api::Points m_points;
    std::vector<File> m_files;
    qint64 m_unlisted = 0;
    /// The owners of the calls under way. Replacing one drops its answer.
    std::unique_ptr<QObject> m_listing;
    std::unique_ptr<QObject> m_reading;
    bool m_isListing = false;
    bool m_isStale = false;
    QHBoxLayout* m_heading;
    QPushButton* m_fileButton;
    QPushButton* m_layoutButton;
    QStackedWidget* m_pages;
    Placeholder* m_placeholder;
    DiffView* m_diff;
};

} // namespace paddock::ui
