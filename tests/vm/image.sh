# shellcheck shell=bash
# Builds the virtual machine's image. Source it after installers/common.sh and tests/debian_root.sh.

# The packages of the shared libraries that the given programs load.
library_packages() {
    ldd "$@" | awk '$2 == "=>" { sub(/^.*\/lib\//, "*/lib/", $3); print $3 }' | sort -u |
        xargs dpkg-query --search | cut -d: -f1 | sort -u
}

# Debian 12's AppArmor is too old to read a profile for Ubuntu 24.04, so the guest gets the parser of
# Debian 13, with its own libraries and include files, ahead of its own on PATH.
add_new_apparmor_parser() {
    local root=$1 loader
    debian_root trixie "$root/opt/apparmor" --variant=extract --include=apparmor,libc6,libgcc-s1,libstdc++6
    loader=$(cd "$root" && echo opt/apparmor/usr/lib/*-linux-gnu/ld-linux-*)
    cat >"$root/usr/local/sbin/apparmor_parser" <<EOF
#!/bin/sh
exec /$loader --library-path /${loader%/*} /opt/apparmor/usr/sbin/apparmor_parser \\
    --base /opt/apparmor/etc/apparmor.d -I /opt/apparmor/etc/apparmor.d "\$@"
EOF
    chmod 755 "$root/usr/local/sbin/apparmor_parser"
}

# At boot the guest unpacks its second disk, runs /payload/start, and powers off.
add_test_unit() {
    local root=$1
    cat >"$root/etc/systemd/system/payload.service" <<'EOF'
[Unit]
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force

[Service]
ExecStart=/bin/sh -c 'tar -xf /dev/vdb -C / --no-overwrite-dir && bash /payload/start'
StandardOutput=file:/dev/ttyS1
StandardError=inherit
TasksMax=infinity

[Install]
WantedBy=graphical.target
EOF
    chroot "$root" systemctl --quiet enable payload.service
    chroot "$root" systemctl --quiet mask getty.target apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service
}

# make_image FOLDER PACKAGE...: leaves root.img, vmlinuz and initrd.img in the folder.
make_image() {
    local folder=$1 root=$1.part/root user
    shift
    rm -rf --one-file-system "$folder.part"
    mkdir -p "$folder.part"
    debian_root bookworm "$root" --variant=minbase "--include=$*"
    add_new_apparmor_parser "$root"
    add_test_unit "$root"
    for user in alice bob; do
        chroot "$root" useradd --create-home --shell /bin/bash "$user"
    done
    echo 'alice ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/alice"
    echo guest >"$root/etc/hostname"
    echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
    : >"$root/etc/resolv.conf"

    cp "$root"/boot/vmlinuz-* "$folder.part/vmlinuz"
    cp "$root"/boot/initrd.img-* "$folder.part/initrd.img"
    mke2fs -q -t ext4 -d "$root" "$folder.part/root.img" 16G
    rm -rf --one-file-system "$root"
    mv "$folder.part" "$folder"
}
