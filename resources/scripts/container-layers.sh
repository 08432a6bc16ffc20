#!/bin/sh
# Runs around a pull, in the engine's namespaces, so that layers are downloaded once for a project.
#
#   fetch KEY IMAGE   puts the image's layers into the store, where Podman's own pull then finds them
#   forget KEY        takes away the name that kept them there
#
# The registry says which layers those are, and each is checked against its digest. If this fails, Podman
# downloads them itself.
set -eu
# shellcheck source=/dev/null
. /run/containers/engine/environment

holder=localhost/paddock-layers:$2
if [ "$1" = forget ]; then
    exec podman rmi "$holder"
fi

command -v skopeo >/dev/null || exit 1
! podman image exists "$3" || exit 1

shared=/var/lib/image-layers/shared
offered=/var/lib/image-layers/offered
layout=$offered/pull-$2
blobs=$layout/blobs/sha256
trap 'rm -rf "$layout"' EXIT
mkdir -p "$blobs"
find $shared -type f -exec ln -s -t "$blobs" {} +
skopeo copy --quiet --remove-signatures --dest-oci-accept-uncompressed-layers "docker://$3" "oci:$layout:image"
skopeo copy --quiet "oci:$layout:image" "containers-storage:$holder"
# Not the manifest, which skopeo always writes, and so would write through its link.
rm "$blobs/$(grep -o 'sha256:[0-9a-f]*' "$layout/index.json" | cut -d: -f2)"
find "$blobs" -type f -exec mv -t $offered {} +
