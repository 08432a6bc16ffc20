#pragma once

#include "core/api/types/attempts.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/spans.h"

class QPushButton;

namespace paddock::ui {

class Label;
class Paragraph;
class SpanLine;

/// One attempt: what Paddock found, and beneath it what its agent says.
class AttemptCard : public Box {
    Q_OBJECT
public:
    explicit AttemptCard(QWidget* parent = nullptr);

    void present(const api::Attempt& attempt, const api::Sandbox& sandbox, bool isBest);

signals:
    void keepWanted();
    void showWanted();
    void outputWanted();

private:
    void presentVerdict(const api::Attempt& attempt);

    Label* m_agent;
    Label* m_name;
    Mark* m_stateMark;
    Label* m_state;
    Mark* m_verdictMark;
    SpanLine* m_verdict;
    QPushButton* m_output;
    SpanLine* m_size;
    SpanLine* m_packages;
    SpanLine* m_tokens;
    SpanLine* m_denials;
    Paragraph* m_words;
    QPushButton* m_keep;
    QPushButton* m_show;
};

} // namespace paddock::ui
