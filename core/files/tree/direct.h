#pragma once

#include "core/files/tree/blobs.h"
#include "core/files/tree/tree.h"

/// Carrying out steps with no journal: in a folder of our own, or for a Delivery, which keeps one.
/// Whenever it stops, each path is as before its step or as after it, or is absent on its way to another
/// kind; only a folder's mode may be neither.
namespace paddock::journal {

/// Is offered each file just before it is replaced, and returns whether it has written it in another way.
using Rewrite = std::function<Result<bool>(const Step&)>;

/// `root` is a plain folder or a mounted overlay. Code::Conflict if a file no longer holds `before`.
Result<> writeIntoFolder(tree::Root& root, Steps steps, const Blobs& blobs, const Rewrite& rewrite = {});

/// Writes into the first of `layers` what makes the stack show the steps. It must not be mounted.
Result<> writeIntoLayer(const std::vector<std::string>& layers, tree::LockedFiles* locked, Steps steps,
                        const Blobs& blobs);

/// Gives every folder on the way a step, so that it is opened up, or made in a layer, like any other.
Result<> addFoldersOnTheWay(Steps& steps, tree::Tree& tree);

} // namespace paddock::journal
