#pragma once

#include <QThread>
#include <memory>
#include <optional>

namespace paddock::ui {

/// Runs `work` on a thread of its own, then `done(result)` on the GUI thread unless `context` has been
/// destroyed. `work` may outlive `context`, so it must own everything that it uses.
template <typename Work, typename Done>
void inBackground(QObject* context, Work work, Done done)
{
    const auto result = std::make_shared<std::optional<decltype(work())>>();
    auto* thread = QThread::create([result, work = std::move(work)] { result->emplace(work()); });
    QObject::connect(thread, &QThread::finished, context,
                     [result, done = std::move(done)] { done(std::move(**result)); });
    QObject::connect(thread, &QThread::finished, thread, &QObject::deleteLater);
    thread->start();
}

} // namespace paddock::ui
