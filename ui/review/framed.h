#pragma once

#include "ui/kit/painted_widgets.h"

#include <QVBoxLayout>

namespace paddock::ui {

/// Puts a view in the border that fields have. Fusion's own frame cannot be seen in the dark theme.
inline QWidget* framed(QFrame* view)
{
    view->setFrameShape(QFrame::NoFrame);
    auto* box = new Box(theme::Color::Surface, theme::Color::Border);
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins(3, 3, 3, 3);
    layout->addWidget(view);
    return box;
}

} // namespace paddock::ui
