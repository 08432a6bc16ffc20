#pragma once

/// paddock-keeper: a runner's parent, which lets a sandbox outlive the daemon.
///
/// It holds what must last as long as the sandbox and what the runner may not have: the helper's control
/// socket, through which any folder can be mounted, and the daemon's notes, with the caller's secrets. It
/// hands them to the next daemon. It also does the two things for which a runner would need files: it looks
/// names up, and finds the system's certificate authorities. And it connects the runner's sockets, to
/// anything but the API. It reads nothing from the sandbox.
namespace paddock::keeper {

/// The whole life of the program, whose channel to the daemon is descriptor 3.
int runKeeper();

} // namespace paddock::keeper
