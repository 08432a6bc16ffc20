#pragma once

#include <QThreadPool>
#include <memory>

namespace paddock::ui {

/// Work on a list of more files than this is kept off the GUI thread.
constexpr qsizetype largeList = 1000;

/// Freeing a large value takes as long as copying it, so its last owner leaves that to another thread.
template <typename T>
std::shared_ptr<const T> shareValue(T value, bool isLarge)
{
    return {new T(std::move(value)), [isLarge](const T* kept) {
                if (QThreadPool* pool = isLarge ? QThreadPool::globalInstance() : nullptr)
                    pool->start([kept] { delete kept; });
                else
                    delete kept;
            }};
}

} // namespace paddock::ui
