# shellcheck shell=bash
# For tests/install and tests/vm.

# small_image FILE: writes what `docker save` would, of an image whose only program is busybox, as /bin/sh.
small_image() (
    cd "$(mktemp -d)" || exit
    install -D /bin/busybox bin/sh
    tar -cf layer.tar bin
    printf '{"rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' "$(sha256sum layer.tar | cut -b1-64)" >config.json
    config=$(sha256sum config.json | cut -b1-64).json
    mv config.json "$config"
    printf '[{"Config": "%s", "Layers": ["layer.tar"]}]' "$config" >manifest.json
    tar -cf "$1" manifest.json "$config" layer.tar
)
