#pragma once

#include "core/api/types/attempts.h"

#include <QWidget>
#include <map>

class QGridLayout;
class QPushButton;
class QVBoxLayout;

namespace paddock::ui {

class Api;
class AttemptCard;
class Label;
class Launcher;
class Notice;
class Paragraph;
class State;

/// For each task with several attempts, newest first, their cards side by side.
class AttemptsView : public QWidget {
    Q_OBJECT
public:
    AttemptsView(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    /// Shows only the tasks of which this is a part.
    void setFilter(const QString& words);
    /// The place of a task's cards, or null.
    QWidget* sectionOf(const std::string& attemptOf) const;

signals:
    void sandboxWanted(const QString& name);
    void comparisonWanted(const QString& attemptOf);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Section {
        QWidget* widget;
        Label* title;
        Paragraph* about;
        QGridLayout* grid;
        std::map<std::string, AttemptCard*> cards; ///< By the sandbox's name.
        int columns = 0;
    };

    void load();
    void present();
    Section makeSection(const std::string& attemptOf);
    AttemptCard* makeCard(const std::string& name, QWidget* section);
    void fill(Section& section, const std::vector<api::Attempt>& attempts, bool mayHavePrimary);
    void keep(const std::string& name);
    void undo();

    Api& m_api;
    const State& m_state;
    Launcher& m_launcher;
    Notice* m_notice;
    QPushButton* m_undo;
    QVBoxLayout* m_list;
    std::vector<api::Attempt> m_attempts;
    std::map<std::string, Section> m_sections;
    std::vector<std::string> m_removed; ///< By the last keep().
    QString m_filter;
    bool m_isLoading = false;
    bool m_isStale = false;
    bool m_isKeeping = false;
};

} // namespace paddock::ui
