#pragma once

#include "core/record/database/tables.h"

namespace paddock::database {

/// The daemon's database: a connection for the main loop to read with, and the thread that writes.
struct Store {
    Database reader;
    std::unique_ptr<Writer> writer;
    /// Where the file is now, if it was damaged and has been replaced.
    std::string damagedFile;

    /// Creates, repairs or migrates the file. See Writer for `onEvents`.
    static Result<Store> open(const std::string& path,
                              std::function<void(const std::string& sandbox)> onEvents);
};

} // namespace paddock::database
