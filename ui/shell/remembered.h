#pragma once

#include "core/sys/places.h"
#include "ui/state/place.h"

#include <QByteArray>

namespace paddock::ui {

/// What the window looked like when it was closed, kept in window.json in the state folder.
struct Remembered {
    QByteArray geometry;
    Place place;
    int tab = 0;

    /// A missing or damaged file gives the defaults.
    static Remembered load(const sys::Places& places);
    Result<> save(const sys::Places& places) const;
};

} // namespace paddock::ui
