# Writes the bytes of FILE to library.inc, as a string.
file(READ "${FILE}" hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE library.inc "\"${escaped}\"sv\n")
