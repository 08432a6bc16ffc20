#pragma once

#include "core/base/sys/places.h"
#include "ui/client/place.h"

#include <QJsonObject>
#include <QThreadPool>
#include <functional>
#include <optional>

namespace paddock::ui {

struct SavedLayout {
    QByteArray geometry;
    Place place;
    int tab = 0;
    bool terminalBeside = false;
};

/// Keeps what the window looks like in window.json in the state folder, with the splitters and the choice
/// of light or dark. It looks every few seconds, because a logout does not close the window first.
class Memory : public QObject {
public:
    using Look = std::function<std::optional<SavedLayout>()>;

    Memory(const sys::Places& places, QObject* parent, Look look);

    /// Applies the scheme and the splitters, and returns the rest. A missing or damaged file gives the
    /// defaults.
    SavedLayout recall();
    /// Writes in the background, if anything has changed. The destructor waits for that.
    void keep();

private:
    std::string m_file;
    Look m_look;
    QJsonObject m_stored;
    QThreadPool m_writer;
};

} // namespace paddock::ui
